"""What some tests need from the machine. Elsewhere they are skipped; in CI they fail."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

SKIP_NOTHING = bool(os.environ.get("COBBTRACK_TEST_SKIP_NOTHING"))  # conftest then turns every skip into a failure


def lacking(what):
    pytest.skip(f"needs {what}")


def program(*names):
    # pynetdicom installs a storescu and a storescp of its own beside Python.
    path = os.pathsep.join(
        folder for folder in [*os.get_exec_path(), "/usr/sbin"] if not (Path(folder) / "qrscp").exists()
    )
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None) or lacking(names[0])


def namespace(kind):
    """The command that runs another with mounts ("--mount") or a network ("--net") of its own."""
    command = [program("unshare"), "--map-root-user", kind]
    if subprocess.run([*command, "true"]).returncode:
        lacking(f"a namespace from unshare {kind}")
    return command


def real_films():
    """The folder of labelled radiographs, which the project itself does not hold."""
    folder = os.environ.get("COBBTRACK_TEST_FILMS")
    return Path(folder) if folder and Path(folder).is_dir() else lacking("labelled films in COBBTRACK_TEST_FILMS")
