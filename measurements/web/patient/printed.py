"""What is printed about one patient."""

from uuid import UUID

from django.http import FileResponse

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest
from measurements.reports.downloads import pdf_response
from measurements.web.shortcuts import patient_or_404


def report(request: SignedInRequest, patient_id: UUID) -> FileResponse:
    patient = patient_or_404(patient_id)
    audit.downloaded(request.user, "PDF report", patient.pk)
    return pdf_response(patient)
