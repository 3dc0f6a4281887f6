"""Finding, creating and editing patients."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest
from measurements.models import Patient
from measurements.services.intake import registry
from measurements.web.intake.forms import PatientForm
from measurements.web.shortcuts import form_page, patient_or_404, posted


def suggest_patients(request: SignedInRequest) -> HttpResponse:
    search = request.GET.get("q", "")
    found = list(Patient.objects.unmerged().matching(search).order_by("search_text")[:8]) if len(search) > 1 else []
    audit.viewed(request.user, "patient look-up", *(patient.pk for patient in found))
    return JsonResponse({"patients": [{"mrn": patient.mrn, "identity": patient.identity} for patient in found]})


def new_patient(request: SignedInRequest) -> HttpResponse:
    def register(**details: Any) -> HttpResponse:
        return redirect(registry.register(request.user, **details))

    form = PatientForm(posted(request), initial={"surgeon": request.user if request.user.is_surgeon else None})
    return form_page(request, form, register, title="New patient", submit="Create patient", back=reverse("patients"))


def edit_patient(request: SignedInRequest, patient_id: UUID) -> HttpResponse:
    shown = patient_or_404(patient_id)
    form = PatientForm(posted(request), initial={name: getattr(shown, name) for name in PatientForm.base_fields})
    return form_page(
        request,
        form,
        lambda **details: registry.amend(patient_or_404(patient_id), request.user, **details),
        title="Edit details",
        patient=shown,
    )
