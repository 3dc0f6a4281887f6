"""Writing the audit trail.

`what` completes a sentence that starts with the actor, and never names a patient: it refers to a record as
"film <id>", which the trail's page turns into "the film of 3 Mar 2026". Names, numbers, dates, angles and notes
go into `changes`, which are erased with the patient.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any
from uuid import UUID, uuid4

from django.db import models, transaction
from django.utils import timezone

from cobbtrack.accounts.models import ANONYMOUS as ANONYMOUS
from cobbtrack.accounts.models import SYSTEM as SYSTEM
from cobbtrack.accounts.models import ApiToken, AuditEvent, AuditValues, User

Actor = User | ApiToken | str
COMMAND_LINE = "command line"


@dataclass(frozen=True)
class Change:
    """One value before and after. None stands for no value."""

    label: str
    old: object
    new: object


def differences(row: models.Model, **values: Any) -> list[Change]:
    """What giving these values to the row's fields would change. Ask before giving them."""
    changes = []
    for name, new in values.items():
        old = getattr(row, name)
        if old != new:
            field = row._meta.get_field(name)
            assert isinstance(field, models.Field)
            if field.choices:
                labels = dict(field.flatchoices)
                old, new = labels.get(old, old), labels.get(new, new)
            changes.append(Change(str(field.verbose_name), old, new))
    return changes


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, date):
        return f"{value.day} {value:%b %Y}"
    return str(value)


def events(actor: Actor, kind: str, what: str, patient_ids: Iterable[UUID] = ()) -> list[AuditEvent]:
    """One event for each patient concerned, or one for none. They are not saved yet."""
    name, now = actor.username if isinstance(actor, User) else str(actor), timezone.now()
    patients: Iterable[UUID | None] = set(patient_ids) or [None]
    return [AuditEvent(at=now, actor=name, kind=kind, what=what[:300], patient_id=patient) for patient in patients]


@transaction.atomic
def record(
    actor: Actor, kind: str, what: str, patient_ids: Iterable[UUID] = (), changes: Sequence[Change] = ()
) -> None:
    saved = AuditEvent.objects.bulk_create(events(actor, kind, what, patient_ids))
    if changes:
        deed = uuid4()
        texts = [{"label": change.label, "old": _text(change.old), "new": _text(change.new)} for change in changes]
        AuditValues.objects.bulk_create(AuditValues(event=event, deed=deed, changes=texts) for event in saved)


def changed(actor: Actor, what: str, *patient_ids: UUID, changes: Sequence[Change] = ()) -> None:
    """`what` starts with a verb: "signed off film <id>"."""
    record(actor, AuditEvent.Kind.CHANGE, what, patient_ids, changes)


def viewed(actor: Actor, what: str, *patient_ids: UUID) -> None:
    """`what` follows "viewed": "the worklist". Give every patient whose name was shown."""
    record(actor, AuditEvent.Kind.VIEW, what, patient_ids)


def viewed_picture(actor: Actor, what: str, *patient_ids: UUID) -> None:
    """For a picture that a page loads by itself. The trail lists these only when asked to."""
    record(actor, AuditEvent.Kind.PICTURE, what, patient_ids)


def downloaded(actor: Actor, what: str, *patient_ids: UUID) -> None:
    """`what` follows "downloaded". Call it once the file is made."""
    record(actor, AuditEvent.Kind.DOWNLOAD, what, patient_ids)


def refused(actor: Actor, what: str, *patient_ids: UUID) -> None:
    """`what` follows "was refused": "a sign-in: the password was wrong"."""
    record(actor, AuditEvent.Kind.REFUSAL, what, patient_ids)


def values_about(patient_ids: Collection[UUID]) -> models.QuerySet[AuditValues]:
    """All that the trail holds of these patients beyond their ids. An erasure deletes it."""
    theirs = AuditValues.objects.filter(event__patient_id__in=patient_ids)
    return AuditValues.objects.filter(deed__in=theirs.values("deed"))
