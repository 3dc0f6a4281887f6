"""The REST resources."""

import io
from typing import Any

from django.db.models import Prefetch
from django.http import FileResponse, Http404, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from measurements.api import filters, serializers
from measurements.api.access import token_of
from measurements.api.base import Resource
from measurements.models import Alert, Measurement, Patient, Radiograph, Study, Treatment
from measurements.reports.downloads import original_response, overlay_response, pdf_response, preview_response
from measurements.reports.summary import note_sentence
from measurements.services.archive import reports, sending
from measurements.services.care import treatments
from measurements.services.intake import filing, registry
from measurements.services.writing import Conflict
from measurements.trends import trend_of


def _file(media_type: str) -> Any:
    return extend_schema(responses={(200, media_type): OpenApiTypes.BINARY})


def _valid(serializer: Any) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


class Patients(Resource):
    queryset = Patient.objects.all()
    serializer_class = serializers.PatientSerializer
    filterset_class = filters.PatientFilter
    patient_id_at = "pk"

    @extend_schema(responses={201: serializer_class, 200: serializer_class})
    def create(self, request: Request) -> Response:
        """Sending a known patient's exact details again gives that patient, with status 200."""
        details = _valid(self.get_serializer(data=request.data))

        def make() -> tuple[Patient, bool]:
            known = Patient.objects.filter(**details).first()
            return (known.surviving, False) if known else (registry.register(token_of(request), **details), True)

        return self.create_once(details, make)

    def partial_update(self, request: Request, pk: str) -> Response:
        patient = self.get_object()
        if patient.merged_into_id:
            raise Conflict(f"This record was merged into patient {patient.merged_into_id}. Change that one.")
        registry.amend(patient, token_of(request), **_valid(self.get_serializer(patient, request.data, partial=True)))
        return Response(self.get_serializer(patient).data)

    @extend_schema(responses=serializers.TrendSerializer)
    @action(detail=True)
    def trend(self, request: Request, pk: str) -> Response:
        """Each curve over time."""
        trend = trend_of(self.get_object().surviving)
        curves = [
            {
                "tracking_id": trend.curves[track.latest.curve.id].tracking_id,
                "name": track.name(),
                "points": trend.rows(track),
            }
            for track in trend.tracks
        ]
        return Response(serializers.TrendSerializer({"summary": note_sentence(trend), "curves": curves}).data)

    @_file("application/pdf")
    @action(detail=True)
    def report(self, request: Request, pk: str) -> FileResponse:
        """One page: chart, latest annotated film, values and review status."""
        return pdf_response(self.get_object().surviving)


class Studies(Resource):
    queryset = Study.objects.prefetch_related(
        Prefetch("radiographs", Radiograph.objects.select_related("current").order_by("created_at"))
    )
    serializer_class = serializers.StudySerializer
    filterset_class = filters.StudyFilter
    parser_classes = [MultiPartParser]

    @extend_schema(request=serializers.UploadSerializer, responses={201: serializer_class, 200: serializer_class})
    def create(self, request: Request) -> Response:
        """Queues the film and returns at once. The same film again gives its study, with status 200."""
        given = _valid(serializers.UploadSerializer(data=request.data))
        file, patient = given.pop("file"), given.pop("patient")
        with filing.storing(file) as original:

            def make() -> tuple[Study, bool]:
                filing.refuse_a_voided_copy(original, patient.surviving)
                film, is_new = filing.file_film(original, patient, filing.Circumstances(**given), token_of(request))
                return film.study, is_new

            return self.create_once({**given, "patient": patient, "file": original.sha256}, make)


class Radiographs(Resource):
    queryset = Radiograph.objects.select_related("study", "current")
    serializer_class = serializers.RadiographSerializer
    filterset_class = filters.RadiographFilter
    patient_id_at = "study.patient_id"

    @_file("application/octet-stream")
    @action(detail=True)
    def original(self, request: Request, pk: str) -> FileResponse:
        """The file as it was received."""
        return original_response(self.get_object())

    @_file("image/jpeg")
    @action(detail=True)
    def image(self, request: Request, pk: str) -> FileResponse:
        """The upright film, at most 4,000 pixels long."""
        return preview_response(self.get_object().current)

    @_file("image/jpeg")
    @action(detail=True)
    def overlay(self, request: Request, pk: str) -> HttpResponse:
        """The film with its vertebrae, centreline and Cobb lines."""
        return overlay_response(self.get_object().current)


class Measurements(Resource):
    """Every version of every film's values. Filter by `radiograph` for one film's history."""

    queryset = Measurement.objects.select_related("radiograph__study", "author", "reviewed_by")
    serializer_class = serializers.MeasurementSerializer
    filterset_class = filters.MeasurementFilter
    patient_id_at = "radiograph.study.patient_id"

    @_file("application/dicom")
    @action(detail=True, url_path="sr")
    def structured_report(self, request: Request, pk: str) -> FileResponse:
        """A TID 1500 report. There is one for each measurement with values of a DICOM film that is not voided."""
        measurement = self.get_object()
        if not reports.can_be_reported(measurement):
            raise Http404
        file = io.BytesIO()
        sending.download(measurement).save_as(file, enforce_file_format=True)
        file.seek(0)
        return FileResponse(file, as_attachment=True, filename=f"{pk}.dcm", content_type="application/dicom")


class Treatments(Resource):
    """Operations and brace periods."""

    queryset = Treatment.objects.all()
    serializer_class = serializers.TreatmentSerializer
    filterset_class = filters.TreatmentFilter

    @extend_schema(responses={201: serializer_class, 200: serializer_class})
    def create(self, request: Request) -> Response:
        """Sending a known treatment's exact details again gives that treatment, with status 200."""
        details = _valid(self.get_serializer(data=request.data))

        def make() -> tuple[Treatment, bool]:
            details["patient"] = details["patient"].surviving
            known = Treatment.objects.filter(**details, voided_at=None).first()
            return (known, False) if known else (treatments.save(Treatment(**details), token_of(request)), True)

        return self.create_once(details, make)


class Alerts(Resource):
    queryset = Alert.objects.select_related("policy", "closed_by")
    serializer_class = serializers.AlertSerializer
    filterset_class = filters.AlertFilter
