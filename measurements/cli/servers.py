"""The commands that keep running."""

import os
import secrets
import socket
import sys
import warnings
from collections.abc import Callable

import click
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.core import checks
from django.db import connections

from cobbtrack import datadir
from measurements.cli.site import open_site
from measurements.cli.supervisor import supervise

PORT = click.IntRange(0, 65535)
# The demo must never reach the real clinic's database, queue, films or people.
NOT_FOR_THE_DEMO = (
    "DATABASE_URL", "CELERY_BROKER_URL", "EMAIL_URL", "COBBTRACK_URL", "COBBTRACK_SECRET_KEY", "COBBTRACK_FILM_STORAGE",
    "COBBTRACK_PACS", "COBBTRACK_WEBHOOK_ORIGINS", "COBBTRACK_REQUIRE_TOTP",
)  # fmt: skip


def _gunicorn(bind: str) -> list[str]:
    return ["gunicorn", "cobbtrack.wsgi", "--config", "python:cobbtrack.gunicorn_config", "--bind", bind]


def _check() -> None:
    for problem in checks.run_checks(tags=["cobbtrack"]):
        raise click.ClickException(f"{problem.msg} {problem.hint}")


def _announce() -> None:
    from cobbtrack.accounts.links import first_account_link

    click.echo(f"CobbTrack is starting at {settings.SITE_URL}, with its data in {settings.DATA_DIR}")
    if link := first_account_link():
        click.echo(f"Create the first account with this one-time link:\n  {link}")


def _run_site(port: int, before_start: Callable[[], None]) -> None:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise click.ClickException(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. Choose another with --port."
        ) from error
    os.environ["COBBTRACK_URL"] = os.environ.get("COBBTRACK_URL") or f"http://127.0.0.1:{listener.getsockname()[1]}"
    with listener, open_site():
        _check()
        before_start()
        connections.close_all()
        commands = {
            "web server": _gunicorn(f"fd://{listener.fileno()}"),
            "worker": ["cobbtrack", "worker"],
            "scheduler": ["cobbtrack", "scheduler"],
        }
        supervise(commands, listener.fileno())


@click.command()
@click.option("--port", default=8000, type=PORT)
def serve(port: int) -> None:
    _run_site(port, _announce)


def _open_demo_clinic() -> None:
    from cobbtrack.accounts.models import User
    from measurements.demo import populate

    surgeon, _ = User.objects.get_or_create(
        username="demo", defaults={"name": "Dr Demo", "is_surgeon": True, "is_administrator": True}
    )
    surgeon.set_password(password := secrets.token_urlsafe(12))
    surgeon.save()
    populate(surgeon)
    _announce()
    click.echo(f"Sign in as: demo\nPassword, new at each start: {password}")


@click.command()
@click.option("--port", default=8001, type=PORT)
def demo(port: int) -> None:
    folder = datadir.data_dir() / "demo"
    try:
        datadir.make_private(folder.parent)
        datadir.make_private(folder)
        (folder / datadir.DEMO_MARK).touch()
    except OSError as error:
        raise click.ClickException(f"{folder} cannot be written: {error.strerror}. Set COBBTRACK_DATA_DIR.") from error
    for name in NOT_FOR_THE_DEMO:
        os.environ.pop(name, None)
    os.environ["COBBTRACK_DATA_DIR"] = str(folder)
    _run_site(port, _open_demo_clinic)


@click.command()
@click.option("--host", default="127.0.0.1")
@click.option("--port", default=8000, type=PORT)
@open_site()
def web(host: str, port: int) -> None:
    _check()
    _announce()
    os.execv(sys.executable, [sys.executable, "-P", "-m", *_gunicorn(f"{host}:{port}")])


def _run_celery(queue: str, first_task: str, *options: str) -> None:
    from cobbtrack.celery import app, wake

    _check()
    connections.close_all()
    warnings.filterwarnings("ignore", category=SecurityWarning)  # about root and pickles; messages here are JSON
    wake(first_task)
    quiet = ["--without-mingle", "--without-gossip", "--without-heartbeat"]
    app.start(["--quiet", "worker", "--queues", queue, "--pool", "prefork", "--concurrency", "1", *quiet, *options])


@click.command()
@open_site()
def worker() -> None:
    _run_celery("films", "measure")


@click.command()
@open_site()
def scheduler() -> None:
    _run_celery("chores", "sweep", "--beat")
