"""Prepare what release 0.1.0 stored for the new alert rules."""

from typing import Any

from django.db import migrations

SPINES_ENDS = ("T1", "T2", "L4", "L5")


def doubt_each_curve(apps: Any, schema_editor: Any) -> None:
    """Doubt used to belong to a whole film."""
    flagged = apps.get_model("measurements", "Measurement").objects.filter(status="needs_review")
    for measurement in flagged.iterator():
        edges = {vertebra["level"] for vertebra in measurement.vertebrae[:1] + measurement.vertebrae[-1:]}
        for curve in measurement.curves:
            curve["doubt"] = measurement.message
            curve["may_be_cut_short"] = bool({curve["upper"], curve["lower"]} & edges - set(SPINES_ENDS))
        measurement.may_be_no_spine = "chest film" in measurement.message or "not be a frontal" in measurement.message
        measurement.save(update_fields=["curves", "may_be_no_spine"])


def keep_closed_alerts_closed(apps: Any, schema_editor: Any) -> None:
    for alert in apps.get_model("measurements", "Alert").objects.iterator():
        alert.subject = "patient" if alert.reasons == ["overdue"] else "curve"
        for finding in alert.findings:
            finding["is_provisional"] = alert.state == "closed"
        alert.save(update_fields=["subject", "findings"])


def owe_everyone_an_evaluation(apps: Any, schema_editor: Any) -> None:
    """An evaluation also writes each patient's rows for the lists afresh."""
    apps.get_model("measurements", "WorkItem").objects.all().delete()
    versions = apps.get_model("measurements", "PolicyVersion").objects
    if apps.get_model("measurements", "Patient").objects.update(evaluated_on=None):
        versions.create(values=versions.latest("pk").values, is_upgrade=True)


class Migration(migrations.Migration):
    dependencies = [("measurements", "0008_what_headers_said")]
    operations = [
        migrations.RunPython(doubt_each_curve),
        migrations.RunPython(keep_closed_alerts_closed),
        migrations.RunPython(owe_everyone_an_evaluation),
    ]
