"""Which of a curve's values are compared: one posture and brace state, within one period."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from measurements.progression.counting import latest, precedence_of, tells_the_size
from measurements.progression.history import CurveValue, FilmValue, Series
from measurements.progression.operated import at_levels_of
from measurements.progression.periods import Periods
from measurements.progression.tracking import Track, TrackPoint


@dataclass(frozen=True)
class Value:
    film: FilmValue
    curve: CurveValue
    point: TrackPoint | None  # None where the curve had not yet appeared, and the angle is that at its later levels

    @property
    def day(self) -> date:
        return self.film.day

    @property
    def angle_deg(self) -> int:
        return self.curve.shown_deg

    @property
    def is_doubted(self) -> bool:
        return self.curve.is_doubted

    @property
    def may_be_cut_short(self) -> bool:
        return self.curve.may_be_cut_short


@dataclass(frozen=True)
class Run:
    """One value a day, oldest first. The first sound one is the reference."""

    period: int
    series: Series
    values: Sequence[Value]
    before_surgery: Value | None = None  # on the last like film before the period

    @property
    def sound(self) -> list[Value]:
        return [value for value in self.values if not value.is_doubted]

    @property
    def measured(self) -> list[Value]:
        """Those since the curve appeared."""
        return [value for value in self.values if value.point]

    def at_present_extent(self) -> "Run":
        values = [replace(v, curve=v.point.present_extent) if v.point else v for v in self.values]
        return replace(self, values=values)


def _value_on(film: FilmValue, track: Track, levels: CurveValue) -> Value | None:
    if point := track.on(film):
        return Value(film, point.curve, point)
    curve = at_levels_of(levels, film, film.flagged)
    return Value(film, curve, None) if curve else None


def one_value_a_day(values: Sequence[Value]) -> list[Value]:
    by_day = defaultdict(list)
    for value in values:
        by_day[value.day].append(value)
    counted = []
    for day in sorted(by_day):
        measured = [value for value in by_day[day] if value.point and tells_the_size(value.film, value.curve)]
        counted.append(max(measured or by_day[day], key=lambda value: precedence_of(value.film, value.curve)))
    return counted


def sizes_of(track: Track, series: Series) -> list[Value]:
    """How large the curve was, one value a day, through all periods."""
    points = [point for point in track.points if point.film.series == series]
    telling = [point for point in points if tells_the_size(point.film, point.curve)]
    return one_value_a_day([Value(point.film, point.curve, point) for point in telling])


def _run(track: Track, period: int, series: Series, films: Sequence[FilmValue], periods: Periods) -> Run | None:
    alike = [film for film in films if film.series == series]
    own = [film for film in alike if periods.of(film.day) == period]
    picked_on = max((film.day for film in own if film.is_reference and not film.flagged), default=None)
    own = [film for film in own if picked_on is None or film.day >= picked_on]
    points = [point for point in map(track.on, own) if point]
    if not points:
        return None
    first = next((point for point in points if not point.curve.is_doubted), points[0])
    # Before a curve appears, the angle at its levels stands in. Later, a film without it is a gap.
    values = [_value_on(film, track, first.curve) for film in own if film.day < first.film.day or track.on(film)]
    run = Run(period, series, one_value_a_day([value for value in values if value]))
    if period == 0 or picked_on:
        return run
    started_on = periods.starts[period - 1].day
    earlier = [film for film in alike if film.day < started_on and periods.of(film.day) is not None]
    last = latest(film for film in earlier if tells_the_size(film, track.curve_on(film)))
    return replace(run, before_surgery=_value_on(last, track, first.curve)) if last else run


def runs_of(track: Track, films: Sequence[FilmValue], periods: Periods) -> list[Run]:
    """Oldest period first."""
    wanted = set()
    for point in track.points:
        period = periods.of(point.film.day)
        if point.film.is_compared and period is not None:
            wanted.add((period, point.film.series))
    runs = [_run(track, period, series, films, periods) for period, series in sorted(wanted)]
    return [run for run in runs if run]
