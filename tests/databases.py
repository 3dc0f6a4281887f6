"""Databases for sites: copies of one that is migrated once, which this process can also open."""

import atexit
import os
import shutil
import tempfile
import uuid
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path

import psycopg
from django.core.management import call_command
from django.db import connections

POSTGRES = os.environ.get("COBBTRACK_TEST_POSTGRES")
SQLITE_FILE = "cobbtrack.sqlite3"


def _on_the_server(statement):
    with psycopg.connect(POSTGRES, autocommit=True) as connection:
        connection.execute(statement)


class Database:
    unblocked = nullcontext  # under pytest-django, conftest puts its key here

    def __init__(self, folder, is_migrated=True):
        self.name = f"site_{uuid.uuid4().hex}" if POSTGRES else str(folder / SQLITE_FILE)
        if is_migrated:
            folder.mkdir(parents=True, exist_ok=True)
        if POSTGRES:
            _on_the_server(f"CREATE DATABASE {self.name} TEMPLATE {_migrated().name if is_migrated else 'DEFAULT'}")
        elif is_migrated:
            shutil.copy(_migrated().name, self.name)

    @property
    def url(self):
        return f"{POSTGRES.rpartition('/')[0]}/{self.name}" if POSTGRES else ""

    @contextmanager
    def as_default(self):
        """Every model reads and writes this database meanwhile, in every thread."""
        usual_settings, usual = connections.settings["default"], connections["default"]
        connections.settings["default"] = {**usual_settings, "NAME": self.name, "CONN_MAX_AGE": 0}
        connections["default"] = connections.create_connection("default")
        with Database.unblocked():
            try:
                yield
            finally:
                connections["default"].close()
                connections.settings["default"], connections["default"] = usual_settings, usual

    def drop(self):
        if POSTGRES:
            _on_the_server(f"DROP DATABASE {self.name} WITH (FORCE)")


@cache
def _migrated():
    folder = tempfile.mkdtemp(prefix="cobbtrack-template-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    template = Database(Path(folder), is_migrated=False)
    atexit.register(template.drop)
    with template.as_default():
        call_command("migrate", verbosity=0)
    return template
