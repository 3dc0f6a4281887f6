"""What the REST API reads and writes."""

from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from measurements.models import Alert, Measurement, Patient, Radiograph, Study, Treatment
from measurements.models.films import Posture
from measurements.progression.rules import REASONS
from measurements.spine.levels import LEVELS

STATUSES = [*Radiograph.Job.values, *Measurement.Status.values]
REVIEW_STATUSES = ["unreviewed", "accepted", "corrected", "imported", "voided"]
TIMES = ["created_at", "updated_at"]


def _points(**options: Any) -> s.ListField:
    return s.ListField(
        child=s.ListField(child=s.FloatField()), help_text="[x, y] in the upright film's pixels.", **options
    )


def _patient() -> s.PrimaryKeyRelatedField:
    return s.PrimaryKeyRelatedField(queryset=Patient.objects.all(), pk_field=s.UUIDField())


class _Text(s.CharField):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):  # a record number sent as a number has lost its leading zeros
            self.fail("invalid")
        return super().to_internal_value(data)


class _Writable(s.ModelSerializer):
    serializer_field_mapping = {**s.ModelSerializer.serializer_field_mapping, models.CharField: _Text}


class PatientSerializer(_Writable):
    class Meta:
        model = Patient
        fields = ["id", "mrn", "name", "birth_date", "sex", "follow_up_on", "merged_into", *TIMES]
        read_only_fields = ["follow_up_on"]


class CurveSerializer(s.Serializer):
    id = s.UUIDField(help_text="The same through corrections, and the id of its FHIR Observation.")
    angle = s.FloatField(source="angle_deg", help_text="Degrees.")
    uncertainty = s.FloatField(
        source="uncertainty_deg", allow_null=True, help_text="± degrees, for nine films in ten. Automatic values only."
    )
    upper = s.ChoiceField(LEVELS, allow_null=True)
    apex = s.ChoiceField(LEVELS, allow_null=True)
    lower = s.ChoiceField(LEVELS, allow_null=True)
    region = s.ChoiceField(["thoracic", "thoracolumbar", "lumbar"])
    side = s.ChoiceField(
        ["left", "right"],
        allow_null=True,
        help_text="Of the convexity, in the patient's terms. Null while unconfirmed.",
    )
    upper_line = _points(allow_null=True)
    lower_line = _points(allow_null=True)


class VertebraSerializer(s.Serializer):
    level = s.ChoiceField(LEVELS)
    corners = _points()
    confidence = s.FloatField(allow_null=True)


class RadiographSerializer(s.ModelSerializer):
    patient = s.UUIDField(source="study.patient_id")
    acquired_on = s.DateField(source="study.acquired_on")
    status = s.ChoiceField(STATUSES)
    message = s.CharField(allow_blank=True)
    review_status = s.ChoiceField(REVIEW_STATUSES)
    major_angle = s.FloatField(source="major_angle_deg", allow_null=True)
    curves = CurveSerializer(many=True)
    measurement = s.UUIDField(source="current_id", allow_null=True, help_text="The version that counts.")
    files = s.SerializerMethodField(help_text="Addresses of those that exist: original, image, overlay.")

    class Meta:
        model = Radiograph
        fields = [
            "id", "study", "patient", "acquired_on", "is_lateral", "posture", "in_brace", "status", "message",
            "review_status", "major_angle", "curves", "measurement", "files", "sha256", "voided_at", "void_reason",
            *TIMES,
        ]  # fmt: skip

    def get_files(self, film: Radiograph) -> dict[str, str]:
        names = ["original"] * bool(film.original) + ["image", "overlay"] * bool(film.current and film.current.preview)
        return {name: settings.SITE_URL + reverse(f"radiograph-{name}", args=[film.pk]) for name in names}


class StudySerializer(s.ModelSerializer):
    """The values at the top are those of the study's frontal film: standing and out of brace, if it has several."""

    status = s.ChoiceField(STATUSES, source="principal.status")
    message = s.CharField(source="principal.message", allow_blank=True)
    review_status = s.ChoiceField(REVIEW_STATUSES, source="principal.review_status")
    posture = s.ChoiceField(Posture.values, source="principal.posture", allow_blank=True)
    in_brace = s.BooleanField(source="principal.in_brace", allow_null=True)
    major_angle = s.FloatField(source="principal.major_angle_deg", allow_null=True)
    curves = CurveSerializer(source="principal.curves", many=True)
    radiographs = RadiographSerializer(many=True)

    class Meta:
        model = Study
        fields = [
            "id", "patient", "acquired_on", "status", "message", "review_status", "posture", "in_brace", "major_angle",
            "curves", "radiographs", *TIMES,
        ]  # fmt: skip


