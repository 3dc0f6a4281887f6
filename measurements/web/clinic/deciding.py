"""What the visit and an alert's page share: the next visit that is offered, and saving from a stale page."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any

from dateutil.relativedelta import relativedelta
from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join

from cobbtrack.accounts.access import SignedInRequest
from measurements.care.course import Course
from measurements.care.recall import UsualVisit, usual_next_visit
from measurements.models import Decision, Patient, Radiograph
from measurements.progression.evaluation import EARLY_VISIT
from measurements.progression.wording import day_text
from measurements.services.care import visits
from measurements.services.writing import Refusal
from measurements.trends import Trend
from measurements.web.clinic.forms import DecisionForm
from measurements.web.clinic.presence import name_in_notice
from measurements.web.shortcuts import show_refusal

LISTS = ("clinic_list", "needs_a_plan", "no_next_visit")
INTERVALS = {
    "6 wk": relativedelta(weeks=6),
    "4 mo": relativedelta(months=4),
    "6 mo": relativedelta(months=6),
    "12 mo": relativedelta(months=12),
    "24 mo": relativedelta(months=24),
}


@dataclass(frozen=True)
class Offer:
    """The dates to choose a next visit from."""

    usual: UsualVisit
    planned_on: date | None  # a date that is already set, and still ahead
    intervals: dict[str, date]

    @property
    def is_usual_past(self) -> bool:
        return self.usual.due_on < timezone.localdate()

    @property
    def soonest_on(self) -> date:
        return min(self.usual.due_on, self.planned_on or date.max)


def _planned_on(patient: Patient, course: Course) -> date | None:
    """A date is spent once a film has come for it, even a little early."""
    due_on, set_on = patient.follow_up_on, patient.follow_up_set_on or date.min
    if due_on is None or due_on <= timezone.localdate():
        return None
    is_spent = course.film_on is not None and course.film_on > set_on and course.film_on >= due_on - EARLY_VISIT
    return None if is_spent else due_on


def offer_for(patient: Patient, course: Course, seen_on: date) -> Offer:
    """The usual interval runs from the day she was seen: a date set at a desk must not put off a child who is late."""
    today = timezone.localdate()
    intervals = {label: today + interval for label, interval in INTERVALS.items()}
    return Offer(usual_next_visit(course, seen_on), _planned_on(patient, course), intervals)


def decision_initial(trend: Trend, seen: visits.Seen) -> dict[str, Any]:
    """With the note that was left on acknowledging."""
    return {**asdict(seen), "note": next((alert.note for alert in trend.live_alerts if alert.note), "")}


def list_behind(request: SignedInRequest) -> str | None:
    """The name of the list that the page was opened from."""
    origin = request.GET.get("from")
    return origin if origin in LISTS else None


def submitted(
    request: SignedInRequest, patient: Patient, save: Callable[[], HttpResponse], form: DecisionForm, *others: BaseForm
) -> HttpResponse | None:
    """What `save` answers, or None where the page must be shown, with all that was typed."""
    if not form.is_bound:
        return None
    has_errors = any(each.errors for each in (form, *others))
    try:
        if not has_errors and "show_changes" not in request.POST:
            return save()
        visits.check_seen(patient, form.seen)
    except visits.Stale as stale:
        form.show_again(stale)
    except Refusal as refusal:
        show_refusal(form, refusal)
    return None


def _saved_notice(decision: Decision) -> str:
    patient = decision.patient
    plan = f"next visit {day_text(decision.next_visit_on)}" if decision.next_visit_on else "no next visit"
    links = [(reverse("family_sheet", args=[patient.pk]), "Sheet for the family")]
    if decision.kind == Decision.Kind.BRACE:
        links.append((reverse("brace", args=[patient.pk]), "Record a new brace"))
    return format_html(
        "Saved for {}: {}, {}. {}",
        name_in_notice(patient),
        decision.get_kind_display().lower(),
        plan,
        format_html_join(" · ", '<a href="{}">{}</a>', links),
    )


def after_deciding(request: SignedInRequest, decision: Decision, film: Radiograph | None) -> HttpResponse:
    messages.success(request, _saved_notice(decision))
    if raised := decision.patient.alerts.live().first():
        messages.warning(request, "This alert came after your decision, so it is still open.")
        return redirect(raised)
    if decision.kind == Decision.Kind.MEASUREMENT_ERROR and film:
        messages.info(request, "This value stays in the trend until you correct it or void the film.")
        return redirect(film)
    return redirect(list_behind(request) or "worklist")
