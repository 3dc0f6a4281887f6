"""One error format for the REST API, and OperationOutcome for FHIR."""

from typing import Any

from django.core.exceptions import SuspiciousOperation, ValidationError
from django.http import Http404
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from cobbtrack.accounts import audit
from cobbtrack.problems import operation_outcome, problem
from measurements.api.access import TokenRefused
from measurements.imaging.errors import UnreadableFilm
from measurements.services.refusals import audit_refusal
from measurements.services.writing import Conflict, Refusal

# Never the message, which may hold a name.
AUDITED = {401: "it had no token", 403: "the token may not do that", 409: "", 429: "too many requests"}


def _answer(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refusal):
        fields = {error.field: [str(error)]} if error.field else None
        return Response(problem(error.code, str(error), fields), 409 if isinstance(error, Conflict) else 400)
    if isinstance(error, UnreadableFilm):
        return Response(problem("unreadable", str(error), {"file": [str(error)]}), 400)
    if isinstance(error, Http404 | SuspiciousOperation | ValidationError):
        error = exceptions.NotFound() if isinstance(error, Http404) else exceptions.ParseError()
    response = exception_handler(error, context)
    if response is None or not isinstance(error, exceptions.APIException):
        return None
    if isinstance(error.detail, dict):
        fields = {
            str(name): [str(text) for text in (texts if isinstance(texts, list) else [texts])]
            for name, texts in error.detail.items()
        }
        response.data = problem(
            "invalid", " ".join(f"{name}: {' '.join(texts)}" for name, texts in fields.items()), fields
        )
    else:
        response.data = problem(error.default_code, str(error.detail))
    return response


def problem_response(error: Exception, context: dict[str, Any]) -> Response | None:
    request, response = context["request"], _answer(error, context)
    if response is None:
        return None
    if isinstance(error, TokenRefused):
        audit_refusal(error.token or audit.ANONYMOUS, request, error.why)
    elif response.status_code in AUDITED:
        why = AUDITED[response.status_code] or response.data["code"].replace("_", " ")
        audit_refusal(request.auth or audit.ANONYMOUS, request, why)
    if isinstance(error, Refusal) and error.patient_ids:
        audit.viewed(request.auth, "a name in a refusal", *error.patient_ids)
    if request.path.startswith("/fhir/"):
        response.data = operation_outcome(response.status_code, response.data["message"])
    return response
