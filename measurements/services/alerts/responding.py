"""What people do to alerts and to the policy behind them."""

from datetime import date

from django.utils import timezone

from cobbtrack.accounts import audit
from cobbtrack.accounts.models import User
from measurements.models import Alert
from measurements.services.alerts.evaluating import reevaluate
from measurements.services.outbound import events
from measurements.services.writing import Conflict, Refusal, writing


def _as_seen(alert: Alert, revision: int) -> None:
    alert.refresh_from_db()
    if alert.ended_at:
        raise Conflict(f"This alert has been {alert.state} in the meantime.")
    if alert.revision != revision:
        raise Conflict("New evidence has come since you opened this alert. Read it, then decide again.")


@writing()
def acknowledge(alert: Alert, revision: int, surgeon: User) -> None:
    _as_seen(alert, revision)
    alert.amend(state=Alert.State.ACKNOWLEDGED, acknowledged_by=surgeon)
    events.alert_event("acknowledged", alert)
    audit.changed(surgeon, f"acknowledged alert {alert.pk}", alert.patient_id)
    reevaluate(alert.patient_id, "The patient was evaluated again.")


@writing()
def close(
    alert: Alert, revision: int, surgeon: User, decision: str, next_visit_on: date | None, note: str = ""
) -> None:
    _as_seen(alert, revision)
    today = timezone.localdate()
    if next_visit_on is None and decision != Alert.Decision.DISCHARGE:
        raise Refusal("Give the date of the next visit, so that the patient is not lost to follow-up.", "next_visit_on")
    if next_visit_on and next_visit_on < today:
        raise Refusal("The next visit cannot be in the past.", "next_visit_on")
    alert.amend(
        state=Alert.State.CLOSED,
        ended_at=timezone.now(),
        closed_by=surgeon,
        decision=decision,
        next_visit_on=next_visit_on,
        note=note,
    )
    alert.patient.amend(follow_up_on=next_visit_on, follow_up_set_on=today)
    events.alert_event("closed", alert)
    audit.changed(surgeon, f"closed alert {alert.pk}", alert.patient_id)
    reevaluate(alert.patient_id, "The follow-up date was changed.")
