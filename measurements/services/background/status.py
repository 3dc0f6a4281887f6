"""Whether the background work is getting done."""

import shutil
import socket
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Count, Max, Min
from django.utils import timezone

from measurements.models import Delivery, Heartbeat, Measurement, Patient, Radiograph, WorkItem

STALLED_AFTER = timedelta(seconds=90)
SILENT_AFTER = timedelta(seconds=60)
ROLES = ("worker", "scheduler")


def beat(role: str, process_id: int) -> None:
    now = timezone.now()
    name = f"{role} {process_id} on {socket.gethostname()}"
    if not Heartbeat.objects.filter(name=name).update(seen_at=now):
        Heartbeat.objects.filter(seen_at__lt=now - timedelta(hours=1)).delete()
        Heartbeat.objects.update_or_create(name=name, defaults={"role": role, "seen_at": now})


def is_alive(role: str, on_this_host: bool = False) -> bool:
    beats = Heartbeat.objects.filter(role=role, seen_at__gt=timezone.now() - SILENT_AFTER)
    return beats.filter(name__endswith=f" on {socket.gethostname()}" if on_this_host else "").exists()


def _pending() -> dict[str, Any]:
    return Radiograph.objects.filter(job__in=Radiograph.Job.values).aggregate(
        count=Count("pk"), oldest=Min("queued_at")
    )


def stalled_since() -> datetime | None:
    """A film has waited too long, and no other has been measured meanwhile: a long queue that moves is no stall."""
    oldest, long_ago = _pending()["oldest"], timezone.now() - STALLED_AFTER
    if oldest is None or oldest > long_ago:
        return None
    return (
        None
        if Measurement.objects.filter(created_at__gt=long_ago, kind=Measurement.Kind.AUTOMATIC).exists()
        else oldest
    )


def report() -> dict[str, Any]:
    deliveries = Delivery.objects.exclude(state=Delivery.State.DELIVERED).values_list("state").annotate(Count("pk"))
    pending = _pending()
    return {
        "pending": pending,
        "queue_age_s": pending["oldest"] and round((timezone.now() - pending["oldest"]).total_seconds()),
        "stalled_since": stalled_since(),
        "roles": [
            {
                "name": role,
                "is_alive": is_alive(role),
                **Heartbeat.objects.filter(role=role).aggregate(seen_at=Max("seen_at")),
            }
            for role in ROLES
        ],
        "heartbeats": Heartbeat.objects.filter(seen_at__gt=timezone.now() - SILENT_AFTER).order_by("name"),
        "patients_with_failures": WorkItem.objects.filter(kind=WorkItem.Kind.FAILED).count(),
        "evaluations_owed": Patient.objects.filter(evaluated_on=None).count(),
        "deliveries": dict(deliveries),
        "free_bytes": shutil.disk_usage(settings.DATA_DIR).free,
        "has_mail_server": "smtp" in settings.EMAIL_BACKEND,
    }
