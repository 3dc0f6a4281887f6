"""An operated curve is measured at its last levels before surgery, however straight it has become."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from measurements.progression.counting import latest, of_the_spine, tells_the_size
from measurements.progression.history import CurveValue, Doubt, FilmValue, Operation
from measurements.progression.identity import lies_under_implants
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


def _last_films_before(operation: Operation, films: Sequence[FilmValue]) -> list[FilmValue]:
    """The last visit with a sound film, and any after it: a doubted film may lack the very curve."""
    upright = [film for film in of_the_spine(films) if film.is_compared and film.day < operation.day]
    before = [film for film in upright if not film.in_brace] or upright
    since = max((film.day for film in before if not film.flagged), default=date.min)
    return [film for film in before if film.day >= since]


def _last_points(tracks: Sequence[Track], films: Sequence[FilmValue]) -> dict[Track, TrackPoint]:
    points = {}
    for track in tracks:
        last_film = latest(film for film in films if track.on(film))
        if last_film and (point := track.on(last_film)):
            points[track] = point
    return points


def _operated_among(points: Mapping[Track, TrackPoint], operation: Operation) -> list[Track]:
    """Where nobody has given the levels, it is the major curve, and any that was operated on before."""
    if operation.upper and operation.lower:
        return [track for track, point in points.items() if lies_under_implants(point.present_extent, operation)]
    major = max(points, key=lambda track: points[track].present_extent.angle_deg, default=None)
    return [track for track in points if track is major or track.operated_on]


def _last_levels(track: Track, last_film: FilmValue) -> CurveValue | None:
    """Imported values have none, and a brace or a film's edge may shorten a curve, so earlier films may tell."""
    alike = [
        point for point in track.points if point.film.day <= last_film.day and point.film.series == last_film.series
    ]
    placed = [point for point in alike if point.curve.upper]
    whole = [point.film for point in placed if tells_the_size(point.film, point.curve)]
    film = latest(whole or of_the_spine(point.film for point in placed))
    point = track.on(film) if film else None
    return point.present_extent if point else None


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
        last_points = _last_points(tracks, _last_films_before(operation, films))
        for track in _operated_among(last_points, operation):
            track.operated_on.append(operation.day)
            if levels := _last_levels(track, last_points[track].film):
                before = [point for point in track.points if point.film.day <= operation.day]
                after = [_measured_at(levels, film, track.on(film)) for film in films if film.day > operation.day]
                track.points = before + [point for point in after if point]
