"""Patients, their treatment, growth and decisions, and fetches of their earlier films."""

from typing import Any

from django.core.validators import RegexValidator
from rest_framework import serializers as s

from measurements.api.serializers.base import TIMES, Text, Writable, patient_field
from measurements.models import Decision, Fetch, Growth, Patient, Treatment


class OutsideNumbers(s.ListField):
    child = Text(max_length=64)

    def to_representation(self, numbers: Any) -> list[str]:
        return [outside.number for outside in numbers.all()]


class PatientSerializer(Writable):
    outside_numbers = OutsideNumbers(required=False, max_length=20, help_text="Their numbers at other hospitals.")

    class Meta:
        model = Patient
        fields = [
            "id", "mrn", "outside_numbers", "name", "birth_date", "sex", "diagnosis", "follow_up_on", "discharged_on",
            "merged_into", *TIMES,
        ]  # fmt: skip
        extra_kwargs = {
            "follow_up_on": {"help_text": "The next visit. Setting it ends a discharge."},
            "discharged_on": {"help_text": "Null while in follow-up. Setting it clears the next visit."},
        }


class TreatmentSerializer(Writable):
    patient = patient_field()

    class Meta:
        model = Treatment
        fields = [
            "id", "patient", "kind", "started_on", "ended_on", "procedure", "upper_level", "lower_level", "is_revision",
            "surgeon_name", "brace_type", "prescribed_hours", "note", "voided_at", *TIMES,
        ]  # fmt: skip


class GrowthSerializer(Writable):
    patient = patient_field()

    class Meta:
        model = Growth
        fields = [
            "id", "patient", "measured_on", "sanders_stage", "risser_grade", "triradiate", "is_past_menarche",
            "height_cm", "weight_kg", "brace_worn_hours", *TIMES,
        ]  # fmt: skip


class DecisionSerializer(s.ModelSerializer):
    surgeon = s.CharField(allow_null=True)

    class Meta:
        model = Decision
        fields = ["id", "patient", "decided_on", "kind", "note", "next_visit_on", "surgeon", *TIMES]


class PriorsSerializer(s.Serializer):
    studies = s.ListField(
        child=Text(max_length=64, validators=[RegexValidator(r"^[0-9.]+$")]),
        required=False,
        allow_empty=False,
        max_length=200,
        help_text="Study Instance UIDs. Leave it out for every spine radiograph.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """A misspelt name would otherwise fetch everything."""
        for name in self.initial_data:
            if name not in self.fields:
                raise s.ValidationError({name: "No such field."})
        return attrs


class FetchSerializer(s.ModelSerializer):
    class Meta:
        model = Fetch
        fields = [
            "id", "patient", "state", "problem", "studies_wanted", "studies_fetched", "studies_failed", "films_filed",
            "films_waiting", *TIMES,
        ]  # fmt: skip
        extra_kwargs = {
            "problem": {"help_text": "Why it failed or, while it is queued, why it is being tried again."},
            "studies_wanted": {"help_text": "Null until the PACS has listed them."},
            "films_waiting": {"help_text": "Films that were not filed: they wait for staff."},
        }
