"""A surgeon's sign-off and corrections. Every angle is computed here, from points."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

from django.utils import timezone

from cobbtrack.accounts.models import User
from measurements.models import Measurement, Radiograph
from measurements.models.films import FilmCurve
from measurements.services import events, versions
from measurements.services.films import changing
from measurements.services.writing import Conflict, Refusal
from measurements.spine.curves import Vertebra, curve_between, curve_from_lines
from measurements.spine.geometry import GeometryError, Line, whole_degrees
from measurements.spine.levels import LEVELS


@dataclass(frozen=True)
class DrawnCurve:
    """Between two vertebrae's endplates or, drawn by hand, between two lines of its own."""

    upper: str
    lower: str
    id: str | None = None
    apex: str | None = None
    lines: Sequence[Line] | None = None


def _as_seen(film: Radiograph, version: int) -> Measurement:
    current = film.current
    if film.is_voided or film.is_lateral or current is None:
        raise Refusal("A voided, lateral or unmeasured film cannot be signed off.")
    if current.version != version:
        raise Conflict(
            f"{current.author or 'The network'} saved version {current.version} while you were looking. "
            "Reload to see it; nothing was overwritten."
        )
    return current


def _signed(film: Radiograph, measurement: Measurement) -> None:
    versions.touch(film, "reviewed")
    events.report_to_pacs(measurement)


def accept(film: Radiograph, version: int, surgeon: User) -> None:
    with changing(film, surgeon, "was signed off"):
        current = _as_seen(film, version)
        if not current.curves:
            raise Refusal("There is no value to accept. Measure by hand, or void the film.")
        if not current.reviewed_at:
            current.amend(status=Measurement.Status.MEASURED, reviewed_by=surgeon, reviewed_at=timezone.now())
            _signed(film, current)


def _computed(drawn: DrawnCurve, vertebrae: Sequence[Vertebra], unused_ids: set[str]) -> dict[str, Any]:
    if drawn.lines:
        curve = curve_from_lines(drawn.upper, drawn.lower, drawn.lines[0], drawn.lines[1], drawn.apex)
    else:
        curve = curve_between(vertebrae, drawn.upper, drawn.lower)
    curve_id = drawn.id if drawn.id in unused_ids else None
    unused_ids.discard(drawn.id or "")
    return FilmCurve.stored(curve, curve_id, is_by_hand=bool(drawn.lines))


def correct(
    film: Radiograph,
    version: int,
    surgeon: User,
    vertebrae: Sequence[Vertebra],
    curves: Sequence[DrawnCurve],
    drawn_on: int | None = None,
) -> Measurement:
    """Save and sign a new version after `version`. `drawn_on` is the version whose picture the points are on."""
    basis = film.measurements.filter(version=drawn_on or version).exclude(preview="").first()
    if basis is None:
        raise Refusal("This film has no picture to measure on.")
    if not curves:
        raise Refusal(
            "Keep at least one curve: a straight spine has its small angle. If the film is unusable, void it."
        )
    if any(LEVELS.index(above.level) >= LEVELS.index(below.level) for above, below in pairwise(vertebrae)):
        raise Refusal("The vertebrae must be numbered from the top, each level once.")
    if any(v.corners[0][0] >= v.corners[1][0] or v.corners[2][0] >= v.corners[3][0] for v in vertebrae):
        raise Refusal("An endplate has no length, or its ends have changed places. Move one of them back.")
    ids = {curve["id"] for curves in film.measurements.values_list("curves", flat=True) for curve in curves}
    try:
        stored = sorted(
            (_computed(curve, vertebrae, ids) for curve in curves), key=lambda curve: LEVELS.index(curve["upper"])
        )
    except GeometryError as error:
        raise Refusal(str(error)) from error

    before = film.current and film.current.major_angle_deg
    after = whole_degrees(max(curve["angle_deg"] for curve in stored))
    with changing(
        film,
        surgeon,
        "was corrected",
        f" from {whole_degrees(before)}° to {after}°" if before and whole_degrees(before) != after else "",
    ):
        if _as_seen(film, version).quarter_turns != basis.quarter_turns:
            film.amend(facing="", is_facing_by_person=False)  # the side was given for another picture
        measurement = versions.add_version(
            film,
            kind=Measurement.Kind.CORRECTED if vertebrae else Measurement.Kind.MANUAL,
            status=Measurement.Status.MEASURED,
            vertebrae=[asdict(vertebra) for vertebra in vertebrae],
            curves=stored,
            is_partial=basis.is_partial,
            author=surgeon,
            reviewed_by=surgeon,
            reviewed_at=timezone.now(),
            **{name: getattr(basis, name) for name in Measurement.PICTURE_FIELDS},
        )
        versions.make_current(film, measurement)
        _signed(film, measurement)
    return measurement
