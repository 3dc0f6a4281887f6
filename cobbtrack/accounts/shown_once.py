"""Showing a password link, token or webhook secret once, on a page whose reload does nothing."""

from uuid import UUID, uuid4

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from cobbtrack.accounts.access import SignedInRequest, needs
from cobbtrack.accounts.permissions import Permission


def show_once(request: HttpRequest, *, title: str, lead: str, secret: str, back: str) -> HttpResponse:
    """The answer to the POST that made the secret. `back` names the route that Done leads to."""
    secret_id = uuid4()
    request.session[f"secret {secret_id}"] = {"title": title, "lead": lead, "secret": secret, "back": back}
    return redirect("secret", secret_id)


@needs(Permission.ADMINISTER)
@require_GET
def secret(request: SignedInRequest, secret_id: UUID) -> HttpResponse:
    key = f"secret {secret_id}"
    shown = request.session.get(key, {"title": "Shown once", "back": "status"})
    request.session[key] = {"title": shown["title"], "back": shown["back"]}
    return render(request, "administration/secret.html", shown)
