"""Rows that keep the site running: deliveries, retried requests and heartbeats."""

from django.db import models
from django.utils import timezone

from cobbtrack.accounts.models import ApiToken
from measurements.models.base import Record
from measurements.models.patients import Patient


class Webhook(Record):
    url = models.CharField("address", max_length=500)
    secret = models.CharField(max_length=100, editable=False)
    removed_at = models.DateTimeField(null=True, editable=False)


class Delivery(Record):
    """A message that is owed to someone outside. It is written in the transaction that caused it."""

    class Channel(models.TextChoices):
        WEBHOOK = "webhook"
        EMAIL = "email", "E-mail"
        PACS = "pacs", "PACS"

    class State(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    channel = models.CharField(max_length=7, choices=Channel)
    event = models.CharField(max_length=40)
    payload = models.JSONField()
    patient = models.ForeignKey(Patient, models.SET_NULL, null=True, related_name="+")
    webhook = models.ForeignKey(Webhook, models.PROTECT, null=True)
    destination = models.CharField(max_length=500)
    state = models.CharField(max_length=9, choices=State, default=State.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    log = models.JSONField(default=list)  # [{"at": ..., "outcome": ...}]

    class Meta:
        indexes = [models.Index(fields=["state", "due_at"])]


class RememberedRequest(models.Model):
    """What a POST with an Idempotency-Key made."""

    token = models.ForeignKey(ApiToken, models.CASCADE)
    key = models.CharField(max_length=255)
    fingerprint = models.CharField(max_length=64)
    record_id = models.UUIDField()
    status_code = models.PositiveSmallIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["token", "key"], name="one_request_per_key")]


class Heartbeat(models.Model):
    name = models.CharField(max_length=200, primary_key=True)
    role = models.CharField(max_length=10)
    seen_at = models.DateTimeField()
