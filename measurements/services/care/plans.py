"""The next visit, and discharge."""

from datetime import date

from django.utils import timezone

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from cobbtrack.accounts.permissions import Permission, require
from measurements.models import Patient
from measurements.services.alerts.evaluating import reevaluate
from measurements.services.care.checks import check_next_visit
from measurements.services.intake.registry import still_unmerged
from measurements.services.writing import check_day, writing


@writing()
def set_follow_up(patient: Patient, due_on: date | None, actor: Actor) -> None:
    """A date also ends a discharge."""
    require(actor, Permission.PLAN_VISITS)
    patient = still_unmerged(patient)
    if due_on:
        check_next_visit(due_on, patient.birth_date, "follow_up_on")
        patient.amend(discharged_on=None)
    patient.amend(follow_up_on=due_on, follow_up_set_on=timezone.localdate())
    audit.changed(actor, "set the next visit", patient.pk)
    reevaluate(patient.pk, "The follow-up date was changed.")


@writing()
def set_discharge(patient: Patient, discharged_on: date | None, actor: Actor) -> None:
    """For a discharge that was decided elsewhere. It clears the next visit; None takes the patient back."""
    require(actor, Permission.PLAN_VISITS)
    patient = still_unmerged(patient)
    if discharged_on:
        check_day(discharged_on, patient.birth_date, "discharged_on")
        patient.amend(follow_up_on=None)
    patient.amend(discharged_on=discharged_on)
    audit.changed(actor, "discharged the patient" if discharged_on else "ended the discharge", patient.pk)
    reevaluate(patient.pk, "The patient was discharged." if discharged_on else "The discharge was ended.")
