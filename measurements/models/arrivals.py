"""Films that wait for staff."""

import uuid

from django.db import models
from django.utils import timezone

from measurements.models.films import Posture
from measurements.models.patients import Patient, identity_text


class Arrival(models.Model):
    """A stored film that waits for staff to say whose it is and how it was taken."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    arrived_at = models.DateTimeField(default=timezone.now)
    file_name = models.CharField(max_length=255)
    original = models.FileField()
    sha256 = models.CharField(max_length=64, db_index=True)
    patient = models.ForeignKey(Patient, models.CASCADE, null=True, related_name="arrivals")
    held_because = models.TextField(blank=True)
    # From the header.
    mrn = models.CharField(max_length=64, blank=True)
    patient_name = models.CharField(max_length=200, blank=True)
    birth_date = models.DateField(null=True)
    sex = models.CharField(max_length=1, blank=True)
    # From the header or the upload form, to be confirmed.
    acquired_on = models.DateField(null=True)
    is_lateral = models.BooleanField(default=False)
    posture = models.CharField(max_length=10, choices=Posture, blank=True)
    in_brace = models.BooleanField(null=True)
    thumbnail = models.FileField(blank=True)
    is_thumbnail_tried = models.BooleanField(default=False)
    damage = models.TextField(blank=True)

    @property
    def identity(self) -> str:
        return identity_text(self.patient_name, self.mrn, self.birth_date)

    @property
    def proposes_a_patient(self) -> bool:
        return bool(self.mrn and self.patient_name and self.birth_date)
