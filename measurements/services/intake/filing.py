"""Storing an original, and filing it under a patient."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import Q, QuerySet

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from measurements.imaging.film import read_header
from measurements.imaging.header import Header
from measurements.models import Arrival, Patient, Radiograph, Study
from measurements.progression.wording import day_text
from measurements.services.films import measuring
from measurements.services.intake import registry
from measurements.services.records.stored_files import new_name
from measurements.services.writing import Conflict, Refusal, check_day, writing


class FiledElsewhere(Conflict):
    code = "filed_elsewhere"


@dataclass(frozen=True)
class Original:
    name: str  # in storage
    sha256: str
    header: Header


@dataclass(frozen=True)
class Circumstances:
    """How a film was taken, as far as anyone has said."""

    acquired_on: date | None = None
    posture: str = ""
    in_brace: bool | None = None
    is_lateral: bool | None = None


def delete_if_unused(name: str, sha256: str) -> None:
    if not any(model.objects.filter(sha256=sha256, original=name).exists() for model in (Radiograph, Arrival)):
        default_storage.delete(name)


@contextmanager
def storing(file: IO[bytes]) -> Iterator[Original]:
    """Store the bytes before any row refers to them. They are removed again if none comes to."""
    header, content = read_header(file), File(file)
    digest = hashlib.sha256()
    for chunk in content.chunks():
        digest.update(chunk)
    original = Original(default_storage.save(new_name("originals"), content), digest.hexdigest(), header)
    try:
        yield original
    finally:
        delete_if_unused(original.name, original.sha256)


def copies_of(original: Original, voided: bool = False) -> QuerySet[Radiograph]:
    """The same bytes, or the same DICOM image of the same day in another compression."""
    same = Q(sha256=original.sha256)
    if original.header.image_uid and original.header.acquired_on:
        same |= Q(dicom_uid=original.header.image_uid, study__acquired_on=original.header.acquired_on)
    return Radiograph.objects.filter(same, voided_at__isnull=not voided).select_related("study__patient")


def refuse_a_voided_copy(original: Original, patient: Patient) -> None:
    """So that a program that sends a film again does not undo a person's decision."""
    live, voided = (copies_of(original, voided).filter(study__patient=patient) for voided in (False, True))
    if voided.exists() and not live.exists():
        raise Conflict("This film was filed for this patient before, and voided. Staff can restore it.", "file")


def study_for(patient: Patient, acquired_on: date, dicom_uid: str, with_the_days_others: bool) -> Study:
    known = patient.studies.filter(acquired_on=acquired_on, dicom_uid=dicom_uid).exclude(radiographs__original="")
    study = known.first() if dicom_uid or with_the_days_others else None
    return study or Study.objects.create(patient=patient, acquired_on=acquired_on, dicom_uid=dicom_uid)


@writing()
def file_film(
    original: Original,
    patient: Patient,
    circumstances: Circumstances,
    actor: Actor,
    *,
    is_identity_checked: bool = False,
    with_the_days_others: bool = False,
) -> tuple[Radiograph, bool]:
    """The film, and whether it is new. `is_identity_checked` is a person's word that it is this patient's."""
    patient, header = registry.still_unmerged(patient), original.header
    copies = list(copies_of(original))
    if own := next((copy for copy in copies if copy.patient == patient), None):
        if circumstances.acquired_on not in (None, own.study.acquired_on):
            raise Conflict(
                f"This film is filed already, under {day_text(own.study.acquired_on)}. If that is wrong, fix its date.",
                "acquired_on",
            )
        return own, False
    if not is_identity_checked:
        registry.check_identity(header, patient)
        if copies:
            raise FiledElsewhere(
                f"The same film is filed under {copies[0].patient.identity}, "
                f"but the chosen patient is {patient.identity}.",
                "file",
            )
    acquired_on = circumstances.acquired_on or header.acquired_on
    if acquired_on is None:
        raise Refusal("The file does not say when the film was taken. Give the date.", "acquired_on")
    check_day(acquired_on, patient.birth_date, "acquired_on")

    is_lateral = header.is_lateral if circumstances.is_lateral is None else circumstances.is_lateral
    film = Radiograph.objects.create(
        study=study_for(patient, acquired_on, header.study_uid, with_the_days_others),
        original=original.name,
        sha256=original.sha256,
        file_format=header.format,
        dicom_uid=header.image_uid,
        view="lateral" if is_lateral else "frontal",
        posture=circumstances.posture,
        in_brace=circumstances.in_brace,
        header_hint="in brace"
        if header.brace_hint and header.posture_hint in ("", "standing")
        else header.posture_hint,
    )
    film.study.amend()
    audit.changed(
        actor, f"filed radiograph {film.pk}{', overruling its identity check' * is_identity_checked}", patient.pk
    )
    measuring.queue(film)  # a lateral view too: it needs a picture for the browser
    return film, True
