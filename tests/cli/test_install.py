"""The package as users get it, run away from the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from tests import needs
from tests.films import dicom

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_does_its_main_job(new_site, tmp_path, source):
    copy, target, pip = tmp_path / "copy", tmp_path / "installed", [sys.executable, "-m", "pip", "--quiet"]
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests", "dist"))
    if source == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, copy)
        [package] = tmp_path.glob("*.whl")
    else:
        for arguments in ("init -q", "add .", "-c user.name=Test -c user.email=test@example.org commit -qm Test"):
            run(needs.program("git"), *arguments.split(), cwd=copy)
        package = f"git+file://{copy}"
    run(*pip, "install", "--no-deps", "--no-build-isolation", "--target", target, package)

    site = new_site(is_migrated=False, PYTHONPATH=str(target), DJANGO_SETTINGS_MODULE="cobbtrack.settings")
    imported = run(
        sys.executable,
        "-c",
        "import cobbtrack, measurements as m; print(cobbtrack.__file__, m.__file__)",
        env=site.env,
        cwd=site.folder,
    )
    assert all(path.startswith(str(target)) for path in imported.split())
    site.start().connect()
    assert site.result(site.upload(site.add_patient(), dicom(30)))["major_angle"] == pytest.approx(30, abs=3)
    assert "not a cleared medical device" in requests.get(site.url).text
    assert all(
        requests.get(f"{site.url}/static/{name}").ok
        for name in ("cobbtrack/site.css", "cobbtrack/viewer.js", "plotly/plotly.min.js")
    )
    assert (target / "bin/cobbtrack").exists()
