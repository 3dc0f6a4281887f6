"""Sign-in: closed to newcomers, and audited."""

import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import ACTIVE_AT, sign_out
from cobbtrack.accounts.models import AuditEvent, User


def _claimed_account(credentials: dict[str, Any]) -> User | None:
    """What was typed is recorded only if it is an account's name: it may be a password in the wrong box."""
    return User.objects.filter(username__iexact=credentials.get("username", "")).first()


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        request.session[ACTIVE_AT] = time.time()
        how = "by single sign-on" if user.uses_sign_on else "with a password"
        audit.record(user, AuditEvent.Kind.SIGN_IN, f"signed in {how}")

    def logout(self, request: HttpRequest) -> None:
        sign_out(request, "signed out")

    def pre_authenticate(self, request: HttpRequest, **credentials: Any) -> None:
        try:
            super().pre_authenticate(request, **credentials)
        except ValidationError:
            audit.refused(_claimed_account(credentials) or audit.ANONYMOUS, "a sign-in: too many attempts had failed")
            raise

    def authentication_failed(self, request: HttpRequest, **credentials: Any) -> None:
        if account := _claimed_account(credentials):
            audit.refused(account, "a sign-in: the password was wrong")
        else:
            audit.refused(audit.ANONYMOUS, "a sign-in: no account has that username")

    def respond_user_inactive(self, request: HttpRequest, user: User) -> HttpResponse:
        audit.refused(user, "a sign-in: the account is disabled")
        response: HttpResponse = super().respond_user_inactive(request, user)
        return response

    def add_message(
        self, request: HttpRequest, level: int, message_template: str | None = None, *args: Any, **kwargs: Any
    ) -> None:
        if message_template != "account/messages/logged_in.txt":
            super().add_message(request, level, message_template, *args, **kwargs)
