"""The job queue. Its messages only wake a worker: what there is to do is in the database."""

import logging
import os
from typing import Any

from celery import Celery, signals
from celery.platforms import set_pdeathsig  # type: ignore[attr-defined]
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cobbtrack.settings")
logger = logging.getLogger(__name__)

SWEEP_EVERY_S = 5
MEASURING_LIMIT_S = 180

app = Celery("cobbtrack", include=["measurements.tasks"])
app.conf.update(
    # Deliveries wait on other people's servers, so they have a queue and a worker of their own.
    task_default_queue="chores",
    task_routes={"measure": {"queue": "films"}},
    task_ignore_result=True,
    task_time_limit=MEASURING_LIMIT_S,
    task_publish_retry=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    worker_enable_remote_control=False,
    worker_proc_alive_timeout=120,
    beat_scheduler="celery.beat:Scheduler",  # in memory: no schedule file to be left broken by a crash
    beat_schedule={"sweep": {"task": "sweep", "schedule": SWEEP_EVERY_S, "options": {"expires": SWEEP_EVERY_S * 4}}},
)
if settings.BROKER_URL:
    app.conf.update(
        broker_url=settings.BROKER_URL, broker_transport_options={"socket_connect_timeout": 1, "socket_timeout": 5}
    )
else:
    _folder = str(settings.DATA_DIR / "queue")
    app.conf.update(
        broker_url="filesystem://localhost",
        broker_transport="cobbtrack.transport:Transport",
        broker_transport_options={"data_folder_in": _folder, "data_folder_out": _folder, "polling_interval": 0.1},
    )


@signals.setup_logging.connect
def _keep_djangos_logging(**_: Any) -> None:
    """Celery sets up no logging of its own when this signal has a receiver."""


@signals.beat_init.connect
def _end_with_the_worker(**_: Any) -> None:
    set_pdeathsig("SIGKILL")


def wake(task: str, expires_s: float | None = None) -> None:
    """Never fails: if the broker is down, the sweep finds the work later."""
    try:
        with app.connection_for_write(transport_options={"max_retries": 0}) as connection:
            app.send_task(task, connection=connection, expires=expires_s)
    except Exception as error:
        logger.warning(
            "The broker took no '%s' message (%s); the work waits for the sweep.", task, type(error).__name__
        )
