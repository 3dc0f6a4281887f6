"""What people do to their own password and second factor, for the audit trail."""

from typing import Any

from allauth.account.signals import password_changed
from allauth.mfa import signals as mfa
from allauth.mfa.models import Authenticator
from django.dispatch import receiver

from cobbtrack.accounts import audit
from cobbtrack.accounts.models import AuditEvent, User


@receiver(password_changed)
def _password_changed(user: User, **_: Any) -> None:
    audit.changed(user, "changed their password")


@receiver(mfa.authenticator_added)
def _second_factor_added(user: User, authenticator: Authenticator, **_: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        audit.changed(user, "turned two-factor sign-in on")


@receiver(mfa.authenticator_removed)
def _second_factor_removed(user: User, authenticator: Authenticator, **_: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        audit.changed(user, "turned two-factor sign-in off")


@receiver(mfa.authenticator_reset)
def _recovery_codes_made(user: User, **_: Any) -> None:
    audit.changed(user, "made new recovery codes")


@receiver(mfa.authenticator_used)
def _second_factor_used(user: User, authenticator: Authenticator, **_: Any) -> None:
    if authenticator.type == Authenticator.Type.RECOVERY_CODES:
        audit.record(user, AuditEvent.Kind.SIGN_IN, "used a recovery code")


@receiver(mfa.authentication_failed)
def _wrong_code(user: User, **_: Any) -> None:
    audit.refused(user, "a sign-in: the two-factor code was wrong")
