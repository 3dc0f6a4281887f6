"""A patient's rows, read into the pure evaluation and back."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date

from django.utils import timezone

from measurements.models import Alert, Measurement, Patient, PolicyVersion, Radiograph, TrackedCurve, Treatment
from measurements.progression.evaluation import Evaluation, evaluate
from measurements.progression.history import CurveValue, FilmValue, FollowUp, History, Seen
from measurements.progression.policy import Policy
from measurements.progression.series import period_of
from measurements.progression.tracking import Point, Track, angle_at_levels_deg
from measurements.progression.wording import current_tracks, headline
from measurements.spine.curves import corners_of
from measurements.spine.geometry import endplate_tilts_deg, whole_degrees
from measurements.spine.levels import patient_side

READERS_DIFFER_BY_DEG = 7  # the 95% limit in Morrissy 1990


@dataclass(frozen=True)
class TrendRow:
    """One curve on one film, with all that a chart or a table says of it."""

    track: Track
    point: Point
    film: Radiograph
    period: int | None
    is_compared: bool
    is_reference: bool
    change_deg: int | None  # from the reference
    earlier_levels: str  # the reference's end vertebrae, where they have moved since
    at_earlier_levels_deg: int | None

    @property
    def name(self) -> str:
        return self.track.name(self.point)


@dataclass(frozen=True)
class Trend:
    patient: Patient
    films: dict[str, Radiograph]  # by id, oldest first, voided ones too
    curves: dict[str, TrackedCurve]
    treatments: list[Treatment]
    alerts: list[Alert]
    policy_version: PolicyVersion
    evaluation: Evaluation
    today: date

    @property
    def live_alerts(self) -> list[Alert]:
        """The high ones first."""
        return sorted((alert for alert in self.alerts if not alert.ended_at), key=lambda alert: alert.priority)

    @property
    def policy(self) -> Policy:
        return self.policy_version.policy

    @property
    def headlines(self) -> list[str]:
        return [headline(track, self.evaluation) for track in current_tracks(self.evaluation)]

    @property
    def tracks(self) -> list[Track]:
        """The curves of the latest visit first, largest first."""
        current = current_tracks(self.evaluation)
        return current + [track for track in self.evaluation.tracks if track not in current]

    def rows(self, track: Track) -> list[TrendRow]:
        runs = {value.point: run for run in self.evaluation.runs[track] for value in run.values if value.point}
        rows = []
        for point in track.points:
            run = runs.get(point)
            reference = run.sound[0] if run and run.sound and run.sound[0].film.day <= point.film.day else None
            is_reference = bool(reference and reference.point is point)
            then = reference.point.curve if reference and reference.point else point.curve
            moved = (
                angle_at_levels_deg(point.film, then)
                if (then.upper, then.lower) != (point.curve.upper, point.curve.lower)
                else None
            )
            rows.append(
                TrendRow(
                    track,
                    point,
                    self.films[point.film.id],
                    period_of(point.film.day, self.evaluation.operations),
                    is_compared=run is not None,
                    is_reference=is_reference,
                    change_deg=point.curve.shown_deg - reference.angle_deg if reference and not is_reference else None,
                    earlier_levels="" if moved is None else f"{then.upper}–{then.lower}",
                    at_earlier_levels_deg=None if moved is None else whole_degrees(moved),
                )
            )
        return rows


def _film_value(film: Radiograph, measurement: Measurement, tracked: dict[str, TrackedCurve]) -> FilmValue:
    curves = [
        CurveValue(
            curve.id,
            curve.angle_deg,
            curve.region,
            curve.convexity and patient_side(curve.convexity, film.facing),
            curve.upper,
            curve.lower,
            same_as=str(tracked[curve.id].same_as_id or "") or None,
            is_new=tracked[curve.id].is_new,
        )
        for curve in film.curves
    ]
    spine = measurement.spine
    tilts = endplate_tilts_deg(corners_of(spine)) * (-1 if film.facing == Radiograph.Facing.BEHIND else 1)
    reviewed = measurement.reviewed_at is not None or measurement.kind == Measurement.Kind.IMPORTED
    value = FilmValue(
        str(film.pk),
        film.study.acquired_on,
        curves,
        film.counted_posture,
        bool(film.in_brace),
        side_confirmed=bool(film.facing),
        reviewed=reviewed,
        flagged=measurement.status == Measurement.Status.NEEDS_REVIEW,
        is_reference=film.is_reference,
        tilts_deg={vertebra.level: pair for vertebra, pair in zip(spine, tilts.tolist(), strict=True)},
    )
    # Whoever measured something else by hand has set the vertebrae aside.
    for curve in (curve for curve, stored in zip(curves, film.curves, strict=True) if stored.is_by_hand):
        between = angle_at_levels_deg(value, curve)
        if between is None or abs(between - curve.angle_deg) > READERS_DIFFER_BY_DEG:
            return replace(value, tilts_deg={})
    return value


def trend_of(patient: Patient) -> Trend:
    """Five queries, however long the history."""
    rows = Radiograph.objects.filter(study__patient=patient).select_related("study", "current__reviewed_by")
    films = {str(film.pk): film for film in rows.order_by("study__acquired_on", "created_at")}
    for film in films.values():
        film.study.patient = patient
    # Read after the films, so that a measurement committed in between has its curves here.
    tracked = defaultdict(
        TrackedCurve, {str(c.pk): c for c in TrackedCurve.objects.filter(radiograph__study__patient=patient)}
    )
    treatments = list(patient.treatments.filter(voided_at=None))
    alerts = list(patient.alerts.select_related("closed_by").order_by("-created_at"))
    history = History(
        [_film_value(film, film.current, tracked) for film in films.values() if film.current and film.curves],
        [treatment.started_on for treatment in treatments if treatment.kind == Treatment.Kind.OPERATION],
        [
            Seen(f["curve"], f["angle"], f["reason"], f["priority"], a.decision == Alert.Decision.MEASUREMENT_ERROR)
            for a in alerts
            if a.state == Alert.State.CLOSED
            for f in a.findings
        ],
        FollowUp(patient.follow_up_on, patient.follow_up_set_on)
        if patient.follow_up_on and patient.follow_up_set_on
        else None,
    )
    version, today = PolicyVersion.current(), timezone.localdate()
    return Trend(patient, films, tracked, treatments, alerts, version, evaluate(history, version.policy, today), today)
