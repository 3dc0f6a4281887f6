"""The job that evaluates the patients who are owed it."""

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from measurements.models import Patient
from measurements.services.alerts.evaluating import reevaluate
from measurements.services.background import jobs
from measurements.services.writing import writing


def owed() -> QuerySet[Patient]:
    passed = Q(follow_up_on__lt=timezone.localdate(), evaluated_on__lte=F("follow_up_on"))
    return Patient.objects.filter(Q(evaluated_on=None) | passed)


@jobs.kind("evaluate", jobs.Lane.CHORES, owed=owed)
def evaluate(run: jobs.Run) -> None:
    with writing():
        if owed().filter(pk=run.subject).exists():
            reevaluate(run.subject, "The alert policy changed or earlier films were imported.")
