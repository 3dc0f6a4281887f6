"""The clinic list for a day or a week, "Needs a plan" and "No next visit"."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any
from uuid import UUID

from django.db.models import F, Q
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest
from measurements.models import Arrival, Decision, Patient, Radiograph, View, WorkItem
from measurements.web.clinic.forms import ClinicDayForm
from measurements.web.clinic.rows import lists_pulse, page_of_patients
from measurements.web.clinic.surgeons import SurgeonFilter

FILM_AHEAD_OF_VISIT = timedelta(days=7)
NEEDS_A_PLAN = Q(listing__plan_need__gt="")


def no_next_visit_ahead() -> Q:
    return Q(discharged_on=None) & (Q(follow_up_on=None) | Q(follow_up_on__lt=timezone.localdate()))


def counts(whose: SurgeonFilter) -> dict[str, int]:
    patients = whose.patients()
    return {
        "today": patients.filter(follow_up_on=timezone.localdate()).count(),
        "needs_a_plan": patients.filter(NEEDS_A_PLAN).count(),
        "no_next_visit": patients.filter(no_next_visit_ahead()).count(),
    }


def _context(request: SignedInRequest) -> dict[str, Any]:
    whose = SurgeonFilter(request)
    return {"pulse": lists_pulse(request), "whose": whose, "list_counts": counts(whose)}


def needs_a_plan(request: SignedInRequest) -> HttpResponse:
    context = _context(request)
    patients = context["whose"].patients().filter(NEEDS_A_PLAN).order_by("-listing__recall_risk_deg", "pk")
    page = page_of_patients(request, patients, "the list of those who need a plan")
    return render(request, "clinic/needs_a_plan.html", {**context, "page": page})


def no_next_visit(request: SignedInRequest) -> HttpResponse:
    context = _context(request)
    riskiest = F("listing__recall_risk_deg").desc(nulls_last=True)
    patients = context["whose"].patients().filter(no_next_visit_ahead())
    in_order = patients.order_by(riskiest, "listing__last_seen_on", "pk")
    page = page_of_patients(request, in_order, "the list of those with no next visit")
    return render(request, "clinic/no_next_visit.html", {**context, "page": page})


@dataclass(frozen=True)
class Appointment:
    patient: Patient
    alert: str  # the label of her most urgent one
    film_on: date | None  # the film for this visit, once it is in
    has_waiting_film: bool
    decision: Decision | None


def _appointments(whose: SurgeonFilter, first: date, last: date) -> dict[date, list[Appointment]]:
    """Those who are due, and those decided on that day: a visit that is saved moves the patient's date."""
    decisions = Decision.objects.filter(decided_on__range=(first, last))
    decided = {(decision.patient_id, decision.decided_on): decision for decision in decisions}
    chosen = whose.patients().filter(Q(follow_up_on__range=(first, last)) | Q(pk__in=decisions.values("patient")))
    films = Radiograph.objects.filter(study__patient__in=chosen, view=View.FRONTAL, voided_at=None)
    film_days: dict[UUID, list[date]] = defaultdict(list)
    recent = films.filter(study__acquired_on__range=(first - FILM_AHEAD_OF_VISIT, last))
    for patient_id, day in recent.values_list("study__patient", "study__acquired_on"):
        film_days[patient_id].append(day)
    waiting = set(Arrival.objects.values_list("patient", flat=True))
    alerted = WorkItem.objects.filter(patient__in=chosen, place=0, kind__in=(WorkItem.Kind.HIGH, WorkItem.Kind.WATCH))
    alerts = {patient_id: WorkItem.Kind(kind).label for patient_id, kind in alerted.values_list("patient", "kind")}

    by_day: dict[date, list[Appointment]] = {first + timedelta(days): [] for days in range((last - first).days + 1)}
    for patient in chosen.select_related("listing").defer("listing__spark").order_by("search_text"):
        for day, appointments in by_day.items():
            decision = decided.get((patient.pk, day))
            if decision or patient.follow_up_on == day:
                film_on = max(
                    (on for on in film_days[patient.pk] if day - FILM_AHEAD_OF_VISIT <= on <= day), default=None
                )
                appointments.append(
                    Appointment(patient, alerts.get(patient.pk, ""), film_on, patient.pk in waiting, decision)
                )
    return {day: appointments for day, appointments in by_day.items() if appointments}


def clinic_list(request: SignedInRequest) -> HttpResponse:
    context, form = _context(request), ClinicDayForm(request.GET)
    form.is_valid()  # a date that cannot be read is shown as an error, beside today's list
    day = form.cleaned_data.get("day") or timezone.localdate()
    is_week = form.cleaned_data.get("span") == "week"
    length = timedelta(days=7 if is_week else 1)
    first = day - timedelta(days=day.weekday()) if is_week else day
    last = first + length - timedelta(days=1)
    days = _appointments(context["whose"], first, last)
    audit.viewed(request.user, "the clinic list", *(each.patient.pk for listed in days.values() for each in listed))
    context |= {
        "errors": form.errors.get("day"),
        "days": days,
        "day": day,
        "first": first,
        "last": last,
        "is_week": is_week,
        "before": day - length,
        "after": day + length,
    }
    return render(request, "clinic/clinic_list.html", context)
