"""Showing a password link, token or webhook secret once, on a page whose reload does nothing."""

from uuid import UUID, uuid4

from django.core.cache import cache
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from cobbtrack.accounts.access import SignedInRequest, needs
from cobbtrack.accounts.permissions import Permission

KEPT_S = 600


def _key(request: SignedInRequest, secret_id: UUID) -> str:
    """In the cache, since a request that runs alongside could overwrite the session."""
    return f"secret:{request.user.pk}:{secret_id}"


def show_once(request: SignedInRequest, *, title: str, lead: str, secret: str, back: str) -> HttpResponse:
    """The answer to the POST that made the secret. `back` names the route that Done leads to."""
    secret_id = uuid4()
    cache.set(_key(request, secret_id), {"title": title, "lead": lead, "secret": secret, "back": back}, KEPT_S)
    return redirect("secret", secret_id)


@needs(Permission.ADMINISTER)
@require_GET
def secret(request: SignedInRequest, secret_id: UUID) -> HttpResponse:
    shown = cache.get(_key(request, secret_id), {"title": "Shown once", "back": "status"})
    cache.set(_key(request, secret_id), {"title": shown["title"], "back": shown["back"]}, KEPT_S)
    return render(request, "administration/secret.html", shown)
