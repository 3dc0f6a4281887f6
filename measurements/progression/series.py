"""Which of a curve's values are compared: one posture and brace state, within one period."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from measurements.progression.history import FilmValue, Series
from measurements.progression.tracking import Point, Track, angle_at_levels_deg
from measurements.spine.geometry import whole_degrees


@dataclass(frozen=True)
class Value:
    film: FilmValue
    angle_deg: int
    point: Point | None  # None where the curve had not yet appeared, and the angle is that at its levels


@dataclass(frozen=True)
class Run:
    """One value a day, oldest first, starting at the reference unless flagged values precede it."""

    period: int
    series: Series
    values: Sequence[Value]

    @property
    def sound(self) -> list[Value]:
        return [value for value in self.values if not value.film.flagged]


def period_of(day: date, operations: Sequence[date]) -> int | None:
    """0 before the first operation. A film from the day of surgery belongs to no period."""
    return None if day in operations else sum(operation < day for operation in set(operations))


def _run_values(points: Sequence[Point], films: Sequence[FilmValue]) -> list[Value]:
    start = max((film.day for film in films if film.is_reference and not film.flagged), default=date.min)
    values = [Value(point.film, point.curve.shown_deg, point) for point in points if point.film.day >= start]
    if not values:
        return []
    first = points[0] if all(v.film.flagged for v in values) else next(v.point for v in values if not v.film.flagged)
    assert first is not None
    for film in films:
        angle = angle_at_levels_deg(film, first.curve)
        if start <= film.day < first.film.day and angle is not None and not any(v.film is film for v in values):
            values.append(Value(film, max(0, whole_degrees(angle)), None))
    values.sort(
        key=lambda v: (
            v.film.day,
            not v.film.is_reference,
            v.point is None,
            not v.film.reviewed,
            v.film.flagged,
            -v.angle_deg,
        )
    )
    return [value for at, value in enumerate(values) if at == 0 or value.film.day != values[at - 1].film.day]


def runs_of(track: Track, films: Sequence[FilmValue], operations: Sequence[date]) -> list[Run]:
    grouped = defaultdict(list)
    for point in track.points:
        period = period_of(point.film.day, operations)
        if point.film.is_compared and period is not None:
            grouped[period, point.film.series].append(point)
    runs = (
        Run(
            period,
            series,
            _run_values(points, [f for f in films if (period_of(f.day, operations), f.series) == (period, series)]),
        )
        for (period, series), points in sorted(grouped.items())
    )
    return [run for run in runs if run.values]
