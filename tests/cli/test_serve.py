import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import psutil
import pytest
import requests

from tests.sites import eventually

MANAGE = [sys.executable, Path(__file__).parents[2] / "manage.py"]


@pytest.fixture(scope="module")
def site(new_shared_site):
    site = new_shared_site().start()
    yield site
    site.end_by(signal.SIGTERM)
    assert sorted(path.name for path in site.folder.iterdir()) == ["data", "log"]


@pytest.fixture
def family(site):
    """A master and two web workers, and the worker and the scheduler with a child each."""
    return eventually(lambda: len(found := psutil.Process(site.server.pid).children(recursive=True)) >= 7 and found)


def test_serve_is_private(site, family):
    assert {os.getpgid(process.pid) for process in family} == {site.server.pid}
    listening = {link.laddr.ip for process in family for link in process.net_connections() if link.status == "LISTEN"}
    assert listening == {"127.0.0.1"}
    assert not any(path.stat().st_mode & 0o077 for path in (site.data, site.data / "secret_key"))
    assert "Traceback" not in requests.get(f"{site.url}/nowhere").text


def test_the_web_server_never_loads_the_network(family):
    web = [process for process in family if "gunicorn" in process.cmdline()]
    libraries = {mapped.path for process in web for mapped in process.memory_maps()}
    assert web and not any("torch" in path or "onnxruntime" in path for path in libraries)


def test_a_port_in_use_is_said_to_be(site):
    assert "cannot be used" in site.run("serve", "--port", site.port, check=False).stderr


def test_a_refused_upload_gets_its_answer_and_spoils_no_later_request(site):
    studies, film = f"{site.url}/api/v1/studies/", bytes(50 * 2**20)
    with pytest.raises(HTTPError) as refusal:
        urlopen(Request(studies, film, {"Authorization": "Bearer expired"}))
    assert refusal.value.code == 401 and json.load(refusal.value)["code"]
    chunked = site.http.post(studies, iter([film[:200_000]]))
    assert (chunked.status_code, chunked.headers["Connection"]) == (411, "close")
    assert site.http.get(f"{site.url}/healthz").ok


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("COBBTRACK_URL", "http://clinic.example.org"),
        ("COBBTRACK_SECRET_KEY", "hunter2"),
        ("DATABASE_URL", "mysql://user:hunter2@db/x"),
        ("COBBTRACK_WEBHOOK_ORIGINS", "https://ehr.test/hook"),
        ("COBBTRACK_WEIGHTS", __file__),
        ("COBBTRACK_FILM_STORAGE", '{"BACKEND": "no.such.Storage"}'),
        ("COBBTRACK_CA_FILE", __file__),
        ("COBBTRACK_TIME_ZONE", "Mars/Olympus"),
    ],
)
def test_a_wrong_setting_stops_the_start_with_a_hint(new_site, name, value):
    done = new_site(**{name: value}).run("serve", "--port", 0, check=False)
    assert done.returncode == 1 and done.stderr.startswith(f"Error: {name} is wrong. ") and "hunter2" not in done.stderr


def test_behind_a_tls_proxy_the_checks_are_clean_and_no_migration_is_missing(new_site):
    site = new_site(COBBTRACK_URL="https://cobbtrack.example.org")
    for arguments in ("check --deploy --fail-level WARNING", "makemigrations --check --dry-run"):
        subprocess.run([*MANAGE, *arguments.split()], env=site.env, check=True)
