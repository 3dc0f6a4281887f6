"""The alert rules, applied to one curve's comparable values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from measurements.progression.history import Seen
from measurements.progression.policy import Policy
from measurements.progression.series import Run, Value
from measurements.progression.tracking import CLEAR_CURVE_DEG, LEAST_OVERLAP, Point, Track, level_overlap

Priority = Literal["watch", "high"]
REASONS = ("boundary", "progression", "post_op_rapid", "reversal", "overdue")
DAYS_PER_YEAR = 365.25


@dataclass(frozen=True)
class Finding:
    reason: str
    priority: Priority
    point: Point
    earlier: Value
    confirming: Value | None = None  # the film before, where two films running make it urgent

    @property
    def angle_deg(self) -> int:
        return self.point.curve.shown_deg

    @property
    def change_deg(self) -> int:
        return self.angle_deg - self.earlier.angle_deg

    @property
    def deg_per_year(self) -> float:
        return self.change_deg * DAYS_PER_YEAR / (self.point.film.day - self.earlier.film.day).days


def _growth(point: Point, before: Sequence[Value], after_surgery: bool, policy: Policy) -> Iterator[Finding]:
    angle, reference, previous = point.curve.shown_deg, before[0], before[-1]
    over_reference = angle - reference.angle_deg >= policy.progression_deg
    if policy.band(angle) > policy.band(previous.angle_deg):
        yield (
            Finding("boundary", "high", point, reference)
            if over_reference
            else Finding("boundary", "watch", point, previous)
        )

    lower, lowest = (min(values, key=lambda value: value.angle_deg) for values in ((reference, previous), before))
    if angle - lower.angle_deg >= policy.definite_progression_deg:
        yield Finding("progression", "high", point, lower)
    elif over_reference and previous.angle_deg - reference.angle_deg >= policy.progression_deg:
        yield Finding("progression", "high", point, reference, previous)
    elif angle - lower.angle_deg >= policy.progression_deg:
        yield Finding("progression", "watch", point, lower)
    elif angle - lowest.angle_deg >= policy.definite_progression_deg:
        yield Finding("progression", "watch", point, lowest)

    for earlier in (reference, previous) if after_surgery else ():
        rapid = Finding("post_op_rapid", "high", point, earlier)
        # 10° between two anniversaries is 10° a year, also across a leap day.
        if rapid.change_deg >= policy.progression_deg and round(rapid.deg_per_year, 1) >= policy.post_op_deg_per_year:
            yield rapid
            return


def _reversal(track: Track, point: Point, others: Sequence[tuple[Track, Run]], policy: Policy) -> Finding | None:
    """`others` are the other curves' runs in the same period and series."""
    if point.curve.shown_deg < policy.reversal_deg or not (point.film.side_confirmed and point.curve.side):
        return None
    earlier = [
        value
        for other, run in others
        if not other.was_there(point.film)
        and any(p.curve.shown_deg >= CLEAR_CURVE_DEG and p.film.is_compared for p in other.points)
        for value in run.sound
        if value.point
        and value.film.day < point.film.day
        and value.film.side_confirmed
        and not track.was_there(value.film)
        if value.point.curve.side not in (None, point.curve.side)
        and level_overlap(value.point.curve, point.curve) >= LEAST_OVERLAP
    ]
    return Finding("reversal", "high", point, max(earlier, key=lambda value: value.film.day)) if earlier else None


def replay(track: Track, runs: Sequence[Run], others: Sequence[tuple[Track, Run]], policy: Policy) -> list[Finding]:
    """Every finding of one curve in one period, oldest first."""
    findings: list[Finding] = []
    for run in runs:
        alongside = [(other, its) for other, its in others if (its.period, its.series) == (run.period, run.series)]
        has_reversed = False
        for point in (value.point for value in run.values if value.point):
            before = [value for value in run.sound if value.film.day < point.film.day]
            found = list(_growth(point, before, run.period > 0, policy)) if before else []
            if not has_reversed and (reversal := _reversal(track, point, alongside, policy)):
                found, has_reversed = [reversal], not point.film.flagged
            findings += [replace(finding, priority="watch") if point.film.flagged else finding for finding in found]
    reported: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: finding.point.film.day):
        if not any(_repeats(finding, earlier, policy) for earlier in reported):
            reported.append(finding)
    return reported


def _repeats(finding: Finding, earlier: Finding, policy: Policy) -> bool:
    """A boundary is reported once, unless crossing it again is the first to be urgent."""
    return (
        finding.reason == earlier.reason == "boundary"
        and policy.band(finding.angle_deg) == policy.band(earlier.angle_deg)
        and not earlier.point.film.flagged
        and (earlier.priority == "high" or finding.priority == "watch")
    )


@dataclass(frozen=True)
class _Cover:
    """A finding that a person has closed, as far as it still stands."""

    finding: Finding
    angle_deg: int
    was_high: bool
    is_doubted: bool

    def reaches(self, other: Finding) -> bool:
        own, film = self.finding.point.film, other.point.film
        if own.series != film.series or (other.reason == "reversal" and self.finding.reason != "reversal"):
            return False
        # A value that nobody believes must not hide real growth on later films.
        return not self.is_doubted or own.day == film.day or (own.flagged and film.flagged)


def not_yet_seen(track: Track, findings: Sequence[Finding], closed: Sequence[Seen], policy: Policy) -> list[Finding]:
    """Leave out what a closed alert covers: all but a further rise, a higher band or the first `high`."""
    points = {point.curve.id: point for point in track.points}
    covers = [
        _Cover(
            finding,
            min(seen.angle_deg, finding.angle_deg),
            seen.priority == finding.priority == "high",
            seen.is_disowned or finding.point.film.flagged,
        )
        for seen in closed
        if (point := points.get(seen.curve_id))
        for finding in findings
        if (finding.point.film.day, finding.point.film.series) == (point.film.day, point.film.series)
        if (finding.reason == "reversal") == (seen.reason == "reversal")
    ]

    def is_new(finding: Finding) -> bool:
        alike = [cover for cover in covers if cover.reaches(finding)]
        if not alike:
            return True
        highest = max(cover.angle_deg for cover in alike)
        return (
            finding.angle_deg - highest >= policy.progression_deg
            or policy.band(finding.angle_deg) > policy.band(highest)
            or (finding.priority == "high" and not any(cover.was_high for cover in alike))
        )

    films = {finding.point.film.id for finding in findings if is_new(finding)}
    return [finding for finding in findings if finding.point.film.id in films]
