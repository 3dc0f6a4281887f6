"""A backup is one zip: every table as JSON lines, every film, and the migrations that the rows fit."""

import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.apps.registry import Apps
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from cobbtrack.accounts import audit
from cobbtrack.accounts.models import ApiToken, User
from measurements.models import Arrival, Patient
from measurements.services.records.stored_files import all_file_names
from measurements.services.writing import Refusal

APPS = ("accounts", "measurements", "account", "mfa")
LEFT_OUT = {"measurements.heartbeat"}
FORMAT = 1


def _tables(registry: Apps) -> list[type[models.Model]]:
    return [
        model
        for model in registry.get_models()
        if model._meta.app_label in APPS and model._meta.label_lower not in LEFT_OUT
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


def back_up(path: Path) -> list[str]:
    """Gives the files that the store has lost, and that the backup therefore lacks."""
    missing: list[str] = []
    if path.exists():
        raise Refusal(f"{path} exists already. Choose a new name.")
    unfinished = path.with_name(f"{path.name}.part")
    unfinished.touch(0o600)
    try:
        with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with _snapshot():
                migrations = [
                    node for node in MigrationExecutor(connection).loader.graph.leaf_nodes() if node[0] in APPS
                ]
                archive.writestr("manifest.json", json.dumps({"format": FORMAT, "migrations": migrations}))
                for model in _tables(apps):
                    with archive.open(f"tables/{model._meta.label_lower}.jsonl", "w", force_zip64=True) as table:
                        for row in model._base_manager.order_by("pk").values().iterator():
                            table.write(f"{json.dumps(row, default=str)}\n".encode())
                names = all_file_names(apps)
            # A stored file never changes, so it can be copied after the snapshot.
            for name in sorted(names):
                try:
                    source = default_storage.open(name)
                except FileNotFoundError:
                    # The rest is still worth saving. If the file was removed meanwhile, nothing is wrong.
                    missing += [name] * (name in all_file_names(apps))
                    continue
                with source, archive.open(f"films/{name}", "w", force_zip64=True) as member:
                    shutil.copyfileobj(source, member)
        unfinished.rename(path)
    finally:
        unfinished.unlink(missing_ok=True)
    audit.downloaded(audit.COMMAND_LINE, "backup")
    return missing


def _load(archive: zipfile.ZipFile, model: type[models.Model]) -> None:
    fields = {field.attname: field for field in model._meta.fields}
    with archive.open(f"tables/{model._meta.label_lower}.jsonl") as table:
        while lines := list(islice(table, 500)):
            rows = ({name: fields[name].to_python(value) for name, value in json.loads(line).items()} for line in lines)
            model._base_manager.bulk_create(model(**row) for row in rows)


def _restore_from(archive: zipfile.ZipFile) -> None:
    manifest, executor = json.loads(archive.read("manifest.json")), MigrationExecutor(connection)
    targets = [(app, name) for app, name in manifest["migrations"]]
    if manifest["format"] > FORMAT or not set(targets) <= executor.loader.graph.nodes.keys():
        raise Refusal("This backup was made by a newer CobbTrack. Upgrade first.")
    # The rows go into the schema that they came from, and migrate from there like any others.
    executor.migrate(targets)
    then = executor.loader.project_state(targets).apps
    with transaction.atomic():
        for model in _tables(then):
            model._base_manager.all()._raw_delete(connection.alias)  # the default policy
            _load(archive, model)
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), _tables(then)):
                cursor.execute(statement)
        for name in all_file_names(then) & {name.removeprefix("films/") for name in archive.namelist()}:
            with archive.open(f"films/{name}") as member:
                content = File(member)
                content.size = archive.getinfo(f"films/{name}").file_size
                default_storage.delete(name)  # left by an attempt that failed
                default_storage.save(name, content)


def restore(path: Path) -> None:
    if any(model._default_manager.exists() for model in (User, ApiToken, Patient, Arrival, audit.AuditEvent)):
        raise Refusal("This site is not empty. Restore into a new data folder and database.")
    try:
        with zipfile.ZipFile(path) as archive:
            _restore_from(archive)
    except (zipfile.BadZipFile, zlib.error, KeyError, json.JSONDecodeError) as error:
        raise Refusal(f"{path} is damaged, or is not a CobbTrack backup. Nothing was restored.") from error
    finally:
        call_command("migrate", verbosity=0)
    audit.changed(audit.COMMAND_LINE, "restored a backup")
