"""Files as they come in: dropped, zipped or sent by a PACS."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Literal

from django.conf import settings
from django.core.files.storage import default_storage

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from cobbtrack.storage import DISK_FULL, is_disk_full
from measurements.imaging.archives import is_archive, open_archive
from measurements.imaging.errors import NotAnImage, UnreadableFilm, check_file_size
from measurements.imaging.film import read_header
from measurements.models import Arrival, Patient, Radiograph
from measurements.progression.wording import day_text
from measurements.services.films import measuring
from measurements.services.intake import filing, registry
from measurements.services.intake.filing import Circumstances, Original
from measurements.services.writing import Conflict, Refusal, writing


@dataclass(frozen=True)
class Outcome:
    file_name: str
    kind: Literal["waiting", "held", "duplicate", "skipped", "refused"]
    message: str


def _doubt(original: Original, patient: Patient | None) -> str:
    """Why this film must not be filed without a second look."""
    claimant = patient or Patient.objects.numbered(original.header.mrn).first()
    try:
        if claimant:
            registry.check_identity(original.header, claimant.surviving)
    except Conflict as conflict:
        return (
            str(conflict)
            if patient
            else str(conflict).replace("the chosen patient is", "that record number belongs to")
        )
    if copy := filing.copies_of(original).first():
        return f"The same film is filed under {copy.patient.identity}."
    voided = filing.copies_of(original, voided=True).first()
    return f"The same film was filed before, and voided: {voided.void_reason}" if voided else ""


def _outcome(arrival: Arrival, file_name: str) -> Outcome:
    if arrival.held_because:
        return Outcome(file_name, "held", arrival.held_because)
    if arrival.patient:
        return Outcome(file_name, "waiting", f"For {arrival.patient.identity}.")
    return Outcome(
        file_name,
        "waiting",
        f"For a new patient, {arrival.identity}." if arrival.proposes_a_patient else "Choose its patient.",
    )


@writing()
def hold(
    original: Original, file_name: str, patient: Patient | None, given: Circumstances, actor: Actor, because: str = ""
) -> Outcome:
    """Keep a stored film until staff confirm it."""
    header = original.header
    patient = patient or registry.find(header.mrn, header.birth_date)
    if copy := filing.copies_of(original).filter(study__patient=patient).first():
        return Outcome(
            file_name, "duplicate", f"Filed already, under {day_text(copy.study.acquired_on)}. It counts once."
        )
    if waiting := Arrival.objects.filter(sha256=original.sha256).first():
        if patient is None or patient == waiting.patient:
            return Outcome(file_name, "duplicate", "This film is waiting in the list already.")
        if waiting.patient:
            because = f"The same film was added for {waiting.patient.identity} and for {patient.identity}."
        waiting.patient, waiting.held_because = patient, because or _doubt(original, patient)
        waiting.save(update_fields=["patient", "held_because"])
        return _outcome(waiting, file_name)
    arrival = Arrival.objects.create(
        file_name=file_name[-255:],
        original=original.name,
        sha256=original.sha256,
        patient=patient,
        held_because=because or _doubt(original, patient),
        mrn=header.mrn,
        patient_name=header.patient_name,
        birth_date=header.birth_date,
        sex=header.sex,
        acquired_on=given.acquired_on or header.acquired_on,
        is_lateral=header.is_lateral,
        posture=given.posture or header.posture_hint,
        in_brace=given.in_brace if given.in_brace is not None else header.brace_hint or None,
    )
    audit.changed(actor, f"received film {arrival.pk}", *([patient.pk] if patient else []))
    measuring.queue_thumbnail(arrival)
    return _outcome(arrival, file_name)


def _take(file: IO[bytes], file_name: str, patient: Patient | None, actor: Actor) -> Outcome:
    try:
        with filing.storing(file) as original:
            return hold(original, file_name, patient, Circumstances(), actor)
    except UnreadableFilm as error:
        return Outcome(file_name, "skipped" if isinstance(error, NotAnImage) else "refused", str(error))


def _take_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, patient: Patient | None, actor: Actor) -> Outcome:
    name = member.filename
    try:
        check_file_size(member.file_size)
        with archive.open(member) as packed, tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as file:
            shutil.copyfileobj(packed, file)
            file.seek(0)
            if is_archive(file):
                return Outcome(
                    name, "skipped", "A zip file inside a zip file is not opened. If it holds films, drop it by itself."
                )
            return _take(file, name, patient, actor)
    except UnreadableFilm as error:
        return Outcome(name, "refused", str(error))
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError) as error:
        return Outcome(
            name,
            "refused",
            DISK_FULL
            if is_disk_full(error)
            else "This file is damaged, or packed in an unusual way. Unpack the zip file and drop the folder.",
        )


def take_dropped(file: IO[bytes], file_name: str, patient: Patient | None, actor: Actor) -> Iterator[Outcome]:
    """One outcome for a file, or one for each file of a zip."""
    if not is_archive(file):
        yield _take(file, file_name, patient, actor)
        return
    try:
        archive, members = open_archive(file)
    except UnreadableFilm as error:
        yield Outcome(file_name, "refused", str(error))
        return
    if "[Content_Types].xml" in archive.namelist():
        yield Outcome(file_name, "skipped", "The file is an office document, not a film.")
        return
    for member in members:
        yield _take_member(archive, member, patient, actor)


def take_from_pacs(file: IO[bytes], actor: Actor) -> None:
    """File it if it is plainly one known patient's; otherwise it waits for staff."""
    with filing.storing(file) as original:
        patient, because = registry.find(original.header.mrn, original.header.birth_date), ""
        if patient and not filing.copies_of(original, voided=True).exists():
            try:
                filing.file_film(original, patient, Circumstances(), actor)
                return
            except Refusal as refusal:
                because = str(refusal)
        hold(original, f"Sent by {actor}", patient, Circumstances(), actor, because)


