"""Issuing and revoking the tokens of integrations."""

from django.db import transaction
from django.utils import timezone

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor, Change
from cobbtrack.accounts.models import ApiToken
from cobbtrack.accounts.permissions import Permission, require


@transaction.atomic
def issue(actor: Actor, name: str, is_read_only: bool, days: int) -> str:
    require(actor, Permission.ADMINISTER)
    secret = ApiToken.issue(name, is_read_only, days)
    terms = [Change("read-only", None, is_read_only), Change("valid for", None, f"{days} days")]
    audit.changed(actor, f"issued a token to {name}", changes=terms)
    return secret


@transaction.atomic
def revoke(actor: Actor, token: ApiToken) -> None:
    require(actor, Permission.ADMINISTER)
    if ApiToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        audit.changed(actor, f"revoked the token of {token.name}")
