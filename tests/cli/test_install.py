"""The package as users get it, run away from the checkout."""

import hashlib
import shutil
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

import pytest
import requests

from tests import needs
from tests.films import dicom

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def install(package, target):
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-compile"]
    run(sys.executable, "-m", "pip", "install", *options, "--target", target, package)
    return target


def contents(target):
    """What was installed, without what differs by the way in: pip's notes, and what Python compiled."""
    files = [path for path in target.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    return {
        path.relative_to(target): hashlib.sha256(path.read_bytes()).digest()
        for path in files
        if path.name not in ("RECORD", "direct_url.json")
    }


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    copy = tmp_path_factory.mktemp("clone") / "copy"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests", "dist"))
    return copy


@pytest.fixture(scope="module")
def target(clone, tmp_path_factory):
    """Where the wheel is installed."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, clone)
    [wheel] = folder.glob("*.whl")
    return install(wheel, folder / "installed")


def test_a_git_url_installs_the_same_as_the_wheel(clone, target, tmp_path):
    for arguments in ("init -q", "add .", "-c user.name=Test -c user.email=test@example.org commit -qm Test"):
        run(needs.program("git"), *arguments.split(), cwd=clone)
    assert contents(install(f"git+file://{clone}", tmp_path)) == contents(target)


def test_torch_comes_only_with_an_extra(target):
    [installed] = distributions(name="cobbtrack", path=[str(target)])
    extras = {line.partition("extra == ")[2] for line in installed.requires if line.startswith("torch")}
    assert extras == {"'train'", "'dev'"}


def test_an_installed_package_does_its_main_job(new_site, target):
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
