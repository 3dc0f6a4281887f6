"""Bringing the stored alerts into line with an evaluation."""

import uuid
from collections import Counter
from datetime import timedelta
from typing import Any

from django.utils import timezone

from cobbtrack.accounts import audit
from measurements.models import Alert
from measurements.progression.evaluation import CurveAlert
from measurements.progression.tracking import Track
from measurements.progression.wording import alert_sentence, day_text, finding_text
from measurements.services.outbound import events
from measurements.trends import Trend

EMAIL_WITHIN = timedelta(days=90)  # an older film is history: its alert is listed, but wakes nobody


def _tracking_ids(trend: Trend) -> dict[Track, uuid.UUID]:
    """Each curve keeps the id that most of its films had, whatever was added or taken away."""
    ids: dict[Track, uuid.UUID] = {}
    alerted = {alert.tracking_id for alert in trend.live_alerts}
    for track in sorted(trend.evaluation.tracks, key=lambda track: -len(track.points)):
        rows = [trend.curves[point.curve.id] for point in track.points]
        votes = Counter(row.tracking_id for row in rows if row.tracking_id and row.tracking_id not in ids.values())
        ids[track] = max(votes, key=lambda known: (known in alerted, votes[known]), default=uuid.uuid4())
        for row in rows:
            if row.tracking_id != ids[track]:
                row.amend(tracking_id=ids[track])
    return ids


def _curve_alert(alert: CurveAlert, trend: Trend) -> dict[str, Any]:
    return {
        "priority": alert.priority,
        "reasons": alert.reasons,
        "sentence": alert_sentence(alert, trend.policy),
        "film_id": uuid.UUID(alert.lead.point.film.id),
        "earlier_film_id": uuid.UUID(alert.lead.earlier.film.id),
        "findings": [
            {
                "reason": finding.reason,
                "priority": finding.priority,
                "text": finding_text(finding, trend.policy),
                "curve": finding.point.curve.id,
                "radiograph": finding.point.film.id,
                "acquired_on": finding.point.film.day.isoformat(),
                "angle": finding.angle_deg,
                "earlier_radiograph": finding.earlier.film.id,
                "earlier_angle": finding.earlier.angle_deg,
            }
            for finding in alert.findings
        ],
    }


def _update(alert: Alert, values: dict[str, Any]) -> None:
    if all(getattr(alert, name) == value for name, value in values.items()):
        return
    known, found = (
        {(f["radiograph"], f["reason"], f["priority"], f["angle"]) for f in side}
        for side in (alert.findings, values["findings"])
    )
    if found - known:  # new evidence wants a new look
        values = {**values, "state": Alert.State.OPEN, "revision": alert.revision + 1}
    # If its urgent evidence is gone, the next urgent finding is news again.
    alert.amend(**values, is_emailed=alert.is_emailed and values["priority"] == Alert.Priority.HIGH)
    events.alert_event("updated", alert)


def reconcile(trend: Trend, cause: str) -> list[Alert]:
    """Open, update and withdraw alerts, and give the live ones. `cause` is why any is withdrawn."""
    patient, ids = trend.patient, _tracking_ids(trend)
    wanted = {ids[alert.track]: _curve_alert(alert, trend) for alert in trend.evaluation.alerts}
    if due_on := trend.evaluation.overdue_since:
        sentence = f"Follow-up was due on {day_text(due_on)}, and no new film has been measured."
        wanted[patient.pk] = {
            "priority": Alert.Priority.WATCH,
            "reasons": ["overdue"],
            "sentence": sentence,
            "findings": [],
        }

    live = {alert.tracking_id: alert for alert in trend.live_alerts}
    for tracking_id in live.keys() - wanted.keys():
        alert = live.pop(tracking_id)
        alert.amend(state=Alert.State.WITHDRAWN, ended_at=timezone.now(), withdrawn_because=cause)
        events.alert_event("withdrawn", alert)
        audit.changed("system", f"withdrew alert {alert.pk}", patient.pk)
    for tracking_id, values in wanted.items():
        if tracking_id in live:
            _update(live[tracking_id], values)
        else:
            live[tracking_id] = Alert.objects.create(
                patient=patient, tracking_id=tracking_id, policy=trend.policy_version, **values
            )
            events.alert_event("opened", live[tracking_id])
            audit.changed("system", f"raised alert {live[tracking_id].pk}", patient.pk)
    recent = (trend.today - EMAIL_WITHIN).isoformat()
    for alert in live.values():
        is_news = any(finding["priority"] == "high" and finding["acquired_on"] >= recent for finding in alert.findings)
        if is_news and not alert.is_emailed and events.email_surgeons(alert):
            alert.amend(is_emailed=True)
    return list(live.values())
