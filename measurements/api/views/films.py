"""Studies, films and their measurements."""

import io

from django.db.models import Prefetch
from django.http import FileResponse, Http404, HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from measurements.api import filters
from measurements.api.access import token_of
from measurements.api.base import Resource
from measurements.api.schema import answers_with_a_file
from measurements.api.serializers.base import validated
from measurements.api.serializers.films import (
    MeasurementSerializer,
    RadiographSerializer,
    StudySerializer,
    UploadSerializer,
)
from measurements.models import Measurement, Radiograph, Study
from measurements.reports.downloads import original_response, overlay_response, preview_response
from measurements.services.archive import reports, sending
from measurements.services.intake import filing, originals
from measurements.services.intake.incoming import Circumstances, Incoming

# Parameters rest on a measurement's film, its date and the patient's operations.
_films = Radiograph.objects.select_related("study", "current__radiograph__study").prefetch_related(
    "current__radiograph__study__patient__treatments"
)


class Studies(Resource):
    queryset = Study.objects.prefetch_related(Prefetch("radiographs", _films.order_by("created_at")))
    serializer_class = StudySerializer
    filterset_class = filters.StudyFilter
    parser_classes = [MultiPartParser]

    @extend_schema(request=UploadSerializer, responses={201: serializer_class, 200: serializer_class})
    def create(self, request: Request) -> Response:
        """Queues the film and returns at once. The same film again gives its study, with status 200."""
        stated = validated(UploadSerializer(data=request.data))
        file, patient = stated.pop("file"), stated.pop("patient")
        with originals.storing(file) as original:

            def make() -> tuple[Study, bool]:
                incoming = Incoming.of(original, patient, Circumstances(**stated))
                outcome = filing.file_or_refuse(original, incoming, token_of(request))
                assert outcome.film
                return outcome.film.study, outcome.kind == "filed"

            return self.create_once({**stated, "patient": patient, "file": original.sha256}, make)


class Radiographs(Resource):
    queryset = _films
    serializer_class = RadiographSerializer
    filterset_class = filters.RadiographFilter
    patient_id_at = "study.patient_id"
    noun = "film"

    @answers_with_a_file("application/octet-stream")
    @action(detail=True)
    def original(self, request: Request, pk: str) -> FileResponse:
        """The file as it was received."""
        return self.download(f"the original of film {pk}", original_response)

    @answers_with_a_file("image/jpeg")
    @action(detail=True)
    def image(self, request: Request, pk: str) -> FileResponse:
        """The upright film, at most 4,000 pixels long."""
        return preview_response(self.get_object().current)

    @answers_with_a_file("image/jpeg")
    @action(detail=True)
    def overlay(self, request: Request, pk: str) -> HttpResponse:
        """The film with its vertebrae and lines."""
        return overlay_response(self.get_object().current)


def _report_response(measurement: Measurement) -> FileResponse:
    if not reports.can_be_reported(measurement):
        raise Http404
    file = io.BytesIO()
    sending.download(measurement).save_as(file, enforce_file_format=True)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{measurement.pk}.dcm", content_type="application/dicom")


class Measurements(Resource):
    """Every version of every film's values. Filter by `radiograph` for one film's history."""

    queryset = Measurement.objects.select_related("radiograph__study", "author", "reviewed_by").prefetch_related(
        "radiograph__study__patient__treatments"
    )
    serializer_class = MeasurementSerializer
    filterset_class = filters.MeasurementFilter
    patient_id_at = "radiograph.study.patient_id"

    @answers_with_a_file("application/dicom")
    @action(detail=True, url_path="sr")
    def structured_report(self, request: Request, pk: str) -> FileResponse:
        """A TID 1500 report. There is one for each measurement with values of a DICOM film that is not voided."""
        return self.download(f"the DICOM report of measurement {pk}", _report_response)
