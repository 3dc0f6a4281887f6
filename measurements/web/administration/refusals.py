"""Middleware that audits the pages that were refused. The APIs audit their own refusals, by token."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from cobbtrack.accounts import audit
from cobbtrack.accounts.models import User
from measurements.services.refusals import audit_refusal

Handler = Callable[[HttpRequest], HttpResponse]


def _asks_for_a_record(request: HttpRequest) -> bool:
    match = request.resolver_match
    return bool(match and match.kwargs and getattr(match.func, "login_required", True))


def audit_refused_pages(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.path.startswith(("/api/", "/fhir/")):
            return response
        actor = request.user if isinstance(request.user, User) else audit.ANONYMOUS
        if response.status_code == 403:
            audit_refusal(actor, request, "it was not allowed")
        elif response.status_code == 302 and actor == audit.ANONYMOUS and _asks_for_a_record(request):
            audit_refusal(actor, request, "nobody was signed in")
        return response

    return middleware
