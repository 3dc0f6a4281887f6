"""The compose file is validated, and its commands and environment are run as plain processes. No image is built."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import requests

from tests import needs
from tests.films import dicom
from tests.sites import COBBTRACK, POSTGRES, eventually, free_port

FOLDER = Path(__file__).parents[2] / "docker"
CHOSEN = {
    "COBBTRACK_URL": "https://cobbtrack.example.org",
    "POSTGRES_PASSWORD": "one",
    "REDIS_PASSWORD": "two",
    "COBBTRACK_DICOM_SENDERS": "PACS",
}


def compose_config(**environment):
    command = [
        needs.program("docker-compose"),
        "--env-file",
        os.devnull,
        "--profile",
        "dicom",
        "config",
        "--format",
        "json",
    ]
    return subprocess.run(
        command, cwd=FOLDER, env={"PATH": os.environ["PATH"], **environment}, capture_output=True, text=True
    )


def test_the_file_is_valid_and_has_no_built_in_secret():
    for secret in ("POSTGRES_PASSWORD", "REDIS_PASSWORD"):
        assert secret in compose_config(**{**CHOSEN, secret: ""}).stderr
    services = json.loads(compose_config(**CHOSEN).stdout)["services"]
    assert set(services) == {"web", "worker", "scheduler", "dicom", "postgres", "redis"}
    assert all("healthcheck" in service for service in services.values())
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}


@pytest.mark.skipif(not POSTGRES, reason="needs COBBTRACK_TEST_POSTGRES")
def test_its_commands_and_health_checks_work(new_site, tmp_path):
    services, site, dicom_port = json.loads(compose_config(**CHOSEN).stdout)["services"], new_site(), free_port()
    here = {name: site.env[name] for name in ("DATABASE_URL", "CELERY_BROKER_URL")}
    site.env |= {**services["web"]["environment"], **here}

    def local(command):
        swaps = {"0.0.0.0": "127.0.0.1", "8000": site.port, "11112": dicom_port}
        for theirs, ours in swaps.items():
            command = [word.replace(theirs, str(ours)) for word in command]
        return [*{"cobbtrack": COBBTRACK, "python": COBBTRACK[:1]}[command[0]], *command[1:]]

    ours = [services[name] for name in ("web", "worker", "scheduler", "dicom")]
    for service in ours:
        assert service["environment"] == services["web"]["environment"]
        site.spawn(*local(service["command"]))
    for service in ours:
        check = local(service["healthcheck"]["test"][1:])
        eventually(lambda check=check: subprocess.run(check, env=site.env, capture_output=True).returncode == 0)

    host = {"Host": "cobbtrack.example.org"}
    assert (
        requests.get(site.url, headers=host, allow_redirects=False).headers["Location"]
        == "https://cobbtrack.example.org/"
    )
    site.connect().http.headers.update({**host, "X-Forwarded-Proto": "https", "X-Forwarded-For": "127.0.0.1"})
    sign_in_page = site.http.get(f"{site.url}/accounts/login/")
    assert (
        "Secure" in sign_in_page.headers["Set-Cookie"]
        and "max-age" in sign_in_page.headers["Strict-Transport-Security"]
    )
    assert site.result(site.upload(site.add_patient(), dicom()))["status"] == "measured"
