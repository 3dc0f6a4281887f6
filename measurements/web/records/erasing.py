"""Erasing a patient."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from cobbtrack.accounts.access import SignedInRequest, needs
from cobbtrack.accounts.permissions import Permission
from measurements.services.records import privacy
from measurements.services.writing import Refusal
from measurements.web.shortcuts import form_page, patient_or_404, posted


@needs(Permission.EXPORT_OR_ERASE_PATIENTS)
def erase_patient(request: SignedInRequest, patient_id: UUID) -> HttpResponse:
    patient, form = patient_or_404(patient_id), forms.Form(posted(request))
    form.fields["mrn"] = forms.CharField(label="To confirm, type the record number")

    def erase(mrn: str) -> HttpResponse:
        if mrn.upper() != patient.mrn.upper():
            raise Refusal("That is not this patient's record number.", "mrn")
        privacy.erase(patient, request.user)
        messages.success(request, f"The patient is erased. The audit trail keeps only their id, {patient.pk}.")
        return redirect("patients")

    lead = (
        "This removes the patient, every film, measurement and alert, for good. "
        "Backups and what other systems have fetched are not touched."
    )
    return form_page(
        request, form, erase, title="Erase this patient", lead=lead, submit="Erase for good", patient=patient
    )
