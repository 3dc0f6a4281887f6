"""The lists "Needs a plan" and "No next visit"."""

from typing import Any

from django.db.models import F, Q
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from cobbtrack.accounts.access import SignedInRequest
from measurements.web.clinic.rows import lists_pulse, page_of_patients
from measurements.web.clinic.surgeons import SurgeonFilter

NEEDS_A_PLAN = Q(plan_need__gt="")


def no_next_visit_ahead() -> Q:
    return Q(discharged_on=None) & (Q(follow_up_on=None) | Q(follow_up_on__lt=timezone.localdate()))


def counts(whose: SurgeonFilter) -> dict[str, int]:
    patients = whose.patients()
    return {
        "today": patients.filter(follow_up_on=timezone.localdate()).count(),
        "needs_a_plan": whose.listings().filter(NEEDS_A_PLAN).count(),
        "no_next_visit": patients.filter(no_next_visit_ahead()).count(),
    }


def list_context(request: SignedInRequest) -> dict[str, Any]:
    whose = SurgeonFilter(request)
    return {"pulse": lists_pulse(), "whose": whose, "list_counts": counts(whose)}


def needs_a_plan(request: SignedInRequest) -> HttpResponse:
    context = list_context(request)
    patients = context["whose"].listings().filter(NEEDS_A_PLAN).order_by("-recall_risk_deg", "pk")
    page = page_of_patients(request, patients, "the list of those who need a plan")
    return render(request, "clinic/needs_a_plan.html", {**context, "page": page})


def no_next_visit(request: SignedInRequest) -> HttpResponse:
    context = list_context(request)
    riskiest = F("listing__recall_risk_deg").desc(nulls_last=True)
    patients = context["whose"].patients().filter(no_next_visit_ahead())
    in_order = patients.order_by(riskiest, "listing__last_seen_on", "pk")
    page = page_of_patients(request, in_order, "the list of those with no next visit")
    return render(request, "clinic/no_next_visit.html", {**context, "page": page})
