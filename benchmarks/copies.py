"""Copying evaluated patients row for row, which is many times quicker than evaluating more of them."""

import json
import re
from collections.abc import Mapping
from copy import copy
from uuid import UUID

from django.db import connection, models

from cobbtrack.accounts.models import User
from measurements.models import Patient
from measurements.models.owners import Table, rows_of

AN_ID = re.compile(r"\b[0-9a-f]{8}-?(?:[0-9a-f]{4}-?){3}[0-9a-f]{12}\b")


def name(patient: Patient, number: int) -> None:
    patient.mrn, patient.name = f"B{number:06}", f"Patient {number}"
    patient.index_for_search()


def _with_new_ids(text: str, mask: int, shared_ids: set[str]) -> str:
    """An id changes alike wherever it stands, inside JSON too, so that the copies refer to each other."""

    def new_id(match: re.Match[str]) -> str:
        old = match.group()
        return old if old.replace("-", "") in shared_ids else f"{int(old[:8], 16) ^ mask:08x}{old[8:]}"

    return AN_ID.sub(new_id, text)


def _copy_rows(table: Table, rows: models.QuerySet, mask: int) -> None:
    """By SQL, as making a model of each of a million rows takes minutes."""
    fields = [field for field in table._meta.concrete_fields if not isinstance(field, models.AutoField)]
    columns, places = ", ".join(f'"{field.column}"' for field in fields), ", ".join("%s" for _ in fields)
    accounts = {pk.hex for pk in User.objects.values_list("pk", flat=True)}
    with connection.cursor() as cursor:
        cursor.execute(*rows.values_list(*(field.attname for field in fields)).query.sql_with_params())
        copies = json.loads(_with_new_ids(json.dumps(cursor.fetchall(), default=str), mask, accounts))
        cursor.executemany(f"INSERT INTO {table._meta.db_table} ({columns}) VALUES ({places})", copies)


def add_copies(originals: Mapping[int, Patient], mask: int) -> None:
    """Each patient again, with all that is hers, under the number that is her key. `mask` is 32 random bits."""
    copies = []
    for number, original in originals.items():
        patient = copy(original)
        patient.pk = UUID(_with_new_ids(original.pk.hex, mask, set()))
        name(patient, number)
        copies.append(patient)
    Patient.objects.bulk_create(copies)
    for table, rows in rows_of([original.pk for original in originals.values()]).items():
        if table is not Patient:
            _copy_rows(table, rows, mask)
