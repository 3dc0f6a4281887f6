"""Who may do what. Services ask here, so every way in gets the same answer."""

from enum import Enum

from django.core.exceptions import PermissionDenied

from cobbtrack.accounts.audit import COMMAND_LINE, Actor
from cobbtrack.accounts.models import ApiToken, User


class Permission(Enum):
    """Each value completes "Only surgeons may …" or "Only administrators may …"."""

    SIGN_OFF_FILMS = "sign off and correct measurements"
    RECORD_OPERATIONS = "record operations"
    DECIDE = "record decisions and close alerts"
    PLAN_VISITS = "set the next visit"
    EXPORT_COHORT = "export the cohort"
    ADMINISTER = "manage accounts, the policy and integrations"
    EXPORT_OR_ERASE_PATIENTS = "export or erase a patient"


OF_ADMINISTRATORS = {Permission.ADMINISTER, Permission.EXPORT_OR_ERASE_PATIENTS}
OF_WRITING_TOKENS = {Permission.RECORD_OPERATIONS, Permission.PLAN_VISITS}


def may(actor: Actor, permission: Permission) -> bool:
    if isinstance(actor, User):
        return actor.is_administrator if permission in OF_ADMINISTRATORS else actor.is_surgeon
    if isinstance(actor, ApiToken):
        return permission in OF_WRITING_TOKENS and not actor.is_read_only
    return actor == COMMAND_LINE


def require(actor: Actor, permission: Permission) -> None:
    if not may(actor, permission):
        role = "administrators" if permission in OF_ADMINISTRATORS else "surgeons"
        raise PermissionDenied(f"Only {role} may {permission.value}. An administrator can change your role.")
