"""Treatments, growth, decisions and alerts."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from measurements.api import filters
from measurements.api.access import token_of
from measurements.api.base import Resource
from measurements.api.serializers.alerts import AlertSerializer
from measurements.api.serializers.base import validated
from measurements.api.serializers.care import DecisionSerializer, GrowthSerializer, TreatmentSerializer
from measurements.models import Alert, Decision, Growth, Treatment
from measurements.services.care import growth, treatments
from measurements.services.writing import Conflict, Refusal, writing


def _amend(resource: Resource, save: Callable[..., Any], fixed: tuple[str, ...]) -> Response:
    """Read and saved in one write, so that a field that was not sent keeps what a colleague has just given it."""
    request = resource.request
    details = validated(resource.get_serializer(data=request.data, partial=True))
    with writing():
        record = resource.get_object()
        if getattr(record, "voided_at", None):
            raise Conflict("This record was voided.")
        for name, value in details.items():
            if name in fixed and value != getattr(record, name):
                raise Refusal(f"A record's {name} cannot be changed.", name)
            setattr(record, name, value)
        save(record, token_of(request))
    return resource.as_stored(record)


class Treatments(Resource):
    """Operations and brace periods."""

    queryset = Treatment.objects.all()
    serializer_class = TreatmentSerializer
    filterset_class = filters.TreatmentFilter

    @extend_schema(responses={201: serializer_class, 200: serializer_class})
    def create(self, request: Request) -> Response:
        """Sending a known treatment's exact details again gives that treatment, with status 200."""
        details = validated(self.get_serializer(data=request.data))

        def make() -> tuple[Treatment, bool]:
            details["patient"] = details["patient"].surviving
            known = Treatment.objects.filter(**details, voided_at=None).first()
            return (known, False) if known else (treatments.save(Treatment(**details), token_of(request)), True)

        return self.create_once(details, make)

    def partial_update(self, request: Request, pk: str) -> Response:
        """For example to end a brace, or to add an operation's levels."""
        return _amend(self, treatments.save, fixed=("patient", "kind"))


class GrowthEntries(Resource):
    """Maturity, size and brace wear, with one entry for each day."""

    queryset = Growth.objects.all()
    serializer_class = GrowthSerializer
    filterset_class = filters.OfPatient
    noun = "growth entry"

    @extend_schema(responses={201: serializer_class, 200: serializer_class})
    def create(self, request: Request) -> Response:
        """On a day that has an entry, the values are added to it, with status 200."""
        details = validated(self.get_serializer(data=request.data))

        def make() -> tuple[Growth, bool]:
            is_new = not details["patient"].surviving.growth.filter(measured_on=details["measured_on"]).exists()
            return growth.record_growth(actor=token_of(request), **details), is_new

        return self.create_once(details, make)

    def partial_update(self, request: Request, pk: str) -> Response:
        """Null empties a value."""
        return _amend(self, growth.correct, fixed=("patient",))


class Decisions(Resource):
    """What surgeons have decided, with or without an alert."""

    queryset = Decision.objects.select_related("surgeon")
    serializer_class = DecisionSerializer
    filterset_class = filters.OfPatient


class Alerts(Resource):
    queryset = Alert.objects.select_related("policy", "closed_by")
    serializer_class = AlertSerializer
    filterset_class = filters.AlertFilter
