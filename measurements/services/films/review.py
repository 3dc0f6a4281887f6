"""A surgeon's sign-off and corrections. Every angle is computed here, from points."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

from django.utils import timezone

from cobbtrack.accounts.models import User
from measurements.models import Measurement, Radiograph
from measurements.models.measurements import FilmCurve
from measurements.services.films import versions
from measurements.services.films.changing import changing
from measurements.services.writing import Conflict, Refusal
from measurements.spine.curves import Curve, Vertebra, curve_between, curve_from_lines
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


def accept(film: Radiograph, version: int, surgeon: User) -> None:
    with changing(film, surgeon, "was signed off"):
        current = _as_seen(film, version)
        if not current.curves:
            raise Refusal("There is no value to accept. Measure by hand, or void the film.")
        if not current.reviewed_at:
            current.amend(status=Measurement.Status.MEASURED, reviewed_by=surgeon, reviewed_at=timezone.now())
            versions.touch(film, "reviewed")


def _computed(drawn: DrawnCurve, vertebrae: Sequence[Vertebra]) -> Curve:
    if drawn.lines:
        return curve_from_lines(drawn.upper, drawn.lower, drawn.lines[0], drawn.lines[1], drawn.apex)
    return curve_between(vertebrae, drawn.upper, drawn.lower)


def _is_one_curve(a: dict[str, Any], b: dict[str, Any]) -> bool:
    (top_a, end_a), (top_b, end_b) = (map(LEVELS.index, (curve["upper"], curve["lower"])) for curve in (a, b))
    shared = min(end_a, end_b) - max(top_a, top_b)
    return a["convexity"] == b["convexity"] and 2 * shared > min(end_a - top_a, end_b - top_b)


def _stored(film: Radiograph, vertebrae: Sequence[Vertebra], curves: Sequence[DrawnCurve]) -> list[dict[str, Any]]:
    """From the top. A curve that was removed and drawn again keeps its id, and with it its links and closed alerts."""
    unused = {curve["id"] for curves in film.measurements.values_list("curves", flat=True) for curve in curves}
    removed = [old for old in (film.current.curves if film.current else []) if all(c.id != old["id"] for c in curves)]
    stored: list[dict[str, Any]] = []
    for drawn in curves:
        curve = FilmCurve.stored(_computed(drawn, vertebrae), is_by_hand=bool(drawn.lines))
        if twin := next((other for other in stored if _is_one_curve(curve, other)), None):
            raise Refusal(
                f"{twin['upper']}–{twin['lower']} and {drawn.upper}–{drawn.lower} measure the same curve. "
                "Remove one, or choose other end vertebrae."
            )
        candidates = [drawn.id, *(old["id"] for old in removed if _is_one_curve(curve, old))]
        curve["id"] = next((known for known in candidates if known in unused), curve["id"])
        unused.discard(curve["id"])
        stored.append(curve)
    return sorted(stored, key=lambda curve: LEVELS.index(curve["upper"]))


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
    try:
        stored = _stored(film, vertebrae, curves)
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
        versions.touch(film, "reviewed")
    return measurement
