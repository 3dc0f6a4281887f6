"""Files coming in from a browser."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from cobbtrack.accounts.access import SignedInRequest
from measurements.imaging.errors import UnreadableFilm
from measurements.services.intake import dropping, originals, waiting
from measurements.services.intake.incoming import Circumstances, Incoming
from measurements.services.writing import Refusal
from measurements.web.intake.forms import UploadForm
from measurements.web.shortcuts import form_page, patient_or_404, posted


def upload(request: SignedInRequest, patient_id: UUID) -> HttpResponse:
    """The form on the patient's page."""
    patient = patient_or_404(patient_id)

    def file_it(file: Any, **stated: Any) -> HttpResponse:
        try:
            with originals.storing(file) as original:
                incoming = Incoming.of(original, patient, Circumstances(**stated))
                outcome = waiting.file_or_hold(original, incoming, file.name, request.user)
        except UnreadableFilm as error:
            raise Refusal(str(error), "file") from error
        if outcome.film is None:
            messages.warning(request, "The film is held, not filed. Check it below.")
            return redirect("intake", patient.pk)
        if outcome.kind == "duplicate":
            messages.info(request, outcome.message)
        return redirect(patient)

    form = UploadForm(posted(request), request.FILES or None)
    return form_page(request, form, file_it, title="Upload a film", submit="Upload", patient=patient)


@require_POST
def sift(request: SignedInRequest) -> HttpResponse:
    """Which of a folder's files need not be sent, and why."""
    return JsonResponse({"skipped": dropping.not_worth_sending(request.POST.get("paths", "").splitlines())})


@require_POST
def drop(request: SignedInRequest, patient_id: UUID | None = None) -> HttpResponse:
    """The page sends one file at a time. Django drops the folders from a file's name, so they come as `path`."""
    patient = patient_or_404(patient_id) if patient_id else None
    files: list[Any] = request.FILES.getlist("file")
    given_path = request.POST.get("path", "").replace("\0", "")
    outcomes = [
        {"file_name": path, "kind": outcome.kind, "message": outcome.message}
        for file in files
        for path, outcome in dropping.take(file, given_path or file.name, patient, request.user)
    ]
    return JsonResponse({"outcomes": outcomes})
