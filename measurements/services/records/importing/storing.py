"""Storing a plan, unless a colleague has changed what it rests on."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from django.db import IntegrityError, OperationalError

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from cobbtrack.accounts.models import AuditEvent, User
from measurements.models import (
    Growth,
    ImportedRow,
    Measurement,
    OutsideNumber,
    Patient,
    PossibleDuplicate,
    Radiograph,
    Study,
    TrackedCurve,
    Treatment,
)
from measurements.models.base import Record
from measurements.services.records.importing.plan import NewFilm, Plan
from measurements.services.records.importing.staging import Staging
from measurements.spine.levels import opposite
from measurements.spreadsheets.history_rows import CurveRow

FINISHED = "finished a history import"
FLAGGED = "It was flagged for review in the file that it was imported from."
DEADLOCK = "40P01"  # PostgreSQL's code


class Overtaken(Exception):
    """Nothing was stored: the file must be planned again."""


@dataclass(frozen=True)
class FilmIds:
    study: UUID
    radiograph: UUID
    measurement: UUID
    curves: list[UUID]


def _ids(films: list[NewFilm]) -> list[FilmIds]:
    """In rising order, in which a database indexes them several times faster."""
    count = sum(3 + len(film.curves) for film in films)
    ids = iter(sorted((uuid4() for _ in range(count)), key=lambda id: id.int))
    return [FilmIds(next(ids), next(ids), next(ids), [next(ids) for _ in film.curves]) for film in films]


def _stored_curve(curve: CurveRow, curve_id: UUID) -> dict[str, Any]:
    convexity = curve.side and opposite(curve.side)
    stored = {"id": str(curve_id), "angle_deg": curve.angle_deg, "region": curve.region, "convexity": convexity}
    stated = {"upper": curve.upper, "apex": curve.apex, "lower": curve.lower, "doubt": curve.is_flagged and FLAGGED}
    return stored | {name: value for name, value in stated.items() if value}


class _FilmRows:
    """Made one at a time, as 50,000 films' rows would take hundreds of megabytes."""

    def __init__(self, films: list[NewFilm], author: User | None, at: datetime) -> None:
        oldest_first = sorted(films, key=lambda film: (film.patient.pk.int, film.day))
        self.films = list(zip(oldest_first, _ids(oldest_first), strict=True))
        self.author_id = author.pk if author else None
        self.times = {"created_at": at, "updated_at": at}

    def studies(self) -> Iterator[Study]:
        for film, ids in self.films:
            yield Study(id=ids.study, patient_id=film.patient.pk, acquired_on=film.day, **self.times)

    def radiographs(self) -> Iterator[Radiograph]:
        for film, ids in self.films:
            yield Radiograph(
                id=ids.radiograph,
                study_id=ids.study,
                current_id=ids.measurement,
                posture=film.curves[0].posture,
                in_brace=film.curves[0].in_brace,
                facing=Radiograph.Facing.FRONT,  # as if seen so, so that the sides need no rule of their own
                **self.times,
            )

    def measurements(self) -> Iterator[Measurement]:
        for film, ids in self.films:
            is_flagged = any(curve.is_flagged for curve in film.curves)
            yield Measurement(
                id=ids.measurement,
                radiograph_id=ids.radiograph,
                version=1,
                kind=Measurement.Kind.IMPORTED,
                status=Measurement.Status.NEEDS_REVIEW if is_flagged else Measurement.Status.MEASURED,
                message=FLAGGED if is_flagged else "",
                curves=list(map(_stored_curve, film.curves, ids.curves)),
                author_id=self.author_id,
                **self.times,
            )

    def tracked_curves(self) -> Iterator[TrackedCurve]:
        """Curves that the file gives one label are linked, as a surgeon would link them."""
        last_with_label: dict[tuple[UUID, str], UUID] = {}
        for film, ids in self.films:
            for curve, curve_id in zip(film.curves, ids.curves, strict=True):
                earlier = last_with_label.get((film.patient.pk, curve.label))
                same_as = None if earlier in ids.curves else earlier
                yield TrackedCurve(id=curve_id, radiograph_id=ids.radiograph, same_as_id=same_as, **self.times)
                if curve.label:
                    last_with_label[film.patient.pk, curve.label] = curve_id


def _stage(staging: Staging, plan: Plan, actor: Actor, at: datetime) -> None:
    for record in (*plan.patients, *plan.treatments, *plan.growth, *plan.completed):
        record.updated_at = at
    films = _FilmRows(plan.films, actor if isinstance(actor, User) else None, at)
    staging.insert(Study, films.studies())
    staging.insert(Radiograph, films.radiographs())
    staging.insert(Measurement, films.measurements())
    staging.insert(TrackedCurve, films.tracked_curves())
    staging.insert(Treatment, sorted(plan.treatments, key=lambda row: row.pk))
    staging.insert(Growth, sorted(plan.growth, key=lambda row: row.pk))
    keys = sorted(plan.keys, key=lambda key: key.patient_id.int)
    staging.insert(ImportedRow, (ImportedRow(patient_id=key.patient_id, key=key.key) for key in keys))
    staging.insert(OutsideNumber, plan.outside_numbers)
    staging.insert(PossibleDuplicate, plan.possible_duplicates)
    concerned = {each.patient for each in plan.rows} | set(plan.patients)
    ids = [patient.pk for patient in concerned]
    staging.insert(AuditEvent, audit.events(actor, AuditEvent.Kind.CHANGE, "imported history", ids))
    staging.insert(Patient, sorted(plan.patients, key=lambda row: row.pk))

    alike: dict[tuple[type[Record], frozenset[str]], list[Record]] = defaultdict(list)
    for record, names in plan.completed.items():
        alike[type(record), frozenset(names)].append(record)
    for (model, gained), records in alike.items():
        staging.update(model, records, {*gained, "updated_at"})
    owed = (Patient(pk=patient.pk, evaluated_on=None) for patient in concerned if not patient._state.adding)
    staging.update(Patient, owed, ["evaluated_on"])


def _is_overtaken(plan: Plan, planned: dict[UUID, Patient], since: datetime) -> bool:
    """Other work goes on meanwhile. Only a change to something that the plan read makes it wrong."""
    if AuditEvent.objects.filter(at__gt=since, patient_id=None, what=FINISHED).exists():
        return True
    for patient in Patient.objects.filter(updated_at__gt=since):
        then = planned.get(patient.pk)
        if then and (patient.merged_into_id or patient.identity != then.identity or patient in plan.completed):
            return True
    care = (*plan.treatments, *plan.growth, *plan.completed)
    cared_for = {record.patient_id for record in care if isinstance(record, Treatment | Growth)}
    for model in (Treatment, Growth):
        if cared_for.intersection(model.objects.filter(updated_at__gt=since).values_list("patient", flat=True)):
            return True
    return False


def store(plan: Plan, actor: Actor, planned_at: datetime) -> None:
    planned, summary = {each.patient.pk: each.patient for each in plan.matched}, plan.summary

    def check_and_sign() -> None:
        if _is_overtaken(plan, planned, planned_at):
            raise Overtaken
        audit.changed(actor, FINISHED, changes=[audit.Change("added", None, summary)])

    with Staging() as staging:
        _stage(staging, plan, actor, planned_at)
        try:
            staging.commit(check_and_sign)
        except IntegrityError as error:  # a new patient's number was taken meanwhile, or a known one was erased
            raise Overtaken from error
        except OperationalError as error:
            if getattr(error.__cause__, "sqlstate", "") == DEADLOCK:  # the same, while it is still going on
                raise Overtaken from error
            raise
