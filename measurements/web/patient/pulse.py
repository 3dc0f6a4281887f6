"""What a patient's open pages ask, to learn whether they are out of date."""

import json
from uuid import UUID

from django.db.models import Count, Max
from django.http import HttpResponse, JsonResponse

from cobbtrack.accounts.access import SignedInRequest, passive
from measurements.models import Listing, Patient, Radiograph
from measurements.services.background import notices
from measurements.web.shortcuts import patient_or_404


def patient_pulse_of(request: SignedInRequest, patient: Patient) -> str:
    """Changes with any of the patient's films, with each evaluation, and with the notices about background work."""
    films = Radiograph.objects.filter(study__patient=patient).order_by("job").values_list("job")
    state = [
        list(films.annotate(Count("pk"), Max("updated_at"))),
        list(Listing.objects.filter(patient=patient).values_list("written_at")),
        patient.arrivals.count(),
        notices.for_page(request.user, patient),
    ]
    return json.dumps(state, default=str)


@passive
def patient_pulse(request: SignedInRequest, patient_id: UUID) -> HttpResponse:
    return JsonResponse({"pulse": patient_pulse_of(request, patient_or_404(patient_id))})
