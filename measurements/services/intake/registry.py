"""Patients, and telling whose a film is."""

from datetime import date
from typing import Any

from django.db.models import Min
from django.utils import timezone

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from measurements.imaging.header import Header
from measurements.models import Arrival, Patient
from measurements.models.patients import identity_text, search_words
from measurements.progression.wording import day_text
from measurements.services.alerts.evaluating import reevaluate
from measurements.services.writing import Conflict, Refusal, writing

EARLIEST_BIRTH = date(1900, 1, 1)
NAMELESS = {"anonymous", "anonymized", "anonymised", "anon", "unknown", "patient"}


class OtherPatient(Conflict):
    code = "other_patient"


def find(mrn: str, birth_date: date | None) -> Patient | None:
    """By record number and birth date together: outside discs reuse numbers."""
    patient = Patient.objects.numbered(mrn).filter(birth_date=birth_date).first() if mrn and birth_date else None
    return patient and patient.surviving


def _agrees(header: Header | Arrival, patient: Patient) -> bool:
    if header.mrn and header.mrn.upper() != patient.mrn.upper():
        return False
    if header.birth_date and header.birth_date != patient.birth_date:
        return False
    named, known = set(search_words(header.patient_name)) - NAMELESS, set(search_words(patient.name))
    # Siblings share a surname and twins a birth date, so one word in common is not enough.
    return bool(header.mrn and header.birth_date) or named <= known or known <= named


def could_be(header: Header | Arrival, patient: Patient) -> bool:
    return any(_agrees(header, record) for record in (patient, *patient.duplicates.all()))


def check_identity(header: Header, patient: Patient) -> None:
    if not could_be(header, patient):
        named = identity_text(header.patient_name, header.mrn, header.birth_date)
        raise OtherPatient(f"The film's header names {named}, but the chosen patient is {patient.identity}.", "file")


def still_unmerged(patient: Patient) -> Patient:
    """The patient as they are now. Call inside `writing()`: they may have been merged since a page was opened."""
    return Patient.objects.get(pk=patient.pk).surviving


def _check(patient: Patient) -> None:
    if not EARLIEST_BIRTH <= patient.birth_date <= timezone.localdate():
        raise Refusal("The birth date must lie between 1900 and today.", "birth_date")
    if other := Patient.objects.numbered(patient.mrn).exclude(pk=patient.pk).first():
        raise Conflict(f"That record number belongs to {other.surviving.identity}.", "mrn")
    patient.index_for_search()


@writing()
def register(actor: Actor, **details: Any) -> Patient:
    patient = Patient(**details, evaluated_on=timezone.localdate())
    _check(patient)
    patient.save()
    audit.changed(actor, "created the patient", patient.pk)
    return patient


@writing()
def amend(patient: Patient, actor: Actor, **details: Any) -> None:
    patient.refresh_from_db()
    changed = {name: value for name, value in details.items() if getattr(patient, name) != value}
    for name, value in changed.items():
        setattr(patient, name, value)
    _check(patient)
    first_film_on = patient.studies.aggregate(first=Min("acquired_on"))["first"]
    if first_film_on and first_film_on < patient.birth_date:
        raise Refusal(f"The patient has a film from {day_text(first_film_on)}, before that birth date.", "birth_date")
    patient.amend(**changed, search_text=patient.search_text)
    audit.changed(actor, f"changed the patient's {', '.join(changed) or 'nothing'}", patient.pk)
    reevaluate(patient.pk, "The patient's details were changed.")
