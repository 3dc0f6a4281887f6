"""Rows, their constraints and their queries. Every write goes through `services`."""

from measurements.models.alerts import Alert, PolicyVersion, WorkItem
from measurements.models.films import Arrival, Measurement, Radiograph, Study, TrackedCurve
from measurements.models.patients import Growth, ImportedRow, Patient, Treatment
from measurements.models.upkeep import Delivery, Heartbeat, RememberedRequest, Webhook

__all__ = [
    "Alert",
    "Arrival",
    "Delivery",
    "Growth",
    "Heartbeat",
    "ImportedRow",
    "Measurement",
    "Patient",
    "PolicyVersion",
    "Radiograph",
    "RememberedRequest",
    "Study",
    "TrackedCurve",
    "Treatment",
    "Webhook",
    "WorkItem",
]
