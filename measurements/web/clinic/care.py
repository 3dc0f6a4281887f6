"""A patient's operations, braces, growth and next visit."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from cobbtrack.accounts.access import SignedInRequest, needs
from cobbtrack.accounts.permissions import Permission
from measurements.courses import course_of
from measurements.models import Treatment
from measurements.services.care import growth, plans, treatments
from measurements.trends import trend_of
from measurements.web.clinic import deciding
from measurements.web.clinic.forms import BraceForm, FollowUpForm, GrowthForm, NewGrowthForm, OperationForm
from measurements.web.shortcuts import form_page, patient_or_404, posted

FORMS = {Treatment.Kind.OPERATION: OperationForm, Treatment.Kind.BRACE: BraceForm}
REMOVE = "Recorded in error: remove"


def _treatment_page(
    request: SignedInRequest, patient_id: UUID, treatment_id: UUID | None, kind: Treatment.Kind, **context: Any
) -> HttpResponse:
    patient = patient_or_404(patient_id)
    if treatment_id is None:
        treatment = Treatment(patient=patient, kind=kind)
    else:
        treatment = get_object_or_404(patient.treatments, pk=treatment_id, kind=kind)
        context["danger"] = REMOVE
        if "danger" in request.POST:
            treatments.void(treatment, request.user)
            return redirect(patient)
    form = FORMS[kind](posted(request), instance=treatment)
    return form_page(request, form, lambda **_: treatments.save(treatment, request.user), patient=patient, **context)


@needs(Permission.RECORD_OPERATIONS)
def operation(request: SignedInRequest, patient_id: UUID, treatment_id: UUID | None = None) -> HttpResponse:
    lead = (
        "After a fusion, a tethering or the first growing rods, films are compared with the first one that follows, "
        "and earlier alerts end. A lengthening or a removal of implants keeps the reference and the alerts. Any other "
        "operation starts afresh only if it is the first, or the next film shows that it reduced the curve."
    )
    return _treatment_page(request, patient_id, treatment_id, Treatment.Kind.OPERATION, title="Operation", lead=lead)


def brace(request: SignedInRequest, patient_id: UUID, treatment_id: UUID | None = None) -> HttpResponse:
    lead = "For another type or other hours, end this brace and record a new one, so that both stay on record."
    context = {"lead": lead} if treatment_id else {}
    return _treatment_page(request, patient_id, treatment_id, Treatment.Kind.BRACE, title="Brace", **context)


def new_growth(request: SignedInRequest, patient_id: UUID) -> HttpResponse:
    patient = patient_or_404(patient_id)

    def save(**values: Any) -> None:
        growth.record_growth(patient, request.user, **values)

    return form_page(request, NewGrowthForm(posted(request), patient.sex), save, title="Growth", patient=patient)


def edit_growth(request: SignedInRequest, patient_id: UUID, entry_id: UUID) -> HttpResponse:
    patient = patient_or_404(patient_id)
    entry = patient.growth.filter(pk=entry_id).first()
    if entry is None:
        messages.info(request, "That growth entry has been removed.")
        return redirect(patient)
    if "danger" in request.POST:
        growth.remove(entry, request.user)
        return redirect(patient)

    def save(**values: Any) -> None:
        for name, value in values.items():
            setattr(entry, name, value)
        growth.correct(entry, request.user)

    return form_page(request, GrowthForm(posted(request), entry), save, title="Growth", patient=patient, danger=REMOVE)


@needs(Permission.PLAN_VISITS)
def follow_up(request: SignedInRequest, patient_id: UUID) -> HttpResponse:
    patient, origin = patient_or_404(patient_id), deciding.list_behind(request)
    course = course_of(trend_of(patient))
    return form_page(
        request,
        FollowUpForm(posted(request), initial={"follow_up_on": patient.follow_up_on}),
        lambda follow_up_on: plans.set_follow_up(patient, follow_up_on, request.user),
        "clinic/follow_up.html",
        patient=patient,
        offer=deciding.offer_for(patient, course, course.last_seen_on),
        back=reverse(origin) if origin else patient.get_absolute_url(),
    )
