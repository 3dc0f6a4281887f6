"""What is printed about one patient."""

import io
from uuid import UUID

from django.http import FileResponse

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest
from measurements.reports.downloads import pdf_response
from measurements.reports.family import family_pdf
from measurements.web.shortcuts import patient_or_404


def report(request: SignedInRequest, patient_id: UUID) -> FileResponse:
    patient = patient_or_404(patient_id)
    response = pdf_response(patient)
    audit.downloaded(request.user, "the PDF report", patient.pk)
    return response


def family_sheet(request: SignedInRequest, patient_id: UUID) -> FileResponse:
    patient = patient_or_404(patient_id)
    sheet = io.BytesIO(family_pdf(patient))
    audit.downloaded(request.user, "the sheet for the family", patient.pk)
    return FileResponse(sheet, as_attachment=True, filename=f"family-sheet-{patient.pk.hex[:8]}.pdf")
