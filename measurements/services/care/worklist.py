"""Writing a patient's rows for the worklist and the other lists."""

from collections.abc import Sequence

from django.db.models import Q
from django.utils import timezone

from cobbtrack.accounts import audit
from measurements.care import recall, risk
from measurements.care.course import Course
from measurements.care.plans import plan_needed
from measurements.courses import course_of, last_operation
from measurements.models import Alert, Decision, Listing, Radiograph, WorkItem
from measurements.services.care import figures, matters
from measurements.services.intake import questions
from measurements.trends import Trend

ALERT_KINDS = (WorkItem.Kind.HIGH, WorkItem.Kind.WATCH, WorkItem.Kind.OVERDUE)


def come_due() -> Q:
    """The patients whose rows time alone may have changed."""
    return Q(listing__stale_on__lte=timezone.localdate())


def _is_new_since_discharge(film: Radiograph, trend: Trend) -> bool:
    """An old film that arrives late is not new. One of the same day is, if it came after the decision."""
    discharged_on = trend.patient.discharged_on
    if discharged_on is None or film.is_voided or film.study.acquired_on < discharged_on:
        return False
    if film.study.acquired_on > discharged_on:
        return True
    discharge = trend.patient.decisions.filter(kind=Decision.Kind.DISCHARGE, decided_on=discharged_on).last()
    return discharge is not None and film.created_at > discharge.created_at


def _end_discharge_on_a_new_film(trend: Trend) -> None:
    patient = trend.patient
    if any(_is_new_since_discharge(film, trend) for film in trend.films.values()):
        changes = audit.differences(patient, discharged_on=None)
        patient.amend(discharged_on=None)
        audit.changed(audit.SYSTEM, "ended the discharge, as a new film came", patient.pk, changes=changes)


def _treatment(trend: Trend) -> tuple[Listing.Care, str]:
    operation = last_operation(trend.treatments)
    braces = [treatment for treatment in trend.treatments if treatment.is_brace_on(trend.today)]
    if operation:
        and_brace = "; in a brace" if braces else ""
        return Listing.Care.OPERATED, f"{operation}, {operation.started_on:%b %Y}{and_brace}"
    if braces:
        hours = braces[-1].prescribed_hours
        return Listing.Care.BRACED, f"{braces[-1]}, {hours} h a day" if hours else str(braces[-1])
    return Listing.Care.OBSERVED, Listing.Care.OBSERVED.label


def _is_past(trend: Trend, course: Course, items: Sequence[WorkItem]) -> bool:
    """What an import raised on someone whom the clinic no longer sees must not bury today's work."""
    is_only_imported = not any(film.original for film in trend.films.values())
    is_of_old_values = all(item.kind in (*ALERT_KINDS, WorkItem.Kind.CONFIRM) for item in items)
    if not (is_only_imported and is_of_old_values and recall.is_dormant(course, trend.today)):
        return False
    return questions.about_patient(trend.patient) is None  # whether two records are one person is never old


def _listing(trend: Trend, course: Course, alerts: Sequence[Alert], items: Sequence[WorkItem]) -> Listing:
    today, maturity = trend.today, course.maturity(trend.today)
    listing = Listing(
        patient=trend.patient,
        written_at=timezone.now(),
        stale_on=recall.next_change_on(course, today),
        is_growing=maturity.is_growing,
        maturity=maturity.summary,
        plan_need=plan_needed(course, today) or "",
        last_seen_on=course.last_seen_on,
        **figures.of_major_curve(trend.evaluation),
    )
    listing.care, listing.treatment = _treatment(trend)
    listing.recall_risk_deg = risk.recall_risk_deg(course, today, matters.rise_deg_per_year(listing))
    if items:
        listing.work_rank = matters.rank(items[0])
        listing.urgency_deg = matters.urgency_deg(alerts, trend, course)
        listing.is_past = _is_past(trend, course, items)
    return listing


def refresh(trend: Trend, alerts: Sequence[Alert]) -> None:
    """Call inside `writing()`, with the patient's live alerts."""
    patient = trend.patient
    WorkItem.objects.filter(patient=patient).delete()
    Listing.objects.filter(patient=patient).delete()
    if patient.merged_into_id:
        return
    _end_discharge_on_a_new_film(trend)
    course = course_of(trend)
    items = WorkItem.objects.bulk_create(matters.matters_of(trend, alerts, course))
    _listing(trend, course, alerts, items).save(force_insert=True)
