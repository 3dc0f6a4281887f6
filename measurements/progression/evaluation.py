"""The one evaluation of a patient."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

from measurements.progression.alerts import CurveAlert, ParameterAlert
from measurements.progression.alignment_rules import alignment_alerts
from measurements.progression.closing import still_open
from measurements.progression.counting import in_order, precedence_of
from measurements.progression.history import FilmValue, History
from measurements.progression.operated import follow_operated_curves
from measurements.progression.periods import Periods, periods_of
from measurements.progression.policy import Policy
from measurements.progression.replay import Replay
from measurements.progression.rules import compared_with
from measurements.progression.series import Run, Value, runs_of
from measurements.progression.sides import CLEAR_CURVE_DEG, settle_sides
from measurements.progression.tracking import Track, TrackPoint, track_curves

EARLY_VISIT = timedelta(days=30)  # a film this long before a follow-up date keeps the appointment


@dataclass(frozen=True)
class Evaluation:
    films: Sequence[FilmValue]  # frontal, in order, with their sides settled
    laterals: Sequence[FilmValue]
    periods: Periods
    runs: Mapping[Track, Sequence[Run]]
    alerts: Sequence[CurveAlert]
    parameter_alerts: Sequence[ParameterAlert]
    mirrored_film_ids: set[str]
    unlinked: Sequence[TrackPoint]  # large curves with no earlier value, which no rule could judge
    overdue_since: date | None

    @property
    def tracks(self) -> list[Track]:
        return list(self.runs)

    def run_with(self, track: Track, point: TrackPoint) -> Run | None:
        return next((run for run in self.runs[track] if any(value.point is point for value in run.values)), None)

    def value_before(self, track: Track, point: TrackPoint) -> Value | None:
        """The like value to quote a change from: the last of those that the rules compare it with."""
        run = self.run_with(track, point)
        earlier = compared_with(Value(point.film, point.curve, point), run) if run else []
        return earlier[-1] if earlier else None

    def latest_point(self, track: Track) -> TrackPoint:
        """The value to quote: the one that counts on its last day."""
        counted = [value.point for run in self.runs[track] for value in run.values if value.point] or track.points
        last_day = max(point.film.day for point in counted)
        on_last_day = [point for point in counted if point.film.day == last_day]
        return max(on_last_day, key=lambda point: precedence_of(point.film, point.curve))

    @cached_property
    def current_tracks(self) -> list[Track]:
        """The curves of the latest visit, largest first. An operated curve comes before a bend of under 10°."""
        points = {track: self.latest_point(track) for track in self.tracks}
        upright = {track: point for track, point in points.items() if point.film.is_compared} or points
        last_day = max((point.film.day for point in upright.values()), default=None)
        current = [track for track, point in upright.items() if point.film.day == last_day]
        current.sort(key=lambda track: points[track].present_extent.angle_deg, reverse=True)
        slight = [
            track for track in current if points[track].curve.shown_deg < CLEAR_CURVE_DEG and not track.operated_on
        ]
        return [track for track in current if track not in slight] + slight


def _overdue_since(history: History, today: date) -> date | None:
    plan = history.follow_up
    if plan is None or plan.due_on >= today:
        return None
    for film in history.films:
        is_in_time = film.day >= plan.due_on or (film.day > plan.set_on and film.day >= plan.due_on - EARLY_VISIT)
        if film.is_compared and is_in_time:
            return None
    return plan.due_on


def _unlinked(runs: Sequence[Run], policy: Policy) -> list[TrackPoint]:
    """Curves that start well above every curve of the like visit before."""
    unlinked = []
    for run in runs:
        start = run.sound[0].point if run.sound else None
        if start is None or run.values[0].point is not start:
            continue
        if start.curve.is_new or start.curve.same_as or start.film.is_reference:
            continue
        alike = [value for other in runs if other.series == run.series for value in other.sound]
        day_before = max((value.day for value in alike if value.day < start.film.day), default=None)
        angles_deg = [value.angle_deg for value in alike if value.day == day_before]
        if angles_deg and start.curve.shown_deg - max(angles_deg) >= policy.progression_deg:
            unlinked.append(start)
    return unlinked


def evaluate(history: History, policy: Policy, today: date) -> Evaluation:
    """Replay the whole history. The alerts are those that are open now, at most one for each subject."""
    films, mirrored_ids = settle_sides(history.films)
    done = [operation for operation in history.operations if operation.day <= today]
    history = replace(history, films=films, laterals=in_order(history.laterals), operations=done)
    periods, tracks = periods_of(done, films, policy), track_curves(films)
    follow_operated_curves(tracks, films, periods)
    runs = {track: runs_of(track, films, periods) for track in tracks}

    replay, alerts = Replay(runs, periods, history.birth_date, policy), []
    for track in tracks:
        if findings := still_open(track, replay.findings(track), history.closed, policy):
            alerts.append(CurveAlert(track, runs[track], findings))
    current_runs = [run for track in tracks for run in runs[track] if run.period == periods.current]
    return Evaluation(
        films=films,
        laterals=history.laterals,
        periods=periods,
        runs=runs,
        alerts=alerts,
        parameter_alerts=alignment_alerts(history, tracks, periods, policy),
        mirrored_film_ids=mirrored_ids,
        unlinked=_unlinked(current_runs, policy),
        overdue_since=_overdue_since(history, today),
    )
