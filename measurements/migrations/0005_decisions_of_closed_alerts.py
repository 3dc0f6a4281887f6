from typing import Any

from django.db import migrations
from django.utils import timezone


def copy_decisions(apps: Any, schema_editor: Any) -> None:
    """Alerts that one surgeon closed alike on one day were one decision."""
    alert_model, decision_model = apps.get_model("measurements", "Alert"), apps.get_model("measurements", "Decision")
    decisions, latest = {}, {}
    for alert in alert_model.objects.filter(state="closed").order_by("ended_at"):
        values = {
            "patient_id": alert.patient_id,
            "decided_on": timezone.localdate(alert.ended_at),
            "kind": alert.decision,
            "note": alert.note,
            "next_visit_on": alert.next_visit_on,
            "surgeon_id": alert.closed_by_id,
        }
        decision = decision_model(**values, created_at=alert.ended_at, updated_at=alert.ended_at)
        decisions[tuple(values.values())] = latest[alert.patient_id] = decision
    decision_model.objects.bulk_create(decisions.values())

    # Whoever was given a date all the same, or has had a film since, stays in follow-up.
    patients = apps.get_model("measurements", "Patient").objects.filter(follow_up_on=None, merged_into=None)
    for decision in latest.values():
        if decision.kind == "discharge":
            patient = patients.filter(pk=decision.patient_id).exclude(studies__acquired_on__gt=decision.decided_on)
            patient.update(discharged_on=decision.decided_on)


class Migration(migrations.Migration):
    dependencies = [("measurements", "0004_views")]

    operations = [migrations.RunPython(copy_decisions, migrations.RunPython.noop)]
