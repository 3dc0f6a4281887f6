"""What the workers run. No message carries anything: the work is found in the database."""

import os
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings

from cobbtrack.celery import SWEEP_EVERY_S, app, wake
from measurements.services.alerts import evaluating
from measurements.services.background import status
from measurements.services.films import measuring
from measurements.services.outbound import delivery

if TYPE_CHECKING:
    from measurements.network.reader import FilmReader


@cache
def film_reader() -> "FilmReader":
    # Imported in the child that measures: a runtime's threads do not survive a fork.
    from measurements.network.reader import FilmReader

    return FilmReader(settings.WEIGHTS)


@app.task(name="measure")
def measure() -> None:
    reader = film_reader()
    status.beat("worker", os.getppid())
    try:
        if film := measuring.claim():
            measuring.measure(film, reader)
        else:
            measuring.draw_next_thumbnail()
    finally:
        if measuring.claimable().exists() or measuring.awaiting_thumbnails().exists():
            wake("measure", expires_s=SWEEP_EVERY_S * 4)


@app.task(name="deliver")
def deliver() -> None:
    delivery.deliver_due()


@app.task(name="sweep")
def sweep() -> None:
    """Picks up whatever a crash or a lost message left behind."""
    status.beat("scheduler", os.getppid())
    wake("measure", expires_s=SWEEP_EVERY_S * 4)
    delivery.deliver_due()
    evaluating.catch_up(budget_s=SWEEP_EVERY_S - 1)
