"""Lists of patients."""

from django.http import HttpResponse
from django.shortcuts import render

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest
from measurements.models import Patient
from measurements.web.shortcuts import page_of


def patient_list(request: SignedInRequest) -> HttpResponse:
    search = request.GET.get("q", "")
    found = Patient.objects.matching(search).survivors() if search else Patient.objects.unmerged()
    page = page_of(request, found.select_related("surgeon").order_by("search_text"))
    audit.viewed(request.user, "patient list", *(patient.pk for patient in page))
    return render(request, "patients/list.html", {"page": page, "search": search})
