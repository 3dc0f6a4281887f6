"""Adding a version to a film, and telling integrations that a film changed."""

from typing import Any

from django.db.models import Max
from django.utils import timezone

from measurements.models import Measurement, Radiograph, TrackedCurve
from measurements.services.outbound import events


def add_version(film: Radiograph, **values: Any) -> Measurement:
    latest = film.measurements.aggregate(latest=Max("version"))["latest"] or 0
    return Measurement.objects.create(radiograph=film, version=latest + 1, **values)


def make_current(film: Radiograph, measurement: Measurement) -> None:
    for curve in measurement.curves:
        TrackedCurve.objects.get_or_create(pk=curve["id"], radiograph=film)
    touch(
        film, "created", current=measurement, is_amended=film.is_amended or bool(film.current and film.current.curves)
    )


def touch(film: Radiograph, event: str | None, **values: Any) -> None:
    """Change the film. All that shows it is marked as updated, for those who poll."""
    film.amend(**values)
    film.study.amend()
    film.measurements.update(updated_at=timezone.now())
    film.tracked_curves.update(updated_at=timezone.now())
    if event:
        events.measurement_event(event, film)
