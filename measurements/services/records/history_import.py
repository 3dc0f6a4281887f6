"""Importing a clinic's past: all of a file or none of it, and nothing twice."""

import uuid
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from django.utils import timezone

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from cobbtrack.accounts.models import User
from measurements.exchange.days import DateOrder
from measurements.exchange.history_rows import CurveRow, HistoryRow, read_history
from measurements.exchange.sheet import SheetError
from measurements.models import ImportedRow, Measurement, Patient, Radiograph, Study, TrackedCurve, Treatment
from measurements.models.patients import search_words
from measurements.services.writing import writing
from measurements.spine.levels import opposite

BATCH = 500
Place = tuple[uuid.UUID, date, str, bool, str, str | None]  # patient, day, posture, brace, region, side
RowKey = tuple[uuid.UUID, str]  # of an ImportedRow


@dataclass
class Plan:
    """What a file would add."""

    errors: list[str] = field(default_factory=list)
    patients: list[Patient] = field(default_factory=list)
    rows: list[tuple[Patient, HistoryRow]] = field(default_factory=list)
    known_rows: int = 0

    @property
    def summary(self) -> str:
        operations = sum(row.curve is None for _, row in self.rows)
        counts = {
            "new patient": len(self.patients),
            "curve value": len(self.rows) - operations,
            "operation": operations,
        }
        added = ", ".join(f"{count} {noun}{'s' * (count != 1)}" for noun, count in counts.items())
        return added + (f"; {self.known_rows} already known" if self.known_rows else "")


def _place(patient_id: uuid.UUID, day: date, curve: CurveRow) -> Place:
    return (patient_id, day, curve.posture or "standing", bool(curve.in_brace), curve.region, curve.side)


def _match_patients(rows: list[HistoryRow], plan: Plan, errors: dict[int, str]) -> list[tuple[Patient, HistoryRow]]:
    everyone = list(Patient.objects.select_related("merged_into").defer("summary"))
    by_number = {patient.mrn.upper(): patient for patient in everyone}
    # Spreadsheets drop a number's leading zeros.
    by_identity = {(patient.mrn.upper().lstrip("0"), patient.birth_date): patient for patient in everyone}
    matched = []
    for row in rows:
        identity = (row.mrn.upper().lstrip("0"), row.birth_date)
        patient = by_number.get(row.mrn.upper())
        if patient is None or patient.birth_date != row.birth_date:
            patient = by_identity.get(identity, patient)
        if patient is None:
            patient = by_number[row.mrn.upper()] = by_identity[identity] = Patient(
                mrn=row.mrn, name=row.name, birth_date=row.birth_date, sex=row.sex
            )
            patient.index_for_search()
            plan.patients.append(patient)
        is_stranger = (
            patient._state.adding
            and not set(search_words(row.name)) & set(search_words(patient.name))
            and row.name != patient.name
        )
        if patient.birth_date != row.birth_date or is_stranger:
            errors[row.number] = (
                f"record number {row.mrn} belongs to {patient.identity}, "
                f"but this row has {row.name}, born {row.birth_date}."
            )
        else:
            matched.append((patient.surviving, row))
    return matched


def _key(row: HistoryRow) -> str:
    curve = row.curve
    what = (
        (curve.posture or "standing", bool(curve.in_brace), curve.region, curve.side, curve.angle_deg)
        if curve
        else ["surgery"]
    )
    return " ".join(map(str, [row.day, *what]))


def _angles_in_force() -> dict[Place, set[float]]:
    angles = defaultdict(set)
    for film in Radiograph.objects.filter(original="").select_related("study", "current").iterator(BATCH):
        for curve in film.curves:
            stored = CurveRow(curve.region, curve.side, curve.angle_deg, film.posture, film.in_brace)
            angles[_place(film.study.patient_id, film.study.acquired_on, stored)].add(curve.angle_deg)
    return angles


def _rows_to_redo(matched: list[tuple[Patient, HistoryRow]], imported: set[RowKey]) -> set[RowKey]:
    """A film that was voided to change one value comes back with all its curves."""
    films = Radiograph.objects.filter(original="").exclude(voided_at=None).select_related("study")
    voided: dict[tuple[object, ...], set[RowKey]] = {
        (f.study.patient_id, f.study.acquired_on, f.counted_posture, bool(f.in_brace)): set() for f in films
    }
    for patient, row in matched:
        if row.curve and (film := _place(patient.pk, row.day, row.curve)[:4]) in voided:
            voided[film].add((patient.pk, _key(row)))
    return {key for keys in voided.values() if keys - imported for key in keys}


