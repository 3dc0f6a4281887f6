"""Merging two records."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse

from cobbtrack.accounts.access import SignedInRequest
from measurements.models import Patient
from measurements.services.records import merging
from measurements.web.intake.forms import OtherPatientForm
from measurements.web.shortcuts import form_page, patient_or_404, posted


def merge_patient(request: SignedInRequest, patient_id: UUID) -> HttpResponse:
    kept = patient_or_404(patient_id)

    def merge(other: Patient) -> None:
        merging.merge(other, kept, request.user)
        messages.success(request, f"{other.identity} was merged into this record.")

    lead = (
        "The duplicate's films, treatments and alerts move to this record, "
        "and its number will lead here. A merge cannot be undone."
    )
    return form_page(
        request,
        OtherPatientForm(posted(request)),
        merge,
        title="Merge a duplicate into this record",
        lead=lead,
        submit="Merge",
        patient=kept,
    )
