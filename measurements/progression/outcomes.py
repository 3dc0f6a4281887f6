"""What a brace, bending and surgery do to a curve."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from statistics import mean

from measurements.progression.evaluation import Evaluation
from measurements.progression.history import COMPARED_POSTURES, FilmValue, Series
from measurements.progression.operated import at_levels_of
from measurements.progression.series import Value, sizes_of
from measurements.progression.tracking import Track
from measurements.spine.levels import Side

END_VERTEBRAE = 3  # at each end of the spine, for its overall bend


class Effect(Enum):
    FIRST_IN_BRACE = "first_in_brace"
    LATEST_IN_BRACE = "latest_in_brace"
    FLEXIBILITY = "flexibility"
    SURGICAL_CORRECTION = "surgical_correction"
    CORRECTION_KEPT = "correction_kept"


@dataclass(frozen=True)
class Outcome:
    effect: Effect
    before: Value
    after: Value
    percent: int


def _reduction(effect: Effect, before: Value, after: Value) -> Outcome:
    return Outcome(effect, before, after, round(100 * (before.angle_deg - after.angle_deg) / before.angle_deg))


def _values(track: Track, evaluation: Evaluation, series: Series) -> list[Value]:
    """In all periods, oldest first."""
    runs = [run for run in evaluation.runs[track] if run.series == series]
    return [value for run in runs for value in run.measured if not value.may_be_cut_short]


def last_upright(track: Track, evaluation: Evaluation, film: FilmValue) -> Value | None:
    """The curve out of brace, on this film's day or before it in its period."""
    period = evaluation.periods.of(film.day)
    for posture in [film.posture] if film.is_compared else COMPARED_POSTURES:
        for value in reversed(_values(track, evaluation, Series(posture, in_brace=False))):
            if value.day <= film.day and evaluation.periods.of(value.day) == period and value.angle_deg > 0:
                return value
    return None


def _in_brace(track: Track, evaluation: Evaluation) -> list[Outcome]:
    pairs = []
    for film in evaluation.films:
        free = last_upright(track, evaluation, film) if film.in_brace and film.is_compared else None
        point = track.on(film)
        # A brace may straighten a curve until it is no longer found.
        curve = point.curve if point else free and at_levels_of(free.curve, film, film.flagged)
        if free and curve:
            pairs.append((free, Value(film, curve, point)))
    if not pairs:
        return []
    first, last = _reduction(Effect.FIRST_IN_BRACE, *pairs[0]), _reduction(Effect.LATEST_IN_BRACE, *pairs[-1])
    return [first] if first.after.day == last.after.day else [first, last]


def bending_direction(film: FilmValue, upright: FilmValue) -> Side | None:
    """Towards which of the patient's sides a film is bent: it adds a curve that is convex to the other."""
    levels = [level for level in film.tilts_deg if level in upright.tilts_deg]
    if len(levels) < 2 * END_VERTEBRAE:
        return None
    turned_deg = [mean(film.tilts_deg[level]) - mean(upright.tilts_deg[level]) for level in levels]
    return "left" if mean(turned_deg[:END_VERTEBRAE]) > mean(turned_deg[-END_VERTEBRAE:]) else "right"


def _with_levels(track: Track, value: Value) -> Value:
    """An imported value has none, but a film of the same day may."""
    for point in track.points:
        if not value.curve.upper and point.curve.upper and point.film.is_alike_on_the_day(value.film):
            return Value(point.film, point.curve, point)
    return value


def _bent_towards_its_convexity(track: Track, film: FilmValue, upright: Value) -> Value | None:
    direction = bending_direction(film, upright.film)
    if direction and direction != upright.curve.side:
        return None
    point = track.on(film)
    if point and point.curve.is_by_person:
        return Value(film, point.curve, point)
    if curve := at_levels_of(upright.curve, film, film.flagged):
        return Value(film, curve, point)
    # Imported values have no levels and no direction: a bend that enlarges the curve went the other way.
    if point and not point.curve.upper and point.curve.shown_deg <= upright.angle_deg:
        return Value(film, point.curve, point)
    return None


def flexibility(track: Track, evaluation: Evaluation) -> Outcome | None:
    """On the latest bending film towards the curve's convexity, between the upright film's end vertebrae."""
    found = []
    for film in evaluation.films:
        upright = last_upright(track, evaluation, film) if film.posture == "bending" else None
        if upright and (bent := _bent_towards_its_convexity(track, film, _with_levels(track, upright))):
            found.append(_reduction(Effect.FLEXIBILITY, upright, bent))
    latest = [outcome for outcome in found if outcome.after.day == found[-1].after.day]
    return max(latest, key=lambda outcome: outcome.percent, default=None)


def _across_surgery(before: Sequence[Value], after: Sequence[Value]) -> list[Outcome]:
    found = [_reduction(Effect.SURGICAL_CORRECTION, before[-1], after[0])]
    gained_deg = before[-1].angle_deg - after[0].angle_deg
    if len(after) > 1 and gained_deg > 0:
        kept_deg = min(gained_deg, before[-1].angle_deg - after[-1].angle_deg)
        found.append(Outcome(Effect.CORRECTION_KEPT, after[0], after[-1], round(100 * kept_deg / gained_deg)))
    return found


def surgical_correction(track: Track, evaluation: Evaluation) -> list[Outcome]:
    """Of an operated curve, across the last operation on it that started a period."""
    if not track.operated_on:
        return []
    day = track.operated_on[-1]
    for posture in COMPARED_POSTURES:
        # Not from its runs: a reference picked later does not move the first film after surgery.
        values = sizes_of(track, Series(posture, in_brace=False))
        before = [value for value in values if value.day < day and value.angle_deg > 0]
        after = [value for value in values if value.day > day]
        if before and after:
            return _across_surgery(before, after)
    return []


def outcomes(track: Track, evaluation: Evaluation) -> list[Outcome]:
    bent = flexibility(track, evaluation)
    return [*_in_brace(track, evaluation), *([bent] if bent else []), *surgical_correction(track, evaluation)]