def _patient_for(arrival: Arrival, mrn: str, actor: Actor) -> Patient:
    if known := Patient.objects.numbered(mrn).first():
        return known.surviving
    if arrival.proposes_a_patient and mrn.upper() == arrival.mrn.upper():
        return registry.register(
            actor, mrn=arrival.mrn, name=arrival.patient_name, birth_date=arrival.birth_date, sex=arrival.sex or "O"
        )
    raise Refusal("No patient has this record number. Check it, or add the patient first.", "mrn")


def confirm(arrival: Arrival, mrn: str, circumstances: Circumstances, checked_for: str, actor: Actor) -> Radiograph:
    """File a waiting film. `checked_for` is the id of the patient for whom a person overruled a hold."""
    with arrival.original.open("rb") as file:
        original = Original(str(arrival.original.name), arrival.sha256, read_header(file))
    try:
        with writing():
            if not Arrival.objects.filter(pk=arrival.pk).delete()[0]:
                raise Refusal("Someone else has dealt with this film.")
            patient = _patient_for(arrival, mrn, actor)
            is_checked = checked_for == str(patient.pk)
            film, _ = filing.file_film(
                original, patient, circumstances, actor, is_identity_checked=is_checked, with_the_days_others=True
            )
    except (registry.OtherPatient, filing.FiledElsewhere) as doubt:
        with writing():
            Arrival.objects.filter(pk=arrival.pk).update(
                patient=_patient_for(arrival, mrn, actor), held_because=str(doubt)
            )
        raise
    _delete_files(arrival)
    return film


def discard(arrival: Arrival, actor: Actor) -> None:
    with writing():
        Arrival.objects.filter(pk=arrival.pk).delete()
        audit.changed(actor, f"discarded film {arrival.pk}", *([arrival.patient_id] if arrival.patient_id else []))
    _delete_files(arrival)


def _delete_files(arrival: Arrival) -> None:
    filing.delete_if_unused(str(arrival.original.name), arrival.sha256)
    if arrival.thumbnail.name:
        default_storage.delete(arrival.thumbnail.name)
