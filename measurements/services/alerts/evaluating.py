"""The one path that every change ends in."""

import time
from uuid import UUID

from django.db.models import F, Q
from django.utils import timezone

from measurements.models import Patient, WorkItem
from measurements.services.alerts.reconciling import reconcile
from measurements.services.care import worklist
from measurements.services.films import versions
from measurements.services.writing import writing
from measurements.trends import trend_of

PAUSE_EVERY_S = 0.25


def reevaluate(patient_id: UUID, cause: str) -> None:
    """Call inside `writing()`. `cause` is the sentence given to any alert that is withdrawn."""
    trend = trend_of(Patient.objects.get(pk=patient_id))
    alerts = reconcile(trend, cause)
    versions.note_mirrored(patient_id, trend.evaluation.mirrored_film_ids)
    WorkItem.objects.filter(patient=patient_id).delete()
    WorkItem.objects.bulk_create(worklist.work_items(trend, alerts))
    Patient.objects.filter(pk=patient_id).update(summary=worklist.summary(trend), evaluated_on=trend.today)


def catch_up(
    cause: str = "The alert policy changed or earlier films were imported.", budget_s: float = float("inf")
) -> int:
    """Evaluate the patients who are owed it, or whose follow-up date has passed. Gives how many are left."""
    owed = Q(evaluated_on=None) | Q(follow_up_on__lt=timezone.localdate(), evaluated_on__lte=F("follow_up_on"))
    waiting = list(Patient.objects.filter(owed).values_list("pk", flat=True))
    began = paused = time.monotonic()
    while waiting and time.monotonic() - began < budget_s:
        with writing():
            reevaluate(waiting.pop(), cause)
        if time.monotonic() - paused > PAUSE_EVERY_S:
            time.sleep(0.11)  # SQLite has no queue for its lock: waiting writers look every 100 ms
            paused = time.monotonic()
    return len(waiting)
