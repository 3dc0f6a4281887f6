"""What the serializers share."""

from typing import Any

from django.db import models
from rest_framework import serializers as s

from measurements.models import Measurement, Patient, Radiograph

STATUSES = [*Radiograph.Job.values, *Measurement.Status.values]
REVIEW_STATUSES = ["unreviewed", "accepted", "corrected", "imported", "voided"]
TIMES = ["created_at", "updated_at"]


def patient_field() -> s.PrimaryKeyRelatedField:
    return s.PrimaryKeyRelatedField(queryset=Patient.objects.all(), pk_field=s.UUIDField())


class Text(s.CharField):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):  # a record number sent as a number has lost its leading zeros
            self.fail("invalid")
        return super().to_internal_value(data)


class Writable(s.ModelSerializer):
    serializer_field_mapping = {**s.ModelSerializer.serializer_field_mapping, models.CharField: Text}


class Sparse(s.Serializer):
    """Leaves out what does not apply, where others give null."""

    def to_representation(self, instance: Any) -> dict[str, Any]:
        values = super().to_representation(instance)
        return {name: value for name, value in values.items() if value not in (None, "") and value is not False}


def validated(serializer: s.BaseSerializer) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
