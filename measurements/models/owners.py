"""Whose record an id is."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import Model

from measurements.models import Alert, Arrival, Measurement, Patient, Radiograph, Study, TrackedCurve, Treatment

PATIENT_FIELDS: dict[type[Model], str] = {
    Patient: "pk",
    Radiograph: "study__patient",
    **dict.fromkeys((Study, Alert, Treatment, Arrival), "patient"),
    **dict.fromkeys((Measurement, TrackedCurve), "radiograph__study__patient"),
}


def patients_behind(ids: Collection[UUID]) -> set[UUID]:
    """So that a refused request is audited under the patient whose record it asked for."""
    found = (
        model._default_manager.filter(pk__in=ids).values_list(field, flat=True)
        for model, field in PATIENT_FIELDS.items()
    )
    return {patient for patients in found for patient in patients if patient}
