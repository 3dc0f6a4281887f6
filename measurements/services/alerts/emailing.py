"""When high alerts are e-mailed: each once, and all of one evaluation in one message."""

from collections.abc import Sequence
from datetime import date, timedelta

from measurements.models import Alert, PolicyVersion
from measurements.services.outbound import events
from measurements.trends import Trend

EMAIL_WITHIN = timedelta(days=90)  # an older film is history: its alert is listed, but wakes nobody


def _films_measured_before_the_upgrade(trend: Trend) -> set[str]:
    """What new rules find on these goes on the worklist, and sends no flood of e-mail."""
    upgrade = PolicyVersion.objects.filter(is_upgrade=True).last()
    if upgrade is None:
        return set()
    return {str(curve.radiograph_id) for curve in trend.curves.values() if curve.created_at < upgrade.created_at}


def _is_news(alert: Alert, today: date, old_film_ids: set[str]) -> bool:
    return any(
        finding["priority"] == Alert.Priority.HIGH
        and today - date.fromisoformat(finding["acquired_on"]) <= EMAIL_WITHIN
        and not {finding["radiograph"], finding["earlier_radiograph"]} <= old_film_ids
        for finding in alert.findings
    )


def email_once(trend: Trend, alerts: Sequence[Alert]) -> None:
    """`alerts` are the patient's live ones, most urgent first."""
    untold = [alert for alert in alerts if alert.priority == Alert.Priority.HIGH and not alert.is_emailed]
    if not untold:
        return
    old_film_ids = _films_measured_before_the_upgrade(trend)
    news = [alert for alert in untold if _is_news(alert, trend.today, old_film_ids)]
    if news:
        events.email_surgeons(trend.patient, news[0].get_absolute_url())
    for alert in news:
        alert.amend(is_emailed=True)
