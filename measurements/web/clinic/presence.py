"""An open page that names a patient asks whether she is still there, and clears itself once she has been erased."""

from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from cobbtrack.accounts.access import SignedInRequest, passive
from measurements.models import Patient


def name_in_notice(patient: Patient) -> SafeString:
    """For a message that is shown on a page that is not hers."""
    address = reverse("patient_presence", args=[patient.pk])
    return format_html('<span data-patient-url="{}">{}</span>', address, patient.name)


@passive
def patient_presence(request: SignedInRequest, patient_id: UUID) -> HttpResponse:
    get_object_or_404(Patient.objects.only("pk"), pk=patient_id)
    return JsonResponse({})
