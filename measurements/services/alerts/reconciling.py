"""Bringing the stored alerts into line with an evaluation."""

import uuid
from collections import Counter
from typing import Any

from django.utils import timezone

from cobbtrack.accounts import audit
from measurements.models import Alert
from measurements.progression.tracking import Track
from measurements.services.alerts.emailing import email_once
from measurements.services.alerts.evidence import Evidence, evidence_by_subject
from measurements.services.outbound import events
from measurements.trends import Trend


def _tracking_ids(trend: Trend) -> dict[Track, uuid.UUID]:
    """Each curve keeps the id of its live alert or of most of its films, whatever was added or taken away."""
    ids: dict[Track, uuid.UUID] = {}
    alerted = {alert.tracking_id for alert in trend.live_alerts}
    for track in sorted(trend.evaluation.tracks, key=lambda track: len(track.points), reverse=True):
        curves = trend.stored_curves(track)
        votes = Counter(curve.tracking_id for curve in curves)
        free = [known for known, _ in votes.most_common() if known and known not in ids.values()]
        preferred = [known for known in free if known in alerted] or free
        ids[track] = preferred[0] if preferred else uuid.uuid4()
        for curve in curves:
            if curve.tracking_id != ids[track]:
                curve.amend(tracking_id=ids[track])
    return ids


def _is_known(finding: dict[str, Any], alert: Alert) -> bool:
    """The same value on the same film, and no more urgent, unless only because its doubt was signed away."""
    for known in alert.findings:
        is_same_value = all(known.get(key) == finding.get(key) for key in ("radiograph", "angle", "value"))
        is_no_worse = finding["priority"] == Alert.Priority.WATCH or known["priority"] == Alert.Priority.HIGH
        if is_same_value and (is_no_worse or known["is_provisional"]):
            return True
    return False


def _update(alert: Alert, evidence: Evidence) -> None:
    if all(getattr(alert, name) == value for name, value in evidence.items()):
        return
    if not all(_is_known(finding, alert) for finding in evidence["findings"]):
        evidence = {**evidence, "state": Alert.State.OPEN, "revision": alert.revision + 1}
    if changes := audit.differences(alert, priority=evidence["priority"]):
        audit.changed(audit.SYSTEM, f"changed alert {alert.pk}", alert.patient_id, changes=changes)
    # If its urgent evidence is gone, the next urgent finding is news again.
    alert.amend(**evidence, is_emailed=alert.is_emailed and evidence["priority"] == Alert.Priority.HIGH)
    events.alert_event("updated", alert)


def _withdraw(alert: Alert, cause: str) -> None:
    alert.amend(state=Alert.State.WITHDRAWN, ended_at=timezone.now(), withdrawn_because=cause)
    events.alert_event("withdrawn", alert)
    audit.changed(audit.SYSTEM, f"withdrew alert {alert.pk}", alert.patient_id)


def _open(trend: Trend, tracking_id: uuid.UUID, evidence: Evidence) -> Alert:
    alert = Alert.objects.create(
        patient=trend.patient, tracking_id=tracking_id, policy=trend.policy_version, **evidence
    )
    events.alert_event("opened", alert)
    priority = audit.Change("priority", None, alert.get_priority_display())
    audit.changed(audit.SYSTEM, f"raised alert {alert.pk}", alert.patient_id, changes=[priority])
    return alert


def reconcile(trend: Trend, cause: str) -> list[Alert]:
    """Open, update and withdraw alerts, and give the live ones, most urgent first. `cause` is why any is withdrawn."""
    wanted = evidence_by_subject(trend, _tracking_ids(trend))
    live = []
    for alert in trend.live_alerts:
        if evidence := wanted.pop(alert.tracking_id, None):
            _update(alert, evidence)
            live.append(alert)
        else:
            _withdraw(alert, cause)
    live += [_open(trend, tracking_id, evidence) for tracking_id, evidence in wanted.items()]
    live = Alert.most_urgent_first(live)
    email_once(trend, live)
    return live
