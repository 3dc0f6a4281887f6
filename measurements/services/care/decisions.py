"""A surgeon's decision on a patient, which closes the alerts that it was made on."""

from collections.abc import Sequence
from datetime import date

from django.utils import timezone

from cobbtrack.accounts import audit
from cobbtrack.accounts.models import User
from cobbtrack.accounts.permissions import Permission, require
from measurements.models import Alert, Decision, Patient
from measurements.services.alerts.evaluating import reevaluate
from measurements.services.care.plans import check_visit_ahead
from measurements.services.intake.registry import still_unmerged
from measurements.services.outbound import events
from measurements.services.writing import Refusal, writing


def _check(next_visit_on: date | None, patient: Patient) -> None:
    if next_visit_on is None:
        raise Refusal("Give the date of the next visit, so that the patient is not lost to follow-up.", "next_visit_on")
    check_visit_ahead(next_visit_on, patient.birth_date, "next_visit_on")


def _close(alert: Alert, decision: Decision, surgeon: User) -> None:
    alert.amend(
        state=Alert.State.CLOSED,
        ended_at=timezone.now(),
        closed_by=surgeon,
        decision=decision.kind,
        next_visit_on=decision.next_visit_on,
        note=decision.note,
    )
    events.alert_event("closed", alert)
    audit.changed(surgeon, f"closed alert {alert.pk}", alert.patient_id)


@writing()
def decide(
    patient: Patient,
    surgeon: User,
    kind: str,
    next_visit_on: date | None,
    note: str = "",
    closing: Sequence[Alert] = (),
) -> Decision:
    """A discharge has no next visit, and any other decision ends a discharge."""
    require(surgeon, Permission.DECIDE)
    patient, today = still_unmerged(patient), timezone.localdate()
    is_discharge = kind == Decision.Kind.DISCHARGE
    if is_discharge:
        next_visit_on = None
    else:
        _check(next_visit_on, patient)
    decision = Decision.objects.create(
        patient=patient, decided_on=today, kind=kind, note=note, next_visit_on=next_visit_on, surgeon=surgeon
    )
    for alert in closing:
        _close(alert, decision, surgeon)
    plan = {"follow_up_on": next_visit_on, "discharged_on": today if is_discharge else None}
    changes = [audit.Change("decision", None, decision.get_kind_display()), *audit.differences(patient, **plan)]
    patient.amend(**plan, follow_up_set_on=today)
    audit.changed(surgeon, f"recorded decision {decision.pk}", patient.pk, changes=changes)
    reevaluate(patient.pk, "The patient was discharged." if is_discharge else "The follow-up date was changed.")
    return decision
