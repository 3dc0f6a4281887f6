"""A patient's operations, braces, growth and follow-up."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone

from cobbtrack.accounts.access import SignedInRequest, surgeons_only
from measurements.models import Treatment
from measurements.services.care import plans, treatments
from measurements.services.care.growth import record_growth
from measurements.web.clinic.forms import BraceForm, FollowUpForm, GrowthForm, OperationForm
from measurements.web.shortcuts import form_page, patient_or_404, posted

FORMS = {"operation": OperationForm, "brace": BraceForm}


def _treatment_page(
    request: SignedInRequest, patient_id: UUID, treatment_id: UUID | None, kind: str, **context: Any
) -> HttpResponse:
    patient = patient_or_404(patient_id)
    if treatment_id is None:
        treatment = Treatment(patient=patient, kind=kind)
    else:
        treatment = get_object_or_404(patient.treatments, pk=treatment_id, kind=kind, voided_at=None)
        context["danger"] = "Recorded in error: remove"
        if "danger" in request.POST:
            treatments.void(treatment, request.user)
            return redirect(patient)
    form = FORMS[kind](posted(request), instance=treatment)
    return form_page(request, form, lambda **_: treatments.save(treatment, request.user), patient=patient, **context)


@surgeons_only
def operation(request: SignedInRequest, patient_id: UUID, treatment_id: UUID | None = None) -> HttpResponse:
    lead = (
        "An operation starts a new period: later films are compared with the first one after it, "
        "and earlier alerts end."
    )
    return _treatment_page(request, patient_id, treatment_id, Treatment.Kind.OPERATION, title="Operation", lead=lead)


def brace(request: SignedInRequest, patient_id: UUID, treatment_id: UUID | None = None) -> HttpResponse:
    return _treatment_page(request, patient_id, treatment_id, Treatment.Kind.BRACE, title="Brace")


def growth(request: SignedInRequest, patient_id: UUID) -> HttpResponse:
    patient, form = (
        patient_or_404(patient_id),
        GrowthForm(posted(request), initial={"measured_on": timezone.localdate()}),
    )
    return form_page(
        request,
        form,
        lambda **values: record_growth(patient, request.user, **values),
        title="Growth",
        patient=patient,
    )


@surgeons_only
def follow_up(request: SignedInRequest, patient_id: UUID) -> HttpResponse:
    patient = patient_or_404(patient_id)
    form = FollowUpForm(posted(request), initial={"due_on": patient.follow_up_on})
    return form_page(
        request,
        form,
        lambda due_on: plans.set_follow_up(patient, due_on, request.user),
        title="Follow-up",
        patient=patient,
    )
