"""Patients, and telling whose a film is."""

from datetime import date
from typing import Any

from django.db.models import Min
from django.utils import timezone

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from measurements.imaging.header import Header
from measurements.models import Alert, Arrival, Patient, Radiograph, Treatment
from measurements.models.patients import identity_text, search_words
from measurements.progression.wording import day_text
from measurements.services import events
from measurements.services.evaluating import reevaluate
from measurements.services.versions import touch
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


@writing()
def set_follow_up(patient: Patient, due_on: date | None, actor: Actor) -> None:
    patient = still_unmerged(patient)
    patient.amend(follow_up_on=due_on, follow_up_set_on=timezone.localdate())
    audit.changed(actor, "set the follow-up date", patient.pk)
    reevaluate(patient.pk, "The follow-up date was changed.")


@writing()
def merge(duplicate: Patient, kept: Patient, actor: Actor) -> None:
    duplicate, kept = still_unmerged(duplicate), still_unmerged(kept)
    if duplicate == kept:
        raise Refusal("These are one record already.")
    now, cause = timezone.now(), "Two records of this patient were merged."
    if duplicate.birth_date != kept.birth_date:
        raise Refusal(
            f"{duplicate.identity} and {kept.identity} have different birth dates. "
            "If they are one person, correct the wrong date first."
        )
    # The plan that was made last stands.
    if duplicate.follow_up_on and (
        not kept.follow_up_on or (duplicate.follow_up_set_on or date.min) > (kept.follow_up_set_on or date.min)
    ):
        kept.amend(follow_up_on=duplicate.follow_up_on, follow_up_set_on=duplicate.follow_up_set_on)
    films = list(Radiograph.objects.filter(study__patient=duplicate))
    known = kept.treatments.filter(voided_at=None)
    for treatment in duplicate.treatments.filter(voided_at=None, kind=Treatment.Kind.OPERATION):
        if known.filter(kind=treatment.kind, started_on=treatment.started_on).exists():
            treatment.amend(voided_at=now)
    for alert in duplicate.alerts.filter(tracking_id=duplicate.pk, ended_at=None):
        alert.amend(state=Alert.State.WITHDRAWN, ended_at=now, withdrawn_because=cause)
        events.alert_event("withdrawn", alert)
    moved_alerts = list(Alert.objects.live().filter(patient=duplicate).values_list("pk", flat=True))
    for rows in (duplicate.studies, duplicate.treatments, duplicate.growth, duplicate.alerts):
        rows.update(patient=kept, updated_at=now)
    duplicate.arrivals.update(patient=kept)
    duplicate.imported_rows.update(patient=kept)
    duplicate.duplicates.update(merged_into=kept, updated_at=now)
    duplicate.amend(merged_into=kept, follow_up_on=None)
    kept.amend(surgeon=kept.surgeon or duplicate.surgeon)
    for alert in Alert.objects.filter(pk__in=moved_alerts):
        events.alert_event("updated", alert)
    for film in films:
        touch(film, "amended", is_amended=True)
    audit.changed(actor, f"merged patient {duplicate.pk} into {kept.pk}", duplicate.pk, kept.pk)
    for patient in (duplicate, kept):
        reevaluate(patient.pk, cause)
