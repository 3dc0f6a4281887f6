"""An operated curve is measured at its last levels before surgery, however straight it has become."""

from collections.abc import Sequence
from dataclasses import replace

from measurements.progression.counting import latest
from measurements.progression.history import CurveValue, Doubt, FilmValue, Operation
from measurements.progression.identity import Span
from measurements.progression.periods import Periods
from measurements.progression.tracking import Track, TrackPoint


def at_levels_of(curve: CurveValue, film: FilmValue, is_doubted: bool) -> CurveValue | None:
    """The curve as another film shows it between the same end vertebrae: 0° once they are level, or past it."""
    angle_deg = film.angle_at_levels_deg(curve)
    if angle_deg is None:
        return None
    return CurveValue(
        id=f"{film.id} {curve.levels}",
        angle_deg=round(max(0.0, angle_deg), 1),
        region=curve.region,
        side=curve.side,
        upper=curve.upper,
        lower=curve.lower,
        apex=curve.apex,
        doubt=Doubt.UNCERTAIN if is_doubted else Doubt.NONE,
    )


def _last_film_before(operation: Operation, films: Sequence[FilmValue]) -> FilmValue | None:
    before = [film for film in films if film.is_compared and film.day < operation.day]
    return latest(film for film in before if not film.in_brace) or latest(before)


def _is_operated(point: TrackPoint, operation: Operation, was_operated: bool) -> bool:
    """Where nobody has given the levels, it is the major curve, and any that was operated on before."""
    if operation.upper and operation.lower:
        return Span.of(point.present_extent).overlap(Span.between(operation.upper, operation.lower)) > 0
    return was_operated or point.found is point.film.major


def _last_levels(track: Track, last_film: FilmValue) -> CurveValue | None:
    """Imported values have none, and a brace or a film's edge may shorten a curve, so earlier films may tell."""
    placed = [
        point.present_extent
        for point in reversed(track.points)
        if point.film.day <= last_film.day and point.film.series == last_film.series and point.curve.upper
    ]
    whole = [curve for curve in placed if curve.doubt is not Doubt.CUT_SHORT]
    return next(iter(whole or placed), None)


def _measured_at(levels: CurveValue, film: FilmValue, point: TrackPoint | None) -> TrackPoint | None:
    found = point.found if point else None
    if found and (found.is_by_person or found.levels == levels.levels):
        return TrackPoint(film, found, found)
    value = at_levels_of(levels, film, found.is_doubted if found else film.flagged)
    if value is None:
        return point
    return TrackPoint(film, replace(value, id=found.id) if found else value, found)


def follow_operated_curves(tracks: Sequence[Track], films: Sequence[FilmValue], periods: Periods) -> None:
    """Mark the operated tracks, and give each a value on every later film that shows its end vertebrae."""
    for operation in periods.starts:
        last_film = _last_film_before(operation, films)
        if last_film is None:
            continue
        for track in tracks:
            last_point = track.on(last_film)
            if last_point is None or not _is_operated(last_point, operation, bool(track.operated_on)):
                continue
            track.operated_on.append(operation.day)
            if levels := _last_levels(track, last_film):
                before = [point for point in track.points if point.film.day <= operation.day]
                after = [_measured_at(levels, film, track.on(film)) for film in films if film.day > operation.day]
                track.points = before + [point for point in after if point]
