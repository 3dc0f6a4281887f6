"""What is planned for a patient."""

from datetime import date

from django.utils import timezone

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from measurements.models import Patient
from measurements.services.alerts.evaluating import reevaluate
from measurements.services.intake.registry import still_unmerged
from measurements.services.writing import writing


@writing()
def set_follow_up(patient: Patient, due_on: date | None, actor: Actor) -> None:
    patient = still_unmerged(patient)
    patient.amend(follow_up_on=due_on, follow_up_set_on=timezone.localdate())
    audit.changed(actor, "set the follow-up date", patient.pk)
    reevaluate(patient.pk, "The follow-up date was changed.")
