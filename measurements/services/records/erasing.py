"""Erasing a patient, so that nothing is left of her but an id in the audit trail."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import Q

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from cobbtrack.accounts.models import AuditValues
from cobbtrack.accounts.permissions import Permission, require
from measurements.identity.names import names_agree
from measurements.models import (
    Arrival,
    Fetch,
    ImportedRow,
    Listing,
    Measurement,
    Observation,
    Patient,
    PossibleDuplicate,
    RememberedRequest,
    Study,
    TrackedCurve,
)
from measurements.models.owners import Table, has_uuid, rows_of, rows_pointing_at, ways_to_patient
from measurements.services.alerts.evaluating import reevaluate
from measurements.services.records.stored_files import file_names
from measurements.services.records.traces.aliases import Aliases
from measurements.services.records.traces.files import clear_files
from measurements.services.records.traces.films import WaitingFilm, filed_films, waiting_films
from measurements.services.records.traces.mentions import clear_sessions, mentions
from measurements.services.records.traces.trace import Trace
from measurements.services.writing import Conflict, writing

NAMELESS: set[Table] = {Study, Measurement, TrackedCurve, Observation, ImportedRow, Listing}  # and too large to rewrite


@dataclass(frozen=True)
class Survey:
    """What an erasure would take, and what it cannot decide."""

    aliases: Aliases
    waiting: list[WaitingFilm]  # surely hers
    undecided: list[Trace]
    namesakes: list[Patient]  # never touched: each is erased from its own page

    @property
    def named(self) -> list[UUID]:
        others = [patient_id for trace in self.undecided for patient_id in trace.names]
        return [self.aliases.patient.pk, *others, *(patient.pk for patient in self.namesakes)]


def _namesakes(aliases: Aliases) -> list[Patient]:
    names = {identity.name for identity in aliases.identities}
    others = Patient.objects.unmerged().exclude(pk=aliases.patient.pk)
    ids = [pk for pk, name in others.values_list("pk", "name") if any(names_agree(name, hers) for hers in names)]
    return list(others.filter(pk__in=ids).order_by("mrn"))


def survey(patient: Patient) -> Survey:
    aliases = Aliases.of(patient)
    namesakes = _namesakes(aliases)
    hers, undecided = waiting_films(aliases, has_namesakes=bool(namesakes))
    return Survey(aliases, hers, [*undecided, *filed_films(aliases), *mentions(aliases)], namesakes)


def _rewrite_the_database() -> None:
    """Both databases keep a deleted row's bytes until they happen to need the room."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        else:
            # Never waiting for a lock, since every reader would queue behind it.
            tables: set[Table] = {*ways_to_patient(), AuditValues, RememberedRequest}
            for table in tables - NAMELESS:
                cursor.execute(f"VACUUM (FULL, ANALYZE, SKIP_LOCKED) {table._meta.db_table}")


def _delete_rows(ids: list[UUID]) -> None:
    holdings = rows_of(ids)
    row_ids = [pk for table, rows in holdings.items() if has_uuid(table) for pk in rows.values_list("pk", flat=True)]
    names = {name for rows in holdings.values() for name in file_names(rows)}
    for rows in (*rows_pointing_at(row_ids), *reversed(holdings.values()), audit.values_about(ids)):
        rows.delete()
    # Before the commit: if this fails, the record is still there to be erased again.
    for name in names:
        default_storage.delete(name)


def _check_is_unchanged(aliases: Aliases) -> None:
    records = Patient.objects.filter(Q(pk=aliases.patient.pk, merged_into=None) | Q(merged_into=aliases.patient))
    if set(records) != set(aliases.records):
        raise Conflict("This record was merged or erased a moment ago. Open it again.")


def _check_nothing_is_arriving(aliases: Aliases) -> None:
    if Fetch.objects.filter(patient__in=aliases.ids, state=Fetch.State.RUNNING).exists():
        raise Conflict("The PACS is sending this patient's earlier films. Erase the patient once it has finished.")


def _release_others_films(found: Survey) -> None:
    """Those that were added for her, and are not to be erased, go on waiting for their own patient."""
    listed = [trace.arrival for trace in found.undecided if isinstance(trace, WaitingFilm)]
    for arrival in Arrival.objects.filter(patient__in=found.aliases.ids):
        if arrival in listed or found.aliases.is_anothers(arrival.identity):
            Arrival.objects.filter(pk=arrival.pk).update(patient=None)


def erase(found: Survey, removing: Collection[str], actor: Actor) -> None:
    """`removing` has the keys of the undecided traces that go too."""
    require(actor, Permission.EXPORT_OR_ERASE_PATIENTS)
    aliases, ids = found.aliases, found.aliases.ids
    traces = [*found.waiting, *(trace for trace in found.undecided if trace.key in removing)]
    clear_files(aliases, has_namesakes=bool(found.namesakes))
    with writing():
        _check_is_unchanged(aliases)
        _check_nothing_is_arriving(aliases)
        for trace in traces:
            trace.remove()
        _release_others_films(found)
        others = {patient_id for trace in traces for patient_id in trace.names}
        others.update(PossibleDuplicate.objects.filter(other__in=ids).values_list("patient", flat=True))
        _delete_rows(ids)
        clear_sessions(aliases)
        audit.changed(actor, "erased the patient", *ids)
        for patient_id in others.difference(ids):
            audit.changed(actor, "removed what named an erased patient", patient_id)
            reevaluate(patient_id, "Another patient was erased.")
        transaction.on_commit(_rewrite_the_database, robust=True)
