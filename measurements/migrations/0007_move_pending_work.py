"""Work that release 0.1.0 still owed becomes jobs, and its e-mails get an account and a true state."""

from typing import Any

from django.db import migrations

NO_SERVER = "written to the outbox folder: no mail server is set"


def _name_recipients_and_alerts(apps: Any) -> None:
    alerts = {str(alert.pk): alert for alert in apps.get_model("measurements", "Alert").objects.all()}
    surgeons = {
        user.email: user for user in apps.get_model("accounts", "User").objects.order_by("is_surgeon", "is_active")
    }
    for delivery in apps.get_model("measurements", "Delivery").objects.filter(event__startswith="alert."):
        if delivery.channel == "email":
            delivery.alert = alerts.get(delivery.payload["path"].strip("/").rpartition("/")[2])
            delivery.recipient = surgeons.get(delivery.destination)
            if delivery.log and delivery.log[-1]["outcome"] == NO_SERVER:
                # It was listed as delivered, and reached nobody.
                is_still_news = delivery.alert and delivery.alert.state == "open"
                delivery.state, delivery.attempts = "pending" if is_still_news else "dropped", 0
        else:
            delivery.alert = alerts.get(delivery.payload["data"]["alert"])
        delivery.save()


def move_pending_work(apps: Any, schema_editor: Any) -> None:
    _name_recipients_and_alerts(apps)
    Job, Radiograph, Arrival, Delivery = (
        apps.get_model("measurements", name) for name in ("Job", "Radiograph", "Arrival", "Delivery")
    )
    films = Radiograph.objects.exclude(job="").order_by("queued_at")
    Job.objects.bulk_create(Job(kind="measure", subject=film.pk) for film in films)
    films.update(job="queued")
    Job.objects.bulk_create(
        Job(kind="thumbnail", subject=arrival.pk) for arrival in Arrival.objects.filter(thumbnail="", damage="")
    )
    Job.objects.bulk_create(
        Job(
            kind="deliver",
            subject=delivery.pk,
            peer=str(delivery.webhook_id or delivery.channel),
            queued_at=delivery.created_at,
            due_at=delivery.due_at,
            attempts=delivery.attempts,
        )
        for delivery in Delivery.objects.filter(state="pending")
    )


class Migration(migrations.Migration):
    dependencies = [("measurements", "0006_recall_what_was_published")]
    operations = [migrations.RunPython(move_pending_work, migrations.RunPython.noop)]
