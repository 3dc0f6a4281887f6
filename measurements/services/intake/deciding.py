"""The one decision on every film that comes in: whose it is, and whether it may be filed."""

from dataclasses import dataclass
from enum import StrEnum

from measurements.identity.people import Difference
from measurements.models import Patient, Radiograph
from measurements.progression.wording import day_text
from measurements.services.intake import matching
from measurements.services.intake.incoming import Incoming
from measurements.services.writing import Conflict, Refusal, day_fault


class Verdict(StrEnum):
    FILE = "file"
    DUPLICATE = "duplicate"
    # Held, until a person overrules or chooses another patient.
    OTHER_PATIENT = "other_patient"
    FILED_ELSEWHERE = "filed_elsewhere"
    VOIDED_BEFORE = "voided_before"
    ADDED_FOR_TWO = "added_for_two"
    # Waiting, until a person gives what is missing.
    NO_PATIENT = "no_patient"
    NO_DATE = "no_date"


HOLDS = {Verdict.OTHER_PATIENT, Verdict.FILED_ELSEWHERE, Verdict.VOIDED_BEFORE, Verdict.ADDED_FOR_TWO}


class OtherPatient(Conflict):
    code = "other_patient"


class FiledElsewhere(Conflict):
    code = "filed_elsewhere"


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    patient: Patient | None = None  # whose it is; if it is held, whose it would be
    message: str = ""  # to be shown, and never stored: it names patients
    copy: Radiograph | None = None
    other: Patient | None = None  # a second patient whom the message names

    @property
    def is_held(self) -> bool:
        return self.verdict in HOLDS

    @property
    def patients_named(self) -> list[Patient]:
        return [patient for patient in (self.patient, self.other) if patient]

    def refusal(self) -> Refusal:
        """For a way in that cannot leave the film with staff."""
        kinds = {Verdict.OTHER_PATIENT: OtherPatient, Verdict.FILED_ELSEWHERE: FiledElsewhere}
        kind = kinds.get(self.verdict, Conflict if self.is_held else Refusal)
        field = "acquired_on" if self.verdict == Verdict.NO_DATE else "file"
        return kind(self.message, field, names=self.patients_named)


def _names_another(incoming: Incoming, patient: Patient) -> Ruling | None:
    differences = matching.differences_from(incoming.named, patient)
    if not differences:
        return None
    named, known = (one.text(Difference.SEX in differences) for one in (incoming.named, patient.identity))
    whose = "the chosen patient is" if incoming.chosen else "that record number belongs to"
    message = f"The film's header names {named}, but {whose} {known}. They differ in {' and '.join(differences)}."
    return Ruling(Verdict.OTHER_PATIENT, patient, message)


def _is_filed_elsewhere(patient: Patient | None, copies: list[Radiograph]) -> Ruling | None:
    for copy in copies:
        if not copy.is_voided:
            message = f"The same film is filed under {copy.patient.identity}."
            return Ruling(Verdict.FILED_ELSEWHERE, patient, message, copy, copy.patient)
    return None


def _was_voided(patient: Patient, copies: list[Radiograph]) -> Ruling | None:
    """So that a program that sends a film again does not undo a person's decision."""
    for copy in copies:
        if copy.is_voided and copy.patient == patient:
            reason = copy.void_reason.rstrip(".")
            message = f"This film was filed for this patient before, and voided: {reason}. Staff can restore it."
            return Ruling(Verdict.VOIDED_BEFORE, patient, message, copy)
    return None


def _was_added_for_two(incoming: Incoming, patient: Patient) -> Ruling | None:
    other = incoming.also_added_for and incoming.also_added_for.surviving
    if other is None or other == patient:
        return None
    message = f"The same film was added for {other.identity} and for {patient.identity}."
    return Ruling(Verdict.ADDED_FOR_TWO, patient, message, other=other)


def _without_a_patient(incoming: Incoming, copies: list[Radiograph]) -> Ruling:
    number = incoming.named.without_dummies().mrn
    owner = matching.owner(number) if number else None
    doubt = _is_filed_elsewhere(None, copies) or (owner and _names_another(incoming, owner))
    return doubt or Ruling(Verdict.NO_PATIENT, message="Choose its patient.")


def decide(incoming: Incoming) -> Ruling:
    """Changes nothing. To act on the ruling, call it inside `writing()`."""
    copies = list(Radiograph.objects.filter(picture_key=incoming.picture_key).select_related("study__patient"))
    if incoming.chosen:
        patient: Patient | None = Patient.objects.get(pk=incoming.chosen.pk).surviving
    else:
        patient = matching.known(incoming.named)
    if patient is None:
        return _without_a_patient(incoming, copies)

    for copy in copies:
        if copy.patient == patient and not copy.is_voided:
            message = f"This film is filed already, under {day_text(copy.study.acquired_on)}."
            return Ruling(Verdict.DUPLICATE, patient, message, copy)

    doubt = (
        _names_another(incoming, patient)
        or _is_filed_elsewhere(patient, copies)
        or _was_voided(patient, copies)
        or _was_added_for_two(incoming, patient)
    )
    if doubt and not incoming.is_checked:
        return doubt

    acquired_on = incoming.circumstances.acquired_on
    if acquired_on is None:
        return Ruling(Verdict.NO_DATE, patient, "The file does not say when the film was taken. Give the date.")
    if fault := day_fault(acquired_on, patient.birth_date):
        return Ruling(Verdict.NO_DATE, patient, fault)
    return Ruling(Verdict.FILE, patient)
