"""Queueing what others are owed, in the transaction that caused it."""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from cobbtrack.accounts.models import User
from cobbtrack.celery import SWEEP_EVERY_S, wake
from measurements.models import Alert, Delivery, Measurement, Patient, Radiograph, Webhook


def wake_deliveries() -> None:
    transaction.on_commit(lambda: wake("deliver", expires_s=SWEEP_EVERY_S))


def _owe(
    channel: str,
    event: str,
    destination: str,
    patient: Patient,
    payload: dict[str, Any],
    webhook: Webhook | None = None,
) -> None:
    Delivery.objects.create(
        channel=channel, event=event, destination=destination, patient=patient, payload=payload, webhook=webhook
    )
    wake_deliveries()


def _announce(event: str, patient: Patient, data: dict[str, Any]) -> None:
    payload = {"type": event, "timestamp": timezone.now().isoformat(), "data": {"patient": str(patient.pk), **data}}
    for webhook in Webhook.objects.filter(removed_at=None):
        _owe(Delivery.Channel.WEBHOOK, event, webhook.url, patient, payload, webhook)


def measurement_event(verb: str, film: Radiograph) -> None:
    if film.current_id:
        ids = {"study": film.study_id, "radiograph": film.pk, "measurement": film.current_id}
        _announce(f"measurement.{verb}", film.patient, {name: str(value) for name, value in ids.items()})


def alert_event(verb: str, alert: Alert) -> None:
    _announce(f"alert.{verb}", alert.patient, {"alert": str(alert.pk), "priority": alert.priority})


def email_surgeons(alert: Alert) -> bool:
    """The patient's surgeon or, where that one cannot be reached, every surgeon. Gives whether there was any."""
    surgeons = User.objects.filter(is_surgeon=True, is_active=True).exclude(email="")
    addresses = {surgeon.email for surgeon in surgeons.filter(patient=alert.patient) or surgeons}
    for address in addresses:
        _owe(Delivery.Channel.EMAIL, "alert.high", address, alert.patient, {"path": alert.get_absolute_url()})
    return bool(addresses)


def report_to_pacs(measurement: Measurement) -> None:
    film = measurement.radiograph
    if settings.PACS and film.file_format == "DICOM":
        _owe(
            Delivery.Channel.PACS,
            "measurement.reviewed",
            settings.PACS,
            film.patient,
            {"measurement": str(measurement.pk)},
        )