def plan_import(data: bytes, order: DateOrder | None = None) -> Plan:
    try:
        rows, errors = read_history(data, order, timezone.localdate())
    except SheetError as error:
        return Plan([str(error)])
    plan = Plan()
    matched, in_force = _match_patients(rows, plan, errors), _angles_in_force()
    imported = set(ImportedRow.objects.values_list("patient", "key"))
    operations = set(
        Treatment.objects.filter(kind=Treatment.Kind.OPERATION, voided_at=None).values_list("patient", "started_on")
    )
    imported -= _rows_to_redo(matched, imported)
    in_file = defaultdict(set)
    for patient, row in matched:
        if row.curve:
            in_file[_place(patient.pk, row.day, row.curve)].add(row.curve.angle_deg)
    for patient, row in matched:
        is_known = (patient.pk, _key(row)) in imported
        imported.add((patient.pk, _key(row)))
        if row.curve is None:
            is_known |= (patient.pk, row.day) in operations
        else:
            place = _place(patient.pk, row.day, row.curve)
            is_known |= row.curve.angle_deg in in_force[place]
            if not is_known and (replaced := in_force[place] - in_file[place]):
                errors[row.number] = (
                    f"this curve was imported before as {min(replaced):g}°. To replace it, void its film first."
                )
            elsewhere = [(*place[:5], side) for side in ("left", "right", None) if side != row.curve.side]
            if not is_known and any(row.curve.angle_deg in in_force[at] - in_file[at] for at in elsewhere):
                errors[row.number] = "this curve was imported before with another side. Void its film first."
        if is_known:
            plan.known_rows += 1
        else:
            plan.rows.append((patient, row))
    plan.errors = [f"Row {number}: {message}" for number, message in sorted(errors.items())]
    return plan


def _films(plan: Plan) -> list[tuple[Patient, date, list[CurveRow]]]:
    """A day's rows of one posture and brace state make one film; a curve given twice starts another."""
    films: dict[tuple[object, ...], list[list[CurveRow]]] = defaultdict(list)
    listed = []
    for patient, row in plan.rows:
        if curve := row.curve:
            alike = films[_place(patient.pk, row.day, curve)[:4]]
            film = next(
                (film for film in alike if all((c.region, c.side) != (curve.region, curve.side) for c in film)), None
            )
            if film is None:
                alike.append(film := [])
                listed.append((patient, row.day, film))
            film.append(curve)
    return listed


def _store(plan: Plan, author: User | None) -> None:
    studies, radiographs, measurements, tracked = [], [], [], []
    for patient, day, curves in _films(plan):
        studies.append(Study(patient=patient, acquired_on=day))
        # Stored as if seen from the front, so that the sides need no rule of their own.
        film = Radiograph(
            study=studies[-1], posture=curves[0].posture, in_brace=curves[0].in_brace, facing=Radiograph.Facing.FRONT
        )
        stored = [
            {
                "id": str(uuid.uuid4()),
                "angle_deg": c.angle_deg,
                "region": c.region,
                "convexity": c.side and opposite(c.side),
            }
            for c in curves
        ]
        measurements.append(
            Measurement(
                radiograph=film,
                version=1,
                kind=Measurement.Kind.IMPORTED,
                status=Measurement.Status.MEASURED,
                curves=stored,
                author=author,
            )
        )
        film.current_id = measurements[-1].pk
        radiographs.append(film)
        tracked += [TrackedCurve(id=str(curve["id"]), radiograph=film) for curve in stored]
    operations = [
        Treatment(patient=patient, kind=Treatment.Kind.OPERATION, started_on=row.day)
        for patient, row in plan.rows
        if not row.curve
    ]
    keys = [ImportedRow(patient=patient, key=_key(row)) for patient, row in plan.rows]
    tables: list[list[Any]] = [plan.patients, studies, radiographs, measurements, tracked, operations, keys]
    for rows in filter(None, tables):
        type(rows[0])._default_manager.bulk_create(rows, BATCH)


@writing()
def import_history(data: bytes, order: DateOrder | None, actor: Actor) -> Plan:
    """Stores nothing if the plan has errors. The patients are left owed an evaluation: call `catch_up` next."""
    plan = plan_import(data, order)
    if not plan.errors and plan.rows:
        _store(plan, actor if isinstance(actor, User) else None)
        concerned = list({patient.pk for patient, _ in plan.rows})
        for start in range(0, len(concerned), BATCH):
            Patient.objects.filter(pk__in=concerned[start : start + BATCH]).update(evaluated_on=None)
        audit.changed(actor, "imported history", *concerned)
    return plan
