"""Which of a file's angles are new, and the films that they make."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date
from uuid import UUID

from measurements.models import Radiograph
from measurements.models.films import Posture, View
from measurements.services.records.importing.plan import ImportKey, NewFilm, PatientRow, Plan, of_these_patients
from measurements.services.records.importing.redating import Redating
from measurements.spreadsheets.history_rows import CurveRow


@dataclass(frozen=True)
class Sitting:
    """One patient on one day, in one posture and brace state."""

    patient_id: UUID
    day: date
    posture: str
    in_brace: bool


@dataclass(frozen=True)
class Value:
    region: str
    side: str | None
    angle_deg: float


@dataclass(frozen=True)
class CurveEntry:
    source: PatientRow
    curve: CurveRow
    sitting: Sitting
    value: Value
    key: ImportKey


class StoredFilms:
    def __init__(self, plan: Plan) -> None:
        self.imported: dict[Sitting, set[Value]] = defaultdict(set)
        self.measured: dict[Sitting, set[Value]] = defaultdict(set)
        self.voided: set[Sitting] = set()
        self.imported_sittings: dict[UUID, set[Sitting]] = defaultdict(set)
        films = Radiograph.objects.filter(view=View.FRONTAL).select_related("study", "current")
        patients = (each.patient for each in plan.matched)
        for film in of_these_patients(films.defer("current__vertebrae"), "study__patient", patients):
            sitting = Sitting(film.study.patient_id, film.study.acquired_on, film.counted_posture, bool(film.in_brace))
            values = {Value(curve.region, curve.side, round(curve.angle_deg, 1)) for curve in film.curves}
            if film.original:
                self.measured[sitting] |= values
            elif film.is_voided:
                self.voided.add(sitting)
            else:
                self.imported[sitting] |= values
                self.imported_sittings[sitting.patient_id].add(sitting)

    def has(self, entry: CurveEntry) -> bool:
        return any(entry.value in values.get(entry.sitting, ()) for values in (self.imported, self.measured))

    def days_with(self, values: set[Value], like: Sitting) -> list[date]:
        """On which the patient has an imported film that was taken the same way, with just these values."""
        return [
            sitting.day
            for sitting in self.imported_sittings.get(like.patient_id, ())
            if replace(sitting, day=like.day) == like and self.imported[sitting] == values
        ]


def _entry(source: PatientRow, curve: CurveRow) -> CurveEntry:
    sitting = Sitting(source.patient.pk, source.row.day, curve.posture or Posture.STANDING.value, bool(curve.in_brace))
    key = f"{sitting.day} {sitting.posture} {sitting.in_brace} {curve.region} {curve.side} {curve.angle_deg}"
    value = Value(curve.region, curve.side, curve.angle_deg)
    return CurveEntry(source, curve, sitting, value, ImportKey(source.patient.pk, key))


def _new_entries(entries: list[CurveEntry], stored: StoredFilms, imported: set[ImportKey]) -> list[CurveEntry]:
    # A film that was voided to change one value comes back with all its curves.
    redone = {entry.sitting for entry in entries if entry.sitting in stored.voided and entry.key not in imported}
    new: dict[ImportKey, CurveEntry] = {}
    for entry in entries:
        was_imported = entry.key in imported and entry.sitting not in redone
        if not was_imported and not stored.has(entry):
            new.setdefault(entry.key, entry)
    return list(new.values())


def _contradiction(value: Value, dropped: set[Value]) -> str:
    """`dropped` are the sitting's imported values that the file no longer has."""
    for old in sorted(dropped, key=lambda old: old.angle_deg):
        if (old.region, old.side) == (value.region, value.side):
            return f"this curve was imported before as {old.angle_deg:g}°. To replace it, void its film first."
        if (old.region, old.angle_deg) == (value.region, value.angle_deg):
            return "this curve was imported before with another side. Void its film first."
    return ""


def _is_given_twice(curve: CurveRow, film: NewFilm) -> bool:
    place = (curve.region, curve.side, curve.upper)
    return any((other.region, other.side, other.upper) == place for other in film.curves)


def _films(entries: list[CurveEntry]) -> list[NewFilm]:
    """A sitting's rows make one film; a curve that is given twice starts another."""
    films: dict[Sitting, list[NewFilm]] = defaultdict(list)
    for entry in entries:
        with_room = [film for film in films[entry.sitting] if not _is_given_twice(entry.curve, film)]
        if with_room:
            with_room[0].curves.append(entry.curve)
        else:
            films[entry.sitting].append(NewFilm(entry.source.patient, entry.sitting.day, [entry.curve]))
    return [film for of_a_sitting in films.values() for film in of_a_sitting]


def plan_films(plan: Plan, imported: set[ImportKey]) -> None:
    entries = [_entry(each, each.row.curve) for each in plan.matched if each.row.curve]
    stored = StoredFilms(plan)
    redating = Redating(plan, [entry.source for entry in entries if entry.key in imported])
    in_file: dict[Sitting, set[Value]] = defaultdict(set)
    for entry in entries:
        in_file[entry.sitting].add(entry.value)
        redating.has(entry.source.patient, entry.sitting.day)

    new = _new_entries(entries, stored, imported)
    for entry in new:
        values, number = in_file[entry.sitting], entry.source.row.number
        redating.point_out(entry.source, entry.sitting.day, stored.days_with(values, entry.sitting), "film")
        if contradiction := _contradiction(entry.value, stored.imported.get(entry.sitting, set()) - values):
            plan.row_errors[number] = contradiction
        plan.adding.add(number)
        plan.keys.append(entry.key)
    plan.films = _films(new)
