"""A patient's rows, read into the rules for maturity, plans and recall."""

from collections.abc import Sequence
from datetime import date

from django.utils import timezone

from measurements.care.course import Brace, Course
from measurements.models import Decision, Radiograph, Treatment, View
from measurements.progression import counting
from measurements.progression.evaluation import Evaluation
from measurements.progression.history import FilmValue
from measurements.trends import Trend


def last_operation(treatments: Sequence[Treatment]) -> Treatment | None:
    """A lengthening is routine, and counts only where no other operation is known."""
    operations = [treatment for treatment in treatments if treatment.kind == Treatment.Kind.OPERATION]
    greater = [operation for operation in operations if operation.procedure != Treatment.Procedure.LENGTHENING]
    return max(greater or operations, key=lambda operation: operation.started_on, default=None)


def film_that_counts(evaluation: Evaluation) -> FilmValue | None:
    """The latest upright one, where there is any."""
    upright = [film for film in evaluation.films if film.is_compared]
    return counting.latest(upright or evaluation.films)


def _major_deg(evaluation: Evaluation) -> int | None:
    """A brace, a bend or a chest film hides a curve's size, so the last upright spine out of brace counts too."""
    latest = film_that_counts(evaluation)
    if latest is None:
        return None
    period = evaluation.periods.of(latest.day)
    upright = [film for film in evaluation.films if film.is_compared and evaluation.periods.of(film.day) == period]
    free = counting.latest(film for film in counting.of_the_spine(upright) if not film.in_brace) or latest
    return max(latest.major.shown_deg, free.major.shown_deg)


def _decided_on(decisions: Sequence[Decision], film: Radiograph | None) -> date | None:
    """A decision says nothing of a film that got its first angle after it, even on the same day."""
    if decisions and film and film.original:
        measured_at = min(version.created_at for version in film.measurements.defer("vertebrae") if version.curves)
        decisions = [decision for decision in decisions if decision.created_at >= measured_at]
    return max((decision.decided_on for decision in decisions), default=None)


def _is_of_a_visit(film: Radiograph) -> bool:
    """A chest film from another department does not show that her spine was seen."""
    return not (film.is_voided or film.view == View.OTHER or film.is_doubted_as_a_spine)


def course_of(trend: Trend) -> Course:
    patient, growth = trend.patient, [entry.record for entry in trend.patient.growth.all()]
    seen_on = [film.study.acquired_on for film in trend.films.values() if _is_of_a_visit(film)]
    seen_on += [treatment.started_on for treatment in trend.treatments]
    seen_on += [record.day for record in growth]
    decisions = list(patient.decisions.all())
    seen_on += [decision.decided_on for decision in decisions]
    operation = last_operation(trend.treatments)
    latest = film_that_counts(trend.evaluation)
    return Course(
        patient.birth_date,
        patient.sex,
        last_seen_on=max(seen_on, default=timezone.localdate(patient.created_at)),
        growth=growth,
        braces=[Brace(t.started_on, t.ended_on) for t in trend.treatments if t.kind == Treatment.Kind.BRACE],
        operated_on=operation.started_on if operation else None,
        major_deg=_major_deg(trend.evaluation),
        film_on=latest.day if latest else None,
        decided_on=_decided_on(decisions, trend.films[latest.id] if latest else None),
        next_visit_on=patient.follow_up_on,
        is_discharged=patient.discharged_on is not None,
    )
