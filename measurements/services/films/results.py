"""Storing what the network read on a film."""

from dataclasses import asdict
from typing import Any

from measurements.models import Measurement, Radiograph
from measurements.models.measurements import FilmCurve
from measurements.progression.wording import day_text
from measurements.services.alerts.evaluating import reevaluate
from measurements.services.films import versions
from measurements.services.writing import writing
from measurements.spine.curves import Curve
from measurements.spine.reading import Reading


def _stored_curves(curves: list[Curve], film: Radiograph) -> list[dict[str, Any]]:
    """A curve that is found again keeps its id, so that an EHR sees it amended and not doubled."""
    known = {(c["region"], c["convexity"]): c["id"] for c in film.current.curves} if film.current else {}
    return [FilmCurve.stored(curve, known.pop((curve.region, curve.convexity), None)) for curve in curves]


@writing()
def store_reading(film: Radiograph, reading: Reading, values: dict[str, Any]) -> None:
    """The result and its alerts, together. `values` are those of the picture and the weights."""
    measurement = versions.add_version(
        film,
        kind=Measurement.Kind.AUTOMATIC,
        status=reading.status,
        message=reading.message,
        vertebrae=[asdict(vertebra) for vertebra in reading.vertebrae],
        curves=_stored_curves(list(reading.curves), film),
        is_partial=reading.is_partial,
        may_be_no_spine=reading.may_be_no_spine,
        calibration=reading.calibration and asdict(reading.calibration),
        **values,
    )
    # The network never displaces a person's work, and a failure to read the file never displaces a value.
    if not (film.current and (film.current.reviewed_at or (film.current.curves and reading.status == "unreadable"))):
        if not film.is_facing_by_person or (film.current and film.current.quarter_turns != measurement.quarter_turns):
            film.amend(facing=reading.facing or "", is_facing_by_person=False)
        versions.make_current(film, measurement)
    reevaluate(film.study.patient_id, f"The film of {day_text(film.study.acquired_on)} was measured.")
