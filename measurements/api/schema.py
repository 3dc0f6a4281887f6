"""What the OpenAPI document says beyond what the serializers show."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import serializers

ERRORS = {
    400: "The request is invalid; `fields` says where.",
    401: "No valid token.",
    404: "No such record.",
    429: "Too many requests; wait as long as Retry-After says.",
}
WRITE_ERRORS = {
    403: "The token is read-only.",
    409: "It contradicts what is stored: `conflict`, `other_patient` or `filed_elsewhere`.",
    411: "The body is chunked; send a Content-Length.",
    413: "The file is too large.",
    415: "Unsupported content type.",
    507: "The server's disk is full.",
}


def answers_with_a_file(media_type: str) -> Any:
    return extend_schema(responses={(200, media_type): OpenApiTypes.BINARY})


class ProblemSerializer(serializers.Serializer):
    code = serializers.CharField()
    message = serializers.CharField()

    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            **super().get_fields(),
            "fields": serializers.DictField(child=serializers.ListField(child=serializers.CharField())),
        }


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "measurements.api.access.BearerAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class Schema(AutoSchema):
    def map_parsers(self) -> list[Any]:
        """Only JSON, or multipart for an upload. Forms are read too, but cannot say null or tell text from a number."""
        return super().map_parsers()[:1]

    def get_override_parameters(self) -> list[Any]:
        retry = "Any unique text. Repeating a request with the same key gives the same record, and makes no second one."
        key = OpenApiParameter("Idempotency-Key", {"type": "string", "maxLength": 255}, "header", description=retry)
        return [key] if getattr(self.view, "action", None) == "create" else []

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        errors = ERRORS if self.method == "GET" else ERRORS | WRITE_ERRORS
        described = {
            str(status): self._get_response_for_code(OpenApiResponse(ProblemSerializer, text), str(status))
            for status, text in errors.items()
        }
        return {**super()._get_response_bodies(direction), **described}
