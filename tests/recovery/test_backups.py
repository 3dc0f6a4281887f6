import json
import shutil
from pathlib import Path

import pytest

from tests.films import days_ago, dicom, history_csv
from tests.recovery import faults
from tests.sites import POSTGRES


def upload_films(site, patient, count):
    return [site.upload(patient, dicom(30, days_ago(10 + number))) for number in range(count)]


def records(site):
    lists = {path: site.listed(path) for path in ("patients", "studies", "measurements", "treatments", "alerts")}
    return json.loads(json.dumps(lists).replace(site.url, ""))


def test_backup_restore_and_verify(new_site, tmp_path):
    site = new_site(**faults.ENVIRONMENT).start().connect()
    site.add_accounts()
    (tmp_path / "past.csv").write_bytes(history_csv((900, 58), (800, "surgery"), (700, 15)))
    site.run("import-history", tmp_path / "past.csv")
    studies = upload_films(site, site.add_patient(), 2)
    site.result(studies[0]), site.result(studies[1])
    before, backup = records(site), tmp_path / "backup.zip"
    site.run("backup", backup)
    assert backup.stat().st_mode & 0o077 == 0 and before["alerts"]
    assert "not empty" in site.run("restore", backup, check=False).stderr
    site.kill(site.server)

    restored = new_site()
    (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-2000])
    assert "damaged" in restored.run("restore", tmp_path / "cut.zip", check=False).stderr
    restored.run("restore", backup)
    assert "All 2 originals match" in restored.run("verify").stdout
    restored.http.headers = site.http.headers  # the token came along
    assert records(restored.start()) == before and "accounts/first" not in restored.log
    assert restored.result(restored.upload(before["patients"][0]["id"], dicom()))["status"] == "measured"

    first, second, _ = sorted(path for path in (restored.data / "films/originals").rglob("*") if path.is_file())
    first.write_bytes(first.read_bytes()[:-1] + b"?")
    second.unlink()
    verdict = restored.run("verify", check=False)
    assert verdict.returncode == 1 and all(words in verdict.stderr for words in ("2 of 3", "does not match", "missing"))


@pytest.mark.parametrize(
    "release", sorted((Path(__file__).parent / "released").iterdir()), ids=lambda folder: folder.name
)
def test_what_a_release_stored_still_opens(new_site, release):
    """Each folder holds a release's data folder, its backup, and what its API said of them."""
    expected = json.loads((release / "records.json").read_text())
    sites = [new_site()]
    sites[0].run("restore", release / "backup.zip")
    if not POSTGRES:
        sites.append(new_site())
        shutil.unpack_archive(release / "data.zip", sites[1].data)
    for site in sites:
        assert "originals match" in site.run("verify").stdout
        site.env["COBBTRACK_URL"] = site.url
        found = records(site.start("web").connect())
        assert keeping(found, like=expected) == expected
        for film in (film for study in found["studies"] for film in study["radiographs"]):
            assert all(site.http.get(site.url + path).ok for path in film["files"].values())


def keeping(found, like):
    """Later releases may add fields."""
    if isinstance(like, dict):
        return {name: keeping(found[name], like[name]) for name in like}
    return [keeping(*pair) for pair in zip(found, like, strict=True)] if isinstance(like, list) else found
