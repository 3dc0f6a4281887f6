"""What the provider says of the person who has just signed in there."""

import hashlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email

if TYPE_CHECKING:
    from cobbtrack.settings.sign_on import SignOn


def _configuration() -> "SignOn":
    assert settings.SIGN_ON, "without a provider, nobody comes back from one"
    return settings.SIGN_ON


@dataclass(frozen=True)
class Identity:
    issuer: str
    subject: str
    username: str
    name: str
    email: str
    groups: frozenset[str]

    @property
    def uid(self) -> str:
        """A subject is unique only at its issuer: after a change of provider, it may be somebody else's."""
        return hashlib.sha256(f"{self.issuer} {self.subject}".encode()).hexdigest()

    @property
    def granted_roles(self) -> dict[str, bool] | None:
        """The account's role fields that groups decide, or None if no group lets this person in."""
        roles = {role: not self.groups.isdisjoint(groups) for role, groups in groups_of_roles().items()}
        if any(roles.values()) or not self.groups.isdisjoint(_configuration().staff_groups):
            return roles
        return None


def groups_of_roles() -> dict[str, list[str]]:
    """A role that has no groups is left to administrators."""
    if settings.SIGN_ON is None:
        return {}
    named = {"is_surgeon": settings.SIGN_ON.surgeon_groups, "is_administrator": settings.SIGN_ON.administrator_groups}
    return {role: groups for role, groups in named.items() if groups}


def _address(text: str) -> str:
    try:
        validate_email(text)
    except ValidationError:
        return ""
    return text


def _groups(claim: object) -> frozenset[str]:
    """Some providers give a lone group as plain text."""
    if isinstance(claim, str):
        return frozenset([claim])
    if isinstance(claim, list):
        return frozenset(map(str, claim))
    return frozenset()


def identity_in(answers: dict[str, Any]) -> Identity | None:
    """From the ID token and the UserInfo answer, since either may hold the groups. None if they disagree."""
    id_token, userinfo = answers.get("id_token", {}), answers.get("userinfo", {})
    if not id_token.get("sub") or id_token["sub"] != userinfo.get("sub"):
        return None
    claims = {**id_token, **userinfo}
    return Identity(
        issuer=id_token["iss"],
        subject=str(id_token["sub"]),
        username=str(claims.get("preferred_username") or ""),
        name=str(claims.get("name") or "")[:150],
        email=_address(str(claims.get("email") or "")),
        groups=_groups(claims.get(_configuration().groups_claim)),
    )
