"""Settings are checked when the site starts."""

import subprocess
import sys
from pathlib import Path

import pytest

MANAGE = [sys.executable, Path(__file__).parents[2] / "manage.py"]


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
