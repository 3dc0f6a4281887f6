import json
import subprocess
import sys

import pytest

from tests import needs
from tests.exchange.peers import Authority
from tests.films import dicom
from tests.sites import eventually, free_port, is_listening


def test_a_whole_run_opens_no_connection_that_was_not_configured(new_site, tmp_path):
    site = new_site(HOME=str(tmp_path), DATABASE_URL="", CELERY_BROKER_URL="", PYTHONUNBUFFERED="1")
    left_out = ("ORT_", "XDG_", "COBBTRACK_TEST_REMEMBER_IN")
    site.env = {name: value for name, value in site.env.items() if not name.upper().startswith(left_out)}
    (site.folder / "film.dcm").write_bytes(dicom())
    script = f'{needs.program("ip")} link set lo up && exec "$0" -m tests.recovery.whole_run'
    assert site.spawn(*needs.namespace("--net"), "sh", "-c", script, sys.executable).wait(300) == 0, site.log
    during_the_run, after_a_stray_one = json.loads((site.folder / "strays.json").read_text())
    assert (during_the_run, after_a_stray_one) == ({}, {"TcpAttemptFails": 1})
    assert list(tmp_path.iterdir()) == []  # no device id, nor anything else, in the home folder


@pytest.mark.parametrize(
    ("certified_host", "is_trusted", "is_used"),
    [("127.0.0.1", False, False), ("other.test", True, False), ("127.0.0.1", True, True)],
)
def test_rediss_checks_the_certificate(new_site, tmp_path, certified_host, is_trusted, is_used):
    authority, port = Authority(tmp_path, certified_host), free_port()
    site = new_site(
        CELERY_BROKER_URL=f"rediss://127.0.0.1:{port}/0", COBBTRACK_CA_FILE=str(authority.file) if is_trusted else ""
    )
    tls = [
        "--tls-cert-file",
        authority.server_file,
        "--tls-key-file",
        authority.server_file,
        "--tls-auth-clients",
        "no",
    ]
    site.spawn(
        needs.program("redis-server"), "--bind", "127.0.0.1", "--port", 0, "--tls-port", port, "--save", "", *tls
    )
    eventually(lambda: is_listening(port))
    waking = [sys.executable, "-c", "from cobbtrack.celery import wake; wake('films')"]
    said = subprocess.run(waking, env=site.env, check=True, capture_output=True, text=True).stderr
    assert ("The broker took no message" not in said) == is_used
