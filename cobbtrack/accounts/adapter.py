"""Sign-in: closed to newcomers, and audited."""

import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.http import HttpRequest

from cobbtrack.accounts import audit
from cobbtrack.accounts.models import AuditEvent, User


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        request.session["active_at"] = time.time()
        audit.record(user, AuditEvent.Kind.SIGN_IN, "signed in")

    def authentication_failed(self, request: HttpRequest, **credentials: Any) -> None:
        # What was typed is recorded only if it is an account's name: it may be a password in the wrong box.
        account = User.objects.filter(username__iexact=credentials.get("username", "")).first()
        audit.refused(account or "anonymous", "sign-in failed")

    def add_message(
        self, request: HttpRequest, level: int, message_template: str | None = None, *args: Any, **kwargs: Any
    ) -> None:
        if message_template != "account/messages/logged_in.txt":
            super().add_message(request, level, message_template, *args, **kwargs)
