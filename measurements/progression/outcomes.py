"""What a brace, bending and surgery do to a curve."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from measurements.progression.evaluation import Evaluation
from measurements.progression.history import STANDING
from measurements.progression.series import period_of
from measurements.progression.tracking import Point, Track


@dataclass(frozen=True)
class Outcome:
    kind: Literal["in_brace_correction", "bending_flexibility", "surgical_correction", "correction_kept"]
    before: Point
    after: Point
    percent: int


def _reduction(before: Point, after: Point) -> int:
    return round(100 * (before.curve.shown_deg - after.curve.shown_deg) / before.curve.shown_deg)


def outcomes(track: Track, evaluation: Evaluation) -> Iterator[Outcome]:
    """The latest of each kind for which the films exist. Flagged values are left out."""
    unbraced: dict[tuple[int, str], list[Point]] = {
        (run.period, run.series[0]): [value.point for value in run.sound if value.point and value.angle_deg]
        for run in evaluation.runs[track]
        if not run.series[1]
    }
    sound = [point for point in track.points if not point.film.flagged]

    def upright_before(point: Point) -> Point | None:
        period = period_of(point.film.day, evaluation.operations)
        postures = [point.film.posture] if point.film.is_compared else ["standing", "sitting"]
        earlier = (p for posture in postures if period is not None for p in unbraced.get((period, posture), []))
        return max((p for p in earlier if p.film.day <= point.film.day), key=lambda p: p.film.day, default=None)

    braced = [point for point in sound if point.film.in_brace and point.film.is_compared]
    if braced and (free := upright_before(braced[-1])):
        yield Outcome("in_brace_correction", free, braced[-1], _reduction(free, braced[-1]))
    if bent := [point for point in sound if point.film.posture == "bending"]:
        # Of a day's left and right bends, the one that straightens this curve counts.
        best = max(bent, key=lambda point: (point.film.day, -point.curve.angle_deg))
        if (upright := upright_before(best)) and _reduction(upright, best) >= 0:
            yield Outcome("bending_flexibility", upright, best, _reduction(upright, best))
    for posture in (STANDING[0], "sitting"):
        before, after = unbraced.get((evaluation.period - 1, posture)), unbraced.get((evaluation.period, posture))
        if before and after:
            yield Outcome("surgical_correction", before[-1], after[0], _reduction(before[-1], after[0]))
            gained = before[-1].curve.shown_deg - after[0].curve.shown_deg
            if len(after) > 1 and gained > 0:
                kept = before[-1].curve.shown_deg - after[-1].curve.shown_deg
                yield Outcome("correction_kept", after[0], after[-1], round(100 * kept / gained))
            return
