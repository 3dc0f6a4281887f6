"""Acting on the ruling: a film is filed, counted once, left for staff or refused."""

from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Literal

from django.db import transaction
from django.db.models import Q

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from cobbtrack.accounts.models import User
from measurements.models import Arrival, Patient, Radiograph, Study
from measurements.services.alerts.evaluating import reevaluate
from measurements.services.films import measuring
from measurements.services.intake import originals
from measurements.services.intake.deciding import Ruling, Verdict, decide
from measurements.services.intake.incoming import Circumstances, Incoming
from measurements.services.intake.originals import Original
from measurements.services.writing import Conflict, writing


@dataclass(frozen=True)
class Outcome:
    """What became of one file. The message may name patients: show it, and do not store it."""

    kind: Literal["filed", "duplicate", "waiting", "held", "skipped", "refused"]
    message: str = ""
    film: Radiograph | None = None  # if it is filed, now or before


def study_for(patient: Patient, acquired_on: date, dicom_uid: str, joins_the_days_films: bool) -> Study:
    known = patient.studies.filter(acquired_on=acquired_on, dicom_uid=dicom_uid).exclude(radiographs__original="")
    study = known.first() if dicom_uid or joins_the_days_films else None
    return study or Study.objects.create(patient=patient, acquired_on=acquired_on, dicom_uid=dicom_uid)


def stop_waiting(arrival: Arrival) -> None:
    """Call inside `writing()`."""
    Arrival.objects.filter(pk=arrival.pk).delete()
    transaction.on_commit(partial(originals.delete_files_of, arrival))


def _file(original: Original, incoming: Incoming, patient: Patient, actor: Actor) -> Radiograph:
    header, stated = original.header, replace(incoming.stated, acquired_on=incoming.circumstances.acquired_on)
    # A waiting copy goes, and what staff chose for it stays. One that waits for another patient is now held.
    for arrival in Arrival.objects.filter(Q(patient=patient) | Q(patient=None), picture_key=original.picture_key):
        stated = stated.or_else(Circumstances.kept_for(arrival))
        stop_waiting(arrival)
    taken = stated.or_else(incoming.described)
    assert taken.acquired_on
    # A program reads its film's result from the study that it is given, so there each picture starts its own.
    joins_the_days_films = isinstance(actor, User)
    film = Radiograph.objects.create(
        study=study_for(patient, taken.acquired_on, header.study_uid, joins_the_days_films),
        original=original.name,
        sha256=original.sha256,
        picture_key=original.picture_key,
        file_format=header.format,
        dicom_uid=header.image_uid,
        header_mrn=header.mrn,
        header_name=header.patient_name,
        header_birth_date=header.birth_date,
        view=taken.view,
        posture=taken.posture,
        in_brace=taken.in_brace,
    )
    film.study.amend()
    overruling = ", overruling its identity check" if incoming.is_checked else ""
    audit.changed(actor, f"filed film {film.pk}{overruling}", patient.pk)
    measuring.queue(film)  # of any view: each needs a picture for the browser
    reevaluate(patient.pk, "A film was added.")
    return film


def _count_once(incoming: Incoming, ruling: Ruling) -> Outcome:
    assert ruling.copy
    if incoming.stated.acquired_on not in (None, ruling.copy.study.acquired_on):
        raise Conflict(f"{ruling.message} If that is wrong, fix its date.", "acquired_on")
    return Outcome("duplicate", f"{ruling.message} It counts once, and its details stay as they are.", ruling.copy)


@writing()
def file_or_refuse(original: Original, incoming: Incoming, actor: Actor) -> Outcome:
    """Gives "filed" or "duplicate", or raises a Refusal."""
    ruling = decide(incoming)
    if ruling.verdict == Verdict.DUPLICATE:
        return _count_once(incoming, ruling)
    if ruling.verdict != Verdict.FILE or ruling.patient is None:
        raise ruling.refusal()
    return Outcome("filed", film=_file(original, incoming, ruling.patient, actor))
