"""Alerts, and the findings behind them."""

from dataclasses import asdict
from typing import Any, get_args

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from measurements.api.serializers.base import TIMES
from measurements.models import Alert
from measurements.progression.findings import Reason
from measurements.spine.parameters import PARAMETERS, Unit

REASONS = [reason.value for reason in Reason]


class _Finding(s.Serializer):
    reason = s.ChoiceField(REASONS)
    priority = s.ChoiceField(Alert.Priority.values)
    text = s.CharField()
    acquired_on = s.DateField()
    radiograph = s.UUIDField()


class FindingSerializer(_Finding):
    angle = s.IntegerField()
    earlier_radiograph = s.UUIDField()
    earlier_angle = s.IntegerField()


class ParameterFindingSerializer(_Finding):
    code = s.ChoiceField(list(PARAMETERS))
    unit = s.ChoiceField(get_args(Unit))
    value = s.FloatField()
    earlier_radiograph = s.UUIDField(allow_null=True)
    earlier_value = s.FloatField(allow_null=True, help_text="Null where the size alone raised the alert.")


class AlertSerializer(s.ModelSerializer):
    reasons = s.ListField(child=s.ChoiceField(REASONS))
    findings = s.SerializerMethodField(help_text="Of an alert on a curve. Others have none.")
    parameter_findings = s.SerializerMethodField(help_text="Of an alert on a parameter. Others have none.")
    policy = s.SerializerMethodField(help_text="The policy that it was raised under.")
    closed_by = s.CharField(allow_null=True)

    class Meta:
        model = Alert
        fields = [
            "id", "patient", "subject", "tracking_id", "state", "priority", "reasons", "sentence", "findings",
            "parameter_findings", "policy", "ended_at", "closed_by", "decision", "note", "next_visit_on",
            "withdrawn_because", *TIMES,
        ]  # fmt: skip

    @extend_schema_field(FindingSerializer(many=True))
    def get_findings(self, alert: Alert) -> Any:
        return FindingSerializer(alert.findings if alert.subject == Alert.Subject.CURVE else [], many=True).data

    @extend_schema_field(ParameterFindingSerializer(many=True))
    def get_parameter_findings(self, alert: Alert) -> Any:
        findings = alert.findings if alert.subject == Alert.Subject.PARAMETER else []
        return ParameterFindingSerializer(findings, many=True).data

    def get_policy(self, alert: Alert) -> dict[str, float]:
        return asdict(alert.policy.policy)
