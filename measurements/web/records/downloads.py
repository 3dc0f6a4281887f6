"""Files that leave the site. Each is audited."""

import tempfile
from collections.abc import Callable
from typing import IO
from uuid import UUID

from django.conf import settings
from django.http import FileResponse, StreamingHttpResponse

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest, needs
from cobbtrack.accounts.permissions import Permission
from measurements.models import Patient
from measurements.reports.cohort import cohort_csv
from measurements.reports.downloads import original_response
from measurements.reports.training_set import write_training_set
from measurements.services.records import privacy
from measurements.web.shortcuts import film_or_404, patient_or_404


def _zip_response(write: Callable[[IO[bytes]], object], name: str) -> FileResponse:
    file = tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR)  # noqa: SIM115 - the response closes it
    write(file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=name)


def original(request: SignedInRequest, film_id: UUID) -> FileResponse:
    film = film_or_404(film_id)
    audit.downloaded(request.user, f"original of radiograph {film.pk}", film.study.patient_id)
    return original_response(film)


@needs(Permission.EXPORT_COHORT)
def cohort(request: SignedInRequest) -> StreamingHttpResponse:
    audit.downloaded(request.user, "cohort CSV", *Patient.objects.unmerged().values_list("pk", flat=True))
    headers = {"Content-Disposition": 'attachment; filename="cobbtrack-cohort.csv"'}
    return StreamingHttpResponse(cohort_csv(), content_type="text/csv; charset=utf-8", headers=headers)


@needs(Permission.EXPORT_COHORT)
def training_set(request: SignedInRequest) -> FileResponse:
    return _zip_response(
        lambda file: audit.downloaded(request.user, "training set", *write_training_set(file)),
        "cobbtrack-training-set.zip",
    )


@needs(Permission.EXPORT_OR_ERASE_PATIENTS)
def export_patient(request: SignedInRequest, patient_id: UUID) -> FileResponse:
    patient = patient_or_404(patient_id)
    return _zip_response(
        lambda file: privacy.export(patient, file, request.user), f"cobbtrack-record-{patient.pk.hex[:8]}.zip"
    )
