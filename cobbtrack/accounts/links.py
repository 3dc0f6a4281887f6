"""One-time links, which stand in for default and e-mailed passwords."""

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.crypto import salted_hmac

from cobbtrack.accounts.models import User


def first_account_key() -> str:
    return salted_hmac("first account", "", algorithm="sha256").hexdigest()[:40]


def first_account_link() -> str | None:
    """It works only while there is no account."""
    return None if User.objects.exists() else settings.SITE_URL + reverse("first_account", args=[first_account_key()])


def password_link(user: User) -> str:
    """It works for three days, or until the account's password is set."""
    return f"{settings.SITE_URL}{reverse('choose_password', args=[user.pk, default_token_generator.make_token(user)])}"
