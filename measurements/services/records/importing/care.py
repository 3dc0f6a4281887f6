"""A file's operations, braces and growth. They fill in what a record lacks, and overwrite nothing."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from uuid import UUID

from measurements.models import Growth, Treatment
from measurements.progression.wording import day_text
from measurements.services.records.details import is_unstated, label_of
from measurements.services.records.importing.plan import ImportKey, PatientRow, Plan, of_these_patients
from measurements.services.records.importing.redating import Redating
from measurements.spreadsheets.care import Facts

# As keys of imported rows have them.
OPERATION, BRACE, GROWTH = "surgery", "brace", "growth"
NOUNS = {OPERATION: "operation", BRACE: "brace", GROWTH: "growth record"}
CareRecord = Treatment | Growth


@dataclass(frozen=True)
class Slot:
    """A patient has at most one record of each kind on a day."""

    patient_id: UUID
    kind: str
    day: date

    @property
    def key(self) -> ImportKey:
        return ImportKey(self.patient_id, f"{self.day} {self.kind}")

    def __str__(self) -> str:
        return f"the {NOUNS[self.kind]} of {day_text(self.day)}"


@dataclass
class Statement:
    """All that the file says of one record."""

    source: PatientRow  # the first row that does
    facts: Facts


def _stored(plan: Plan) -> dict[Slot, CareRecord]:
    patients = [each.patient for each in plan.matched]
    records: dict[Slot, CareRecord] = {}
    for treatment in of_these_patients(Treatment.objects.filter(voided_at=None), "patient", patients):
        kind = OPERATION if treatment.kind == Treatment.Kind.OPERATION else BRACE
        records[Slot(treatment.patient_id, kind, treatment.started_on)] = treatment
    for growth in of_these_patients(Growth.objects.all(), "patient", patients):
        records[Slot(growth.patient_id, GROWTH, growth.measured_on)] = growth
    return records


def _statements(plan: Plan) -> dict[Slot, Statement]:
    statements: dict[Slot, Statement] = {}
    for each in sorted(plan.matched, key=lambda each: each.row.day):
        for kind, facts in ((OPERATION, each.row.operation), (BRACE, each.row.brace), (GROWTH, each.row.growth)):
            if not facts:
                continue
            slot = Slot(each.patient.pk, kind, facts["measured_on" if kind == GROWTH else "started_on"])
            statement = statements.setdefault(slot, Statement(each, {}))
            differing = [name for name, value in facts.items() if statement.facts.get(name, value) != value]
            if differing and kind != BRACE:  # a brace's hours change, and the latest count
                first = statement.source.row.number
                plan.notes.append(f"Row {each.row.number}: {slot} has other values in row {first}, which stay.")
                statement.facts = facts | statement.facts
            else:
                statement.facts |= facts
    return statements


def _add(plan: Plan, slot: Slot, statement: Statement) -> None:
    patient = statement.source.patient
    if slot.kind == GROWTH:
        plan.growth.append(Growth(patient=patient, **statement.facts))
    else:
        kind = Treatment.Kind.OPERATION if slot.kind == OPERATION else Treatment.Kind.BRACE
        plan.treatments.append(Treatment(patient=patient, kind=kind, **statement.facts))
    plan.keys.append(slot.key)


def _complete(plan: Plan, slot: Slot, statement: Statement, record: CareRecord) -> bool:
    """Gives whether the record gains anything."""
    differing = {name: value for name, value in statement.facts.items() if getattr(record, name) != value}
    gained = {name: value for name, value in differing.items() if is_unstated(record, name)}
    if kept := [label_of(record, name) for name in differing if name not in gained]:
        plan.notes.append(
            f"Row {statement.source.row.number}: {slot} is recorded with another {' and '.join(kept)}, which stays."
        )
    if gained:
        plan.set_values(record, **gained)
    return bool(gained)


def plan_care(plan: Plan, imported: set[ImportKey]) -> None:
    """Call after `plan_films`, which shows whether the file was sent before."""
    stored, statements = _stored(plan), _statements(plan)
    redating = Redating(plan, [each for each in plan.matched if each.row.curve and each.row.number not in plan.adding])
    imported_operations: dict[UUID, list[date]] = defaultdict(list)
    for slot in stored:
        if slot.kind == OPERATION and slot.key in imported:
            imported_operations[slot.patient_id].append(slot.day)
    for slot, statement in statements.items():
        if slot.kind == OPERATION:
            redating.has(statement.source.patient, slot.day)

    for slot, statement in statements.items():
        number = statement.source.row.number
        if slot in stored:
            if not _complete(plan, slot, statement, stored[slot]):
                continue
        elif slot.key in imported:
            continue  # someone has voided or re-dated it since
        else:
            _add(plan, slot, statement)
            if slot.kind == OPERATION:
                redating.point_out(statement.source, slot.day, imported_operations[slot.patient_id], "operation")
        plan.adding.add(number)
        if slot.kind == OPERATION:
            plan.first_operation_row = plan.first_operation_row or number
