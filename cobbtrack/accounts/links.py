"""One-time links, which stand in for default and e-mailed passwords."""

from uuid import UUID

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse
from django.utils.crypto import salted_hmac

from cobbtrack.accounts.models import User

SPENT = "This link has been used or has expired. Sign in, or ask an administrator for a new one."


class LinkKeys(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: User, timestamp: int) -> str:
        """Django's own key also ends when the address is corrected, but no link is ever sent to that address."""
        return f"{user.pk} {user.password} {user.last_login} {user.sessions_ended} {timestamp}"


def first_account_key() -> str:
    return salted_hmac("first account", "", algorithm="sha256").hexdigest()[:40]


def first_account_link() -> str | None:
    """It works only while there is no account."""
    return None if User.objects.exists() else settings.SITE_URL + reverse("first_account", args=[first_account_key()])


def key_for(user: User) -> str:
    return LinkKeys().make_token(user)


def password_link(user: User) -> str:
    """It works for three days, or until it is used, or the account signs in, is reset or is disabled."""
    return settings.SITE_URL + reverse("choose_password", args=[user.pk, key_for(user)])


def holder_of(user_id: UUID | str, key: str) -> User | None:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    return user if LinkKeys().check_token(user, key) else None
