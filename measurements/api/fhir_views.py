"""FHIR R4: read and search."""

import re
from collections.abc import Sequence
from functools import reduce
from importlib.metadata import version
from operator import attrgetter, or_
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils import timezone
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.generics import get_object_or_404
from rest_framework.parsers import FormParser
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from cobbtrack.accounts import audit
from measurements.api.access import token_of
from measurements.api.base import OneFormat
from measurements.api.fhir_search import SERVED, Served

PAGE_SIZE, LARGEST_PAGE = 50, 500
RESULT_PARAMETERS = ("_count", "_offset", "_sort", "_format", "_pretty")


class FhirRenderer(JSONRenderer):
    media_type = "application/fhir+json"


class FhirView(APIView):
    schema = None  # FHIR describes itself, at metadata
    renderer_classes = [FhirRenderer]
    parser_classes = [FormParser]
    content_negotiation_class = OneFormat
    only_reads = True

    def served(self, kind: str) -> Served:
        if kind not in SERVED:
            raise NotFound(f"The resources served are {', '.join(SERVED)}.")
        return SERVED[kind]

    def rendered(self, kind: str, rows: Sequence[Any]) -> list[dict[str, Any]]:
        patient_of = attrgetter(SERVED[kind].patient_field.replace("__", "."))
        audit.viewed(token_of(self.request), f"FHIR {kind}", *map(patient_of, rows))
        return [SERVED[kind].render(row) for row in rows]


class Metadata(FhirView):
    """Open to all, as clients expect. It holds no patient's data."""

    authentication_classes = ()
    permission_classes = ()

    def get(self, request: Request) -> Response:
        resources = [
            {
                "type": kind,
                "interaction": [{"code": "read"}, {"code": "search-type"}],
                "searchParam": [
                    {"name": name, "type": parameter.type}
                    for name, parameter in served.parameters.items()
                    if "." not in name
                ],
            }
            for kind, served in SERVED.items()
        ]
        return Response(
            {
                "resourceType": "CapabilityStatement",
                "status": "active",
                "date": timezone.localdate().isoformat(),
                "kind": "instance",
                "software": {"name": "CobbTrack", "version": version("cobbtrack")},
                "implementation": {
                    "description": "CobbTrack. Not a cleared medical device.",
                    "url": f"{settings.SITE_URL}/fhir",
                },
                "fhirVersion": "4.0.1",
                "format": ["json"],
                "rest": [
                    {
                        "mode": "server",
                        "security": {"description": "Send `Authorization: Bearer TOKEN`."},
                        "resource": resources,
                    }
                ],
            }
        )


class Read(FhirView):
    def get(self, request: Request, kind: str, pk: UUID) -> Response:
        return Response(self.rendered(kind, [get_object_or_404(self.served(kind).rows.all(), pk=pk)])[0])


def _matching(served: Served, query: QueryDict) -> QuerySet:
    rows, parameters = served.rows.all(), served.parameters
    for name, values in query.lists():
        if name in RESULT_PARAMETERS:
            continue
        # Ignoring a parameter would answer with other patients' records.
        if name not in parameters:
            raise ValidationError({name: f"Not supported. Use {', '.join(parameters)}."})
        for value in map(str, values):
            try:
                if not value or "\0" in value:
                    raise ValueError
                choices = (choice.replace("\\,", ",") for choice in re.split(r"(?<!\\),", value))
                rows = rows.filter(reduce(or_, map(parameters[name].match, choices)))
            except (ValueError, OverflowError):
                raise ValidationError({name: "The value cannot be read."}) from None
    orders = {"": [], "date": [served.date_field], "-date": [f"-{served.date_field}"]}
    if (sort := str(query.get("_sort", ""))) not in orders:
        raise ValidationError({"_sort": "Use date or -date."})
    return rows.order_by(*orders[sort], "created_at", "pk")


def _number(query: QueryDict, name: str, default: int) -> int:
    if not re.fullmatch("[0-9]{1,9}", text := str(query.get(name, default))):
        raise ValidationError({name: "Give a whole number."})
    return int(text)


class Search(FhirView):
    def get(self, request: Request, kind: str) -> Response:
        return self.bundle(kind, request.query_params.copy())

    def bundle(self, kind: str, query: QueryDict) -> Response:
        rows, base = _matching(self.served(kind), query), f"{settings.SITE_URL}/fhir/{kind}"
        count, offset, total = (
            min(LARGEST_PAGE, _number(query, "_count", PAGE_SIZE)),
            _number(query, "_offset", 0),
            rows.count(),
        )
        links = [{"relation": "self", "url": f"{base}?{query.urlencode()}"}]
        if count and offset + count < total:
            query["_offset"] = str(offset + count)
            links.append({"relation": "next", "url": f"{base}?{query.urlencode()}"})
        resources = self.rendered(kind, list(rows[offset : offset + count]))
        entries = [
            {"fullUrl": f"{base}/{resource['id']}", "resource": resource, "search": {"mode": "match"}}
            for resource in resources
        ]
        return Response(
            {
                "resourceType": "Bundle",
                "type": "searchset",
                "total": total,
                "link": links,
                **({"entry": entries} if entries else {}),
            }
        )


class SearchByPost(Search):
    def post(self, request: Request, kind: str) -> Response:
        query = request.query_params.copy()
        query.update(request.data)
        return self.bundle(kind, query)
