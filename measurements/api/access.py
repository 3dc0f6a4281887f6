"""Bearer tokens, what they may do, and how often."""

from typing import Any, cast

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db.models import Case, F, When
from django.utils import timezone
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from cobbtrack.accounts.models import ApiToken


def token_of(request: Request) -> ApiToken:
    return cast(ApiToken, request.auth)


class TokenRefused(AuthenticationFailed):
    """The audit trail learns whose token it was, and why. The caller does not."""

    def __init__(self, token: ApiToken | None, why: str) -> None:
        super().__init__("The token is unknown, expired or revoked.")
        self.token, self.why = token, why


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[AnonymousUser, ApiToken] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        token = ApiToken.objects.filter(sha256=ApiToken.hash_of(secret.strip())).first()
        if token is None:
            raise TokenRefused(None, "the token is unknown")
        if not token.is_valid:
            raise TokenRefused(token, "the token was revoked" if token.revoked_at else "the token has expired")
        return AnonymousUser(), token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class TokenMayDoThis(BasePermission):
    message = "This token is read-only."

    def has_permission(self, request: Request, view: Any) -> bool:
        only_reads = request.method in SAFE_METHODS or getattr(view, "only_reads", False)
        return isinstance(request.auth, ApiToken) and (only_reads or not request.auth.is_read_only)


class TokenThrottle(BaseThrottle):
    """Counted on the token's row, so that all web processes share one count."""

    def allow_request(self, request: Request, view: Any) -> bool:
        if not isinstance(request.auth, ApiToken):
            return True
        minute = timezone.now().replace(second=0, microsecond=0)
        row = ApiToken.objects.filter(pk=request.auth.pk)
        allowed = row.exclude(last_used_minute=minute, requests_that_minute__gte=settings.API_REQUESTS_PER_MINUTE)
        count = Case(When(last_used_minute=minute, then=F("requests_that_minute") + 1), default=1)
        return bool(allowed.update(requests_that_minute=count, last_used_minute=minute))

    def wait(self) -> float:
        return 60 - timezone.now().second
