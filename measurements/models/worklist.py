"""What each evaluation leaves for the lists."""

from django.db import models
from django.urls import reverse

from measurements.models.alerts import Alert
from measurements.models.films import Radiograph
from measurements.models.patients import Patient


class WorkItem(models.Model):
    """A row of the worklist, written by each evaluation so that the list needs no evaluating."""

    class Kind(models.TextChoices):
        ALERT = "alert", "Alerts"
        REVIEW = "review", "To review"
        FAILED = "failed", "Not measured"
        CONFIRM = "confirm", "To confirm"
        OVERDUE = "overdue", "Overdue"

    patient = models.ForeignKey(Patient, models.CASCADE, related_name="work_items")
    kind = models.CharField(max_length=8, choices=Kind)
    rank = models.PositiveSmallIntegerField()  # 0 is the worst
    since = models.DateField()
    badge = models.CharField(max_length=20)
    text = models.TextField()
    alert = models.ForeignKey(Alert, models.CASCADE, null=True, related_name="+")
    film = models.ForeignKey(Radiograph, models.CASCADE, null=True, related_name="+")

    class Meta:
        ordering = ["rank", "since", "id"]
        indexes = [models.Index(fields=["rank", "since", "id"])]

    def get_absolute_url(self) -> str:
        return reverse("alert", args=[self.alert_id]) if self.alert_id else reverse("film", args=[self.film_id])
