"""The parts of a patient's page that ask the archive. The page loads them by itself, so it never waits for them."""

import threading
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.http import JsonResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.http import require_GET, require_POST

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest, passive
from cobbtrack.problems import problem
from measurements.exchange.dicom.pacs import ANSWER_WITHIN_S, ArchiveError
from measurements.models import Fetch, Patient
from measurements.services.archive import fetching, priors
from measurements.services.writing import Refusal
from measurements.web.shortcuts import patient_or_404

DETAILS_WITHIN_S = 10
OUTCOME_SHOWN_FOR = timedelta(days=7)  # after that, the list itself shows what is missing
# A slow archive must not take every thread of a web process.
_searches = threading.BoundedSemaphore(2)


def _found(patient: Patient) -> dict[str, Any]:
    if not _searches.acquire(blocking=False):
        return {"problem": "the PACS is still answering other searches"}
    try:
        found = priors.find(patient, ANSWER_WITHIN_S, DETAILS_WITHIN_S)
    except ArchiveError as error:
        return {"problem": str(error)}
    finally:
        _searches.release()
    return {
        "priors": found.own[::-1],
        "strangers": found.strangers,
        "wanted": sum(prior.is_wanted for prior in found.own),
        "can_fetch": any(prior.can_be_fetched for prior in found.own),
    }


@passive
@require_GET
def studies(request: SignedInRequest, patient_id: UUID) -> JsonResponse:
    patient = patient_or_404(patient_id)
    context = _found(patient)
    if context.get("priors"):
        audit.viewed(request.user, "the patient's studies in the PACS", patient.pk)
    return JsonResponse({"html": render_to_string("archive/studies.html", {"patient": patient, **context})})


def _progress(asked: Fetch | None) -> JsonResponse:
    html = render_to_string("archive/progress.html", {"fetch": asked}) if asked else ""
    return JsonResponse({"html": html, "state": asked and asked.state})


@require_POST
def fetch(request: SignedInRequest, patient_id: UUID) -> JsonResponse:
    """The ticked studies or, to try again, those of the last fetch."""
    patient, uids = patient_or_404(patient_id), request.POST.getlist("study")
    last = fetching.latest(patient) if "again" in request.POST else None
    if not (uids or last) or any(len(uid) > 64 or not uid.isprintable() for uid in uids):
        return JsonResponse(problem("invalid", "Tick the studies to fetch."), status=400)
    try:
        return _progress(fetching.ask(patient, request.user, last.study_uids if last else uids))
    except Refusal as refusal:
        return JsonResponse(problem(refusal.code, str(refusal)), status=409)


@passive
@require_GET
def progress(request: SignedInRequest, patient_id: UUID) -> JsonResponse:
    asked = fetching.latest(patient_or_404(patient_id))
    is_news = asked and (asked.is_under_way or asked.updated_at > timezone.now() - OUTCOME_SHOWN_FOR)
    return _progress(asked if is_news else None)
