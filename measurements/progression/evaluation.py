"""The one evaluation of a patient."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from measurements.progression.history import FilmValue, History
from measurements.progression.policy import Policy
from measurements.progression.rules import REASONS, Finding, Priority, not_yet_seen, replay
from measurements.progression.series import Run, runs_of
from measurements.progression.tracking import Point, Track, settle_sides, track_curves

EARLY_VISIT = timedelta(days=30)  # a film this long before a follow-up date keeps the appointment


@dataclass(frozen=True)
class CurveAlert:
    track: Track
    findings: Sequence[Finding]

    @property
    def priority(self) -> Priority:
        return self.lead.priority

    @property
    def reasons(self) -> list[str]:
        return [reason for reason in REASONS if any(finding.reason == reason for finding in self.findings)]

    @property
    def lead(self) -> Finding:
        """The newest of the most urgent findings."""
        return max(
            self.findings,
            key=lambda f: (f.priority == "high", f.point.film.day, f.reason == "post_op_rapid", f.change_deg),
        )


@dataclass(frozen=True)
class Evaluation:
    films: Sequence[FilmValue]
    operations: Sequence[date]
    runs: Mapping[Track, Sequence[Run]]
    alerts: Sequence[CurveAlert]
    mirrored_film_ids: set[str]
    unlinked: Sequence[Point]  # large curves with no earlier value, which no rule could judge
    overdue_since: date | None

    @property
    def period(self) -> int:
        return len(self.operations)

    @property
    def tracks(self) -> list[Track]:
        return list(self.runs)


def _overdue_since(history: History, today: date) -> date | None:
    plan = history.follow_up
    if plan is None or plan.due_on >= today:
        return None
    days = (film.day for film in history.films if film.is_compared)
    kept = any(day >= plan.due_on or (day > plan.set_on and day >= plan.due_on - EARLY_VISIT) for day in days)
    return None if kept else plan.due_on


def _is_unlinked(start: Point, alike: Sequence[Run], policy: Policy) -> bool:
    """Whether a curve starts well above every curve of the visit before. `alike` are its series' runs."""
    if start.curve.is_new or start.curve.same_as or start.film.is_reference:
        return False
    before = [
        (value.film.day, value.angle_deg) for run in alike for value in run.sound if value.film.day < start.film.day
    ]
    return bool(before) and start.curve.shown_deg - max(before)[1] >= policy.progression_deg


def evaluate(history: History, policy: Policy, today: date) -> Evaluation:
    """Replay the whole history. The alerts are those that are open now, at most one for each curve."""
    operations = sorted({day for day in history.operations if day <= today})
    films, mirrored = settle_sides(history.films)
    runs = {track: runs_of(track, films, operations) for track in track_curves(films)}
    current = [(track, run) for track, its in runs.items() for run in its if run.period == len(operations)]
    alerts = []
    for track in runs:
        own, others = [run for t, run in current if t is track], [(t, run) for t, run in current if t is not track]
        if findings := not_yet_seen(track, replay(track, own, others, policy), history.closed, policy):
            alerts.append(CurveAlert(track, findings))
    unlinked = [
        start
        for _, run in current
        if run.sound and (start := run.sound[0].point)
        if _is_unlinked(start, [its for _, its in current if its.series == run.series], policy)
    ]
    return Evaluation(films, operations, runs, alerts, mirrored, unlinked, _overdue_since(history, today))
