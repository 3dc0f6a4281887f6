"""What people do to alerts and to the policy behind them."""

from datetime import date

from cobbtrack.accounts import audit
from cobbtrack.accounts.models import User
from measurements.models import Alert
from measurements.services.alerts.evaluating import reevaluate
from measurements.services.care import decisions
from measurements.services.outbound import events
from measurements.services.writing import Conflict, writing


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
    decisions.decide(alert.patient, surgeon, decision, next_visit_on, note, closing=[alert])
