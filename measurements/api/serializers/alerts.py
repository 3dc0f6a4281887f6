"""Alerts, and the findings behind them."""

from rest_framework import serializers as s

from measurements.api.serializers.base import TIMES
from measurements.models import Alert
from measurements.progression.rules import REASONS


class FindingSerializer(s.Serializer):
    reason = s.ChoiceField(REASONS)
    priority = s.ChoiceField(Alert.Priority.values)
    text = s.CharField()
    acquired_on = s.DateField()
    radiograph = s.UUIDField()
    angle = s.IntegerField()
    earlier_radiograph = s.UUIDField()
    earlier_angle = s.IntegerField()


class AlertSerializer(s.ModelSerializer):
    reasons = s.ListField(child=s.ChoiceField(REASONS))
    findings = FindingSerializer(many=True)
    policy = s.DictField(
        source="policy.values", child=s.IntegerField(), help_text="The policy that it was raised under."
    )
    closed_by = s.CharField(allow_null=True)

    class Meta:
        model = Alert
        fields = [
            "id", "patient", "tracking_id", "state", "priority", "reasons", "sentence", "findings", "policy",
            "ended_at", "closed_by", "decision", "note", "next_visit_on", "withdrawn_because", *TIMES,
        ]  # fmt: skip
