"""A backup is one zip: every table as JSON lines, every film, and the migrations that the rows fit."""

import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO

from django.apps import apps
from django.apps.registry import Apps
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DatabaseError, connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from cobbtrack.accounts import audit
from cobbtrack.accounts.models import ApiToken, AuditEvent, User
from measurements.models import Arrival, Patient
from measurements.services.records.stored_files import all_file_names
from measurements.services.writing import Refusal

# Every other table goes in, so a new one needs no thought here. These belong to the running site, not to its records.
APPS_LEFT_OUT = {"auth", "contenttypes", "sessions"}
TABLES_LEFT_OUT = {"measurements.heartbeat"}
FORMAT = 1


def tables(registry: Apps) -> list[type[models.Model]]:
    return [
        model
        for model in registry.get_models(include_auto_created=True)
        if model._meta.app_label not in APPS_LEFT_OUT and model._meta.label_lower not in TABLES_LEFT_OUT
    ]


@contextmanager
def _snapshot() -> Iterator[None]:
    """One moment's view of the database, which holds up no writer."""
    with connection.cursor() as cursor:
        cursor.execute(
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" if connection.vendor == "postgresql" else "BEGIN DEFERRED"
        )
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _latest_migrations() -> list[tuple[str, str]]:
    latest = MigrationExecutor(connection).loader.graph.leaf_nodes()
    return [(app, name) for app, name in latest if app not in APPS_LEFT_OUT]


def _write_tables(archive: zipfile.ZipFile) -> None:
    archive.writestr("manifest.json", json.dumps({"format": FORMAT, "migrations": _latest_migrations()}))
    for model in tables(apps):
        with archive.open(f"tables/{model._meta.label_lower}.jsonl", "w", force_zip64=True) as table:
            for row in model._base_manager.order_by("pk").values().iterator():
                table.write(f"{json.dumps(row, default=str)}\n".encode())


def _write(file: IO[bytes]) -> list[str]:
    not_found = set()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with _snapshot():
            _write_tables(archive)
            names = all_file_names(apps)
        # A stored file never changes, so it can be copied after the snapshot.
        for name in sorted(names):
            try:
                source = default_storage.open(name)
            except FileNotFoundError:
                not_found.add(name)  # the rest is still worth saving
                continue
            with source, archive.open(f"films/{name}", "w", force_zip64=True) as member:
                shutil.copyfileobj(source, member)
    return sorted(not_found & all_file_names(apps))  # a file that was discarded meanwhile is not lost


def _disk_error(error: BaseException | None) -> OSError | None:
    """Closing a zip after a failed write raises other errors on top of the one that matters."""
    while error is not None and not isinstance(error, OSError):
        error = error.__context__
    return error


def back_up(path: Path) -> list[str]:
    """Gives the files that the store has lost, and that the backup therefore lacks."""
    if path.exists():
        raise Refusal(f"{path} exists already. Choose a new name.")
    unfinished = path.with_name(f"{path.name}.part")
    try:
        unfinished.touch(0o600)
        with unfinished.open("wb") as file:
            missing = _write(file)
            file.flush()
            os.fsync(file.fileno())
        unfinished.rename(path)
    except Exception as error:
        if cause := _disk_error(error):
            raise Refusal(f"No backup was written to {path}: {cause.strerror or cause}.") from error
        raise
    finally:
        with suppress(OSError):
            unfinished.unlink()
    try:
        audit.downloaded(audit.COMMAND_LINE, "a backup")
    except DatabaseError as error:
        raise Refusal(f"Wrote {path}, but the audit trail could not record it: {error}.") from error
    return missing


def _load(archive: zipfile.ZipFile, model: type[models.Model]) -> None:
    fields = {field.attname: field for field in model._meta.fields}
    with archive.open(f"tables/{model._meta.label_lower}.jsonl") as table:
        while lines := list(islice(table, 500)):
            rows = ({name: fields[name].to_python(value) for name, value in json.loads(line).items()} for line in lines)
            # Raw, as a fixture is loaded: bulk_create would stamp `auto_now` fields with the time of the restore.
            model._base_manager._insert([model(**row) for row in rows], list(fields.values()), raw=True)  # type: ignore[attr-defined]


def _drop_the_empty_tables() -> None:
    """Migrations only go forward, so an older schema is built from nothing."""
    names = [*connection.introspection.django_table_names(only_existing=True), "django_migrations"]
    with connection.schema_editor() as editor:
        for name in names:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(name)})
        if connection.vendor == "postgresql":
            editor.execute("DROP FUNCTION audit_refuse")  # the audit trail's first migration makes it again


def _restore_from(archive: zipfile.ZipFile) -> None:
    manifest, executor = json.loads(archive.read("manifest.json")), MigrationExecutor(connection)
    targets = [(app, name) for app, name in manifest["migrations"]]
    if manifest["format"] > FORMAT or not set(targets) <= executor.loader.graph.nodes.keys():
        raise Refusal("This backup was made by a newer CobbTrack. Upgrade first.")
    # The rows go into the schema that they came from, and migrate from there like any others.
    if set(targets) != set(_latest_migrations()):
        _drop_the_empty_tables()
        MigrationExecutor(connection).migrate(targets)
    then = executor.loader.project_state(targets).apps
    with transaction.atomic():
        for model in tables(then):
            model._base_manager.all()._raw_delete(connection.alias)  # the default policy
            _load(archive, model)
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), tables(then)):
                cursor.execute(statement)
        for name in all_file_names(then) & {name.removeprefix("films/") for name in archive.namelist()}:
            with archive.open(f"films/{name}") as member:
                content = File(member)
                content.size = archive.getinfo(f"films/{name}").file_size
                default_storage.delete(name)  # left by an attempt that failed
                default_storage.save(name, content)


def restore(path: Path) -> None:
    if any(model._default_manager.exists() for model in (User, ApiToken, Patient, Arrival, AuditEvent)):
        raise Refusal("This site is not empty. Restore into a new data folder and database.")
    try:
        with zipfile.ZipFile(path) as archive:
            _restore_from(archive)
    except (zipfile.BadZipFile, zlib.error, KeyError, json.JSONDecodeError) as error:
        raise Refusal(f"{path} is damaged, or is not a CobbTrack backup. Nothing was restored.") from error
    finally:
        call_command("migrate", verbosity=0)
    audit.changed(audit.COMMAND_LINE, "restored a backup")
