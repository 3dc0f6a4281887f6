"""Text in other records that names her, such as a note or the reason for which a film was voided."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db import models

from cobbtrack.accounts import audit
from cobbtrack.accounts.models import AuditValues
from measurements.models import Arrival, FormerIdentity, ImportedRow, Measurement, Patient, Radiograph
from measurements.models.owners import Table, ways_to_patient
from measurements.services.records.traces.aliases import Aliases
from measurements.services.records.traces.trace import Trace

SHORTEST_FREE_TEXT = 100  # shorter fields hold codes, ids and numbers
# These hold only their own patient's identity, or only what CobbTrack wrote. Waiting films are looked at as films.
NOT_SEARCHED = {Patient, FormerIdentity, Arrival, Measurement, ImportedRow}
CONTEXT_LETTERS = 40


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(inner)


@dataclass
class Mention(Trace):
    table: Table
    pk: Any
    field: models.Field
    value: Any
    owner: Patient | None
    aliases: Aliases
    is_likely_hers = True

    @property
    def key(self) -> str:
        return f"{self.table._meta.model_name}-{self.pk}-{self.field.name}"

    @property
    def description(self) -> str:
        found = next(filter(None, map(self.aliases.pattern.search, _texts_in(self.value))))
        quote = found.string[max(0, found.start() - CONTEXT_LETTERS) : found.end() + CONTEXT_LETTERS]
        place = (
            "audit trail" if self.table is AuditValues else f"{self.table._meta.verbose_name} {self.field.verbose_name}"
        )
        whose = f" of {self.owner.identity}" if self.owner else ""
        return f"The {place}{whose} says “{quote}”."

    @property
    def remedy(self) -> str:
        if self.table is AuditValues:
            return "Erase these values from the audit trail. The event stays."
        return "Replace the name or number by “[erased]”"

    @property
    def names(self) -> list[UUID]:
        return [self.owner.pk] if self.owner else []

    def remove(self) -> None:
        value = self.aliases.without_her(self.value)
        value = value[: self.field.max_length] if isinstance(value, str) else value
        rows = self.table._base_manager.filter(pk=self.pk)
        if self.table is AuditValues:  # the trail's values are never changed, only erased
            rows.delete()
        else:
            rows.update(**{self.field.name: value})


def _free_text_fields(table: Table) -> list[models.Field]:
    return [
        field
        for field in table._meta.fields
        if isinstance(field, models.CharField | models.TextField | models.JSONField)
        and (field.max_length or SHORTEST_FREE_TEXT) >= SHORTEST_FREE_TEXT
        and field is not Radiograph._meta.get_field("header_name")
    ]


def _mentions_in(rows: models.QuerySet, way: str, aliases: Aliases) -> Iterator[Mention]:
    for field in _free_text_fields(rows.model):
        filled = rows if isinstance(field, models.JSONField) else rows.exclude(**{field.name: ""})
        for pk, owner_id, value in filled.values_list("pk", way, field.name).iterator():
            if aliases.without_her(value) == value:
                continue
            owner = Patient.objects.filter(pk=owner_id).first()
            if not (owner and aliases.resemble(owner.identity)):  # a namesake's record names the namesake
                yield Mention(rows.model, pk, field, value, owner, aliases)


def mentions(aliases: Aliases) -> list[Mention]:
    found: list[Mention] = []
    for table, way in ways_to_patient().items():
        if table not in NOT_SEARCHED:
            found += _mentions_in(table._base_manager.exclude(**{f"{way}__in": aliases.ids}), way, aliases)
    of_others = AuditValues.objects.exclude(pk__in=audit.values_about(aliases.ids))
    return [*found, *_mentions_in(of_others, "event__patient_id", aliases)]


def clear_sessions(aliases: Aliases) -> None:
    """A message that a colleague has not yet been shown may name her."""
    store = SessionStore()
    for session in Session.objects.all():
        data = session.get_decoded()
        messages = json.loads(data.get("_messages", "[]"))
        cleared = aliases.without_her(data)
        if aliases.without_her(messages) != messages:
            del cleared["_messages"]
        if cleared != data:
            Session.objects.filter(pk=session.pk).update(session_data=store.encode(cleared))
