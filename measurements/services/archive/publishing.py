"""What each evaluation does for other systems: FHIR's rows, the marks that pollers read, and the PACS's reports."""

import uuid
from collections.abc import Iterator
from typing import Any

from django.utils import timezone

from measurements import alignment
from measurements.models import Measurement, Observation, Radiograph, Study
from measurements.services.archive import reports
from measurements.trends import Trend

VALUE_FIELDS = ("value", "scale", "levels")
PLACE_FIELDS = ("patient_id", "radiograph_id", "acquired_on")


def _on(film: Radiograph, **fields: Any) -> Observation:
    return Observation(patient_id=film.study.patient_id, radiograph=film, acquired_on=film.study.acquired_on, **fields)


def _observations(film: Radiograph, trend: Trend) -> Iterator[Observation]:
    """The values that count now. A Cobb angle has its curve's id, and a parameter's follows from its film."""
    for curve in film.curves:
        yield _on(film, id=uuid.UUID(curve.id), curve_id=curve.id, code=Observation.COBB_ANGLE, value=curve.angle_deg)
    for value in alignment.parameters(film.current, trend.treatments):
        yield _on(
            film,
            id=uuid.uuid5(film.pk, f"{value.code} {value.curve_id or ''}"),
            curve_id=value.curve_id,
            code=value.code,
            value=value.value,
            scale=value.scale or "",
            levels=value.levels,
        )


def _differs(old: Observation | None, row: Observation, fields: tuple[str, ...]) -> bool:
    return old is None or any(getattr(old, name) != getattr(row, name) for name in fields)


def _is_behind(old: Observation, row: Observation, trend: Trend) -> bool:
    """Its resource also shows the film's review, posture and side, and the curve's tracking id."""
    sources = [row.radiograph, trend.curves.get(str(row.curve_id))]
    is_source_newer = any(source and source.updated_at > old.updated_at for source in sources)
    return is_source_newer or _differs(old, row, VALUE_FIELDS + PLACE_FIELDS)


def _mark_as_updated(film_ids: set[uuid.UUID]) -> None:
    now = timezone.now()
    Radiograph.objects.filter(pk__in=film_ids).update(updated_at=now)
    Study.objects.filter(radiographs__in=film_ids).update(updated_at=now)
    Measurement.objects.filter(radiograph__in=film_ids).update(updated_at=now)


def _refresh_observations(films: dict[uuid.UUID, Radiograph], trend: Trend) -> None:
    stored = {row.pk: row for row in Observation.objects.filter(radiograph__in=films)}
    emptied = [
        _on(films[row.radiograph_id], id=row.pk, curve_id=row.curve_id, code=row.code) for row in stored.values()
    ]
    present = [row for film in films.values() for row in _observations(film, trend)]
    wanted = {row.pk: row for row in emptied + present}.values()
    # An operation's levels change a film's parameters, though nobody has touched the film.
    changed_films = {
        row.radiograph_id
        for row in wanted
        if row.code != Observation.COBB_ANGLE and _differs(stored.get(row.pk), row, VALUE_FIELDS)
    }
    if changed_films:
        _mark_as_updated(changed_films)
    now, rows = timezone.now(), []
    for row in wanted:
        old = stored.get(row.pk)
        if old is None or row.radiograph_id in changed_films or _is_behind(old, row, trend):
            row.updated_at = now
            row.is_amended = old is not None and (old.is_amended or _differs(old, row, VALUE_FIELDS))
            rows.append(row)
    Observation.objects.bulk_create(
        rows,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=[*VALUE_FIELDS, *PLACE_FIELDS, "is_amended", "updated_at"],
    )


def publish(trend: Trend) -> None:
    """Call inside `writing()`, once the evaluation has stored what it settled: the films are read again for that."""
    films = Radiograph.objects.filter(study__patient=trend.patient).select_related("study", "current").in_bulk()
    for film in films.values():
        if film.current:
            film.current.radiograph = film  # or each would be read once more
    _refresh_observations(films, trend)
    reports.keep_true(trend.patient, films.keys())