class UploadSerializer(s.Serializer):
    patient = _patient()
    file = s.FileField(allow_empty_file=True, help_text="DICOM, PNG, JPEG, JPEG 2000, TIFF, BMP or WebP.")
    acquired_on = s.DateField(required=False, allow_null=True, help_text="Needed unless the DICOM header has the date.")
    posture = s.ChoiceField(Posture.values, required=False, allow_blank=True)
    in_brace = s.BooleanField(required=False, allow_null=True)


class MeasurementSerializer(s.ModelSerializer):
    patient = s.UUIDField(source="radiograph.study.patient_id")
    study = s.UUIDField(source="radiograph.study_id")
    acquired_on = s.DateField(source="radiograph.study.acquired_on")
    is_current = s.SerializerMethodField(help_text="Whether this is the version of its film that counts.")
    is_voided = s.BooleanField(help_text="Whether its film is voided, or is a lateral view.")
    major_angle = s.FloatField(source="major_angle_deg", allow_null=True)
    curves = s.SerializerMethodField()
    vertebrae = VertebraSerializer(many=True)
    author = s.CharField(allow_null=True)
    reviewed_by = s.CharField(allow_null=True)

    class Meta:
        model = Measurement
        fields = [
            "id", "patient", "study", "radiograph", "acquired_on", "version", "is_current", "is_voided", "kind",
            "status", "message", "is_partial", "major_angle", "curves", "vertebrae", "width_px", "height_px",
            "weights_sha256", "author", "reviewed_by", "reviewed_at", *TIMES,
        ]  # fmt: skip

    def get_is_current(self, measurement: Measurement) -> bool:
        return measurement.radiograph.current_id == measurement.pk

    @extend_schema_field(CurveSerializer(many=True))
    def get_curves(self, measurement: Measurement) -> Any:
        return CurveSerializer(measurement.curves_seen(measurement.radiograph.facing), many=True).data


class TreatmentSerializer(_Writable):
    patient = _patient()

    class Meta:
        model = Treatment
        fields = [
            "id", "patient", "kind", "started_on", "ended_on", "procedure", "upper_level", "lower_level", "is_revision",
            "note", "voided_at", *TIMES,
        ]  # fmt: skip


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


class TrendPointSerializer(s.Serializer):
    acquired_on = s.DateField(source="point.film.day")
    radiograph = s.UUIDField(source="film.pk")
    curve = s.UUIDField(source="point.curve.id")
    angle = s.FloatField(source="point.curve.angle_deg")
    upper = s.ChoiceField(LEVELS, source="point.curve.upper", allow_null=True)
    lower = s.ChoiceField(LEVELS, source="point.curve.lower", allow_null=True)
    posture = s.ChoiceField(Posture.values, source="point.film.posture")
    in_brace = s.BooleanField(source="point.film.in_brace")
    status = s.ChoiceField(STATUSES, source="film.status")
    review_status = s.ChoiceField(REVIEW_STATUSES, source="film.review_status")
    period = s.IntegerField(
        allow_null=True, help_text="The number of operations before the film. Null on the day of one."
    )
    is_compared = s.BooleanField()
    is_reference = s.BooleanField()
    change = s.IntegerField(source="change_deg", allow_null=True, help_text="Whole degrees from the reference.")
    at_earlier_levels = s.IntegerField(
        source="at_earlier_levels_deg",
        allow_null=True,
        help_text="Where the end vertebrae have moved since the reference.",
    )


class TrackSerializer(s.Serializer):
    tracking_id = s.UUIDField(allow_null=True)
    name = s.CharField()
    points = TrendPointSerializer(many=True)


class TrendSerializer(s.Serializer):
    summary = s.CharField(allow_blank=True)
    curves = TrackSerializer(many=True)
