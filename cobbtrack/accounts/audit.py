"""Writing the audit trail. `what` never names a patient."""

from collections.abc import Iterable
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest
from django.utils.module_loading import import_string

from cobbtrack.accounts.models import ApiToken, AuditEvent, User

Actor = User | ApiToken | str
COMMAND_LINE = "command line"


def record(actor: Actor, kind: str, what: str, patient_ids: Iterable[UUID] = ()) -> None:
    """One event for each patient concerned, or one for none."""
    name = actor.username if isinstance(actor, User) else str(actor)
    patients: Iterable[UUID | None] = set(patient_ids) or [None]
    AuditEvent.objects.bulk_create(
        AuditEvent(actor=name, kind=kind, what=what[:300], patient_id=patient) for patient in patients
    )


def viewed(actor: Actor, what: str, *patient_ids: UUID) -> None:
    record(actor, AuditEvent.Kind.VIEW, what, patient_ids)


def downloaded(actor: Actor, what: str, *patient_ids: UUID) -> None:
    record(actor, AuditEvent.Kind.DOWNLOAD, what, patient_ids)


def changed(actor: Actor, what: str, *patient_ids: UUID) -> None:
    record(actor, AuditEvent.Kind.CHANGE, what, patient_ids)


def refused(actor: Actor, what: str, *patient_ids: UUID) -> None:
    record(actor, AuditEvent.Kind.REFUSAL, what, patient_ids)


def refused_request(actor: Actor, request: HttpRequest, why: str) -> None:
    """By route and ids: the path as typed could hold anything."""
    match = request.resolver_match
    ids = [value for value in (match.kwargs if match else {}).values() if isinstance(value, UUID)]
    what = " ".join([str(request.method), str(match and match.view_name), *map(str, ids)])
    refused(actor, f"{what}: {why}", *import_string(settings.AUDIT_PATIENTS_BEHIND)(ids))
