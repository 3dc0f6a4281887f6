"""What a file would add, what is wrong with it, and what a person is asked."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from typing import Any
from uuid import UUID

from django.db import models
from django.template.defaultfilters import pluralize

from measurements.models import Growth, OutsideNumber, Patient, PossibleDuplicate, Treatment
from measurements.models.base import Record
from measurements.spreadsheets.days import DateOrder
from measurements.spreadsheets.history_rows import CurveRow, HistoryRow, Person
from measurements.spreadsheets.sheet import Sheet

IDS_AT_ONCE = 500
SAMPLE_NAMES = 6
NEW_PERSON = ""


@dataclass(frozen=True)
class Answers:
    """What the file does not settle."""

    date_order: DateOrder | None = None
    encoding: str | None = None
    # By a likeness's row: the record number of the patient that it is, or NEW_PERSON. None where nobody can be asked.
    same_as: dict[int, str] | None = None


@dataclass(frozen=True)
class Likeness:
    """Someone under an unknown number who is likely a known patient."""

    row_number: int
    person: Person
    likely: list[Patient]
    chosen: Patient | None
    is_answered: bool


@dataclass(frozen=True)
class PatientRow:
    patient: Patient
    row: HistoryRow


@dataclass(frozen=True)
class ImportKey:
    """An `ImportedRow`: something that was imported once, and so is not added again."""

    patient_id: UUID
    key: str


@dataclass
class NewFilm:
    patient: Patient
    day: date
    curves: list[CurveRow]


@dataclass
class Plan:
    file_error: str = ""
    row_errors: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    sheet: Sheet | None = None
    needs_encoding: bool = False
    needs_date_order: bool = False
    ambiguous_date: str = ""
    likenesses: list[Likeness] = field(default_factory=list)
    named: set[UUID] = field(default_factory=set)  # the stored patients whom errors and questions name
    first_operation_row: int | None = None  # that adds or completes one

    matched: list[PatientRow] = field(default_factory=list)
    adding: set[int] = field(default_factory=set)  # the numbers of the rows that add something
    patients: list[Patient] = field(default_factory=list)
    outside_numbers: list[OutsideNumber] = field(default_factory=list)
    possible_duplicates: list[PossibleDuplicate] = field(default_factory=list)
    films: list[NewFilm] = field(default_factory=list)
    treatments: list[Treatment] = field(default_factory=list)
    growth: list[Growth] = field(default_factory=list)
    completed: dict[Record, set[str]] = field(default_factory=dict)  # stored records, with the fields that they gain
    keys: list[ImportKey] = field(default_factory=list)

    def set_values(self, record: Record, **values: Any) -> None:
        for name, value in values.items():
            setattr(record, name, value)
        if not record._state.adding:
            self.completed.setdefault(record, set()).update(values)

    @property
    def errors(self) -> list[str]:
        if self.file_error:
            return [self.file_error]
        return [f"Row {number}: {message}" for number, message in sorted(self.row_errors.items())]

    @property
    def is_ready(self) -> bool:
        return not self.file_error and not self.row_errors and all(each.is_answered for each in self.likenesses)

    @property
    def rows(self) -> list[PatientRow]:
        """Those that add something."""
        return [each for each in self.matched if each.row.number in self.adding]

    @property
    def unusual_names(self) -> list[str]:
        """A few of those that a wrong encoding would garble."""
        rows = self.sheet.rows if self.sheet and not self.sheet.is_unicode else []
        names = (str(row.cells.get(column, "")) for row in rows for column in ("name", "given_name", "family_name"))
        return list(dict.fromkeys(name for name in names if not name.isascii()))[:SAMPLE_NAMES]

    @property
    def known_rows(self) -> int:
        return len(self.matched) - len(self.adding)

    @property
    def summary(self) -> str:
        operations = sum(treatment.kind == Treatment.Kind.OPERATION for treatment in self.treatments)
        counts = {
            "new patient": len(self.patients),
            "curve value": sum(len(film.curves) for film in self.films),
            "operation": operations,
        }
        rarer = {
            "brace": len(self.treatments) - operations,
            "growth record": len(self.growth),
            "outside number": len(self.outside_numbers),
        }
        counts |= {noun: count for noun, count in rarer.items() if count}
        text = ", ".join(f"{count} {noun}{pluralize(count)}" for noun, count in counts.items())
        if completed := sum(gained != {"search_text"} for gained in self.completed.values()):
            text += f", details to {completed} earlier record{pluralize(completed)}"
        return f"{text}; {self.known_rows} already known" if self.known_rows else text


def of_these_patients(rows: models.QuerySet, way: str, patients: Iterable[Patient]) -> Iterator[Any]:
    """In several queries, since a database limits how many ids one may hold."""
    ids = iter({patient.pk for patient in patients if not patient._state.adding})
    while some := list(islice(ids, IDS_AT_ONCE)):
        yield from rows.filter(**{f"{way}__in": some})
