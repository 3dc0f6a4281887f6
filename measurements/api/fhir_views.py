"""FHIR R4: read and search."""

import re
from collections.abc import Sequence
from functools import reduce
from importlib.metadata import version
from operator import attrgetter, or_
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core import signing
from django.db.models import F, Q, QuerySet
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
RESULT_PARAMETERS = ("_count", "_after", "_sort", "_format", "_pretty")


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
    return rows


def _cursor_salt(served: Served, query: QueryDict) -> str:
    """A place in one order means nothing in another."""
    return f"{served.date_field} {query.get('_sort', '')}"


def _remaining(rows: QuerySet, served: Served, query: QueryDict) -> QuerySet:
    """In order, past the last page's last row. An offset would skip one when an earlier row stops matching."""
    if (sort := str(query.get("_sort", ""))) not in ("", "date", "-date"):
        raise ValidationError({"_sort": "Use date or -date."})
    is_descending = sort == "-date"
    rows = rows.annotate(place=F(served.date_field if sort else "created_at"))
    rows = rows.order_by("-place" if is_descending else "place", "pk")
    if "_after" not in query:
        return rows
    try:
        place, pk = signing.loads(str(query["_after"]), salt=_cursor_salt(served, query))
    except signing.BadSignature:
        raise ValidationError({"_after": "Follow the Bundle's next link as it is."}) from None
    return rows.filter((Q(place__lt=place) if is_descending else Q(place__gt=place)) | Q(place=place, pk__gt=pk))


def _number(query: QueryDict, name: str, default: int) -> int:
    if not re.fullmatch("[0-9]{1,9}", text := str(query.get(name, default))):
        raise ValidationError({name: "Give a whole number."})
    return int(text)


class Search(FhirView):
    def get(self, request: Request, kind: str) -> Response:
        return self.bundle(kind, request.query_params.copy())

    def bundle(self, kind: str, query: QueryDict) -> Response:
        served, base = self.served(kind), f"{settings.SITE_URL}/fhir/{kind}"
        rows, count = _matching(served, query), min(LARGEST_PAGE, _number(query, "_count", PAGE_SIZE))
        page = list(_remaining(rows, served, query)[: count + 1])
        links = [{"relation": "self", "url": f"{base}?{query.urlencode()}"}]
        if 0 < count < len(page):
            last = page[count - 1]
            query["_after"] = signing.dumps([str(last.place), str(last.pk)], salt=_cursor_salt(served, query))
            links.append({"relation": "next", "url": f"{base}?{query.urlencode()}"})
        resources = self.rendered(kind, page[:count])
        entries = [
            {"fullUrl": f"{base}/{resource['id']}", "resource": resource, "search": {"mode": "match"}}
            for resource in resources
        ]
        return Response(
            {
                "resourceType": "Bundle",
                "type": "searchset",
                "total": rows.count(),
                "link": links,
                **({"entry": entries} if entries else {}),
            }
        )


class SearchByPost(Search):
    def post(self, request: Request, kind: str) -> Response:
        query = request.query_params.copy()
        query.update(request.data)
        return self.bundle(kind, query)
