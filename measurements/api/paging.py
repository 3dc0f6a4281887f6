"""Pages that neither skip nor repeat a record while others are being added."""

from datetime import timedelta
from typing import Any

from django.utils import timezone
from rest_framework.pagination import CursorPagination
from rest_framework.response import Response

# A row is stamped before its transaction commits, so the next poll starts a little in the past.
POLL_OVERLAP = timedelta(minutes=2)


class Pages(CursorPagination):
    ordering = ("created_at", "id")
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 500

    def get_paginated_response(self, data: Any) -> Response:
        poll_from = (timezone.now() - POLL_OVERLAP).isoformat().replace("+00:00", "Z")
        return Response({"next": self.get_next_link(), "poll_from": poll_from, "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        return {
            "type": "object",
            "required": ["next", "poll_from", "results"],
            "properties": {
                "next": {"type": "string", "format": "uri", "nullable": True},
                "poll_from": {
                    "type": "string",
                    "format": "date-time",
                    "description": "The first page's is the next poll's `updated_since`.",
                },
                "results": schema,
            },
        }
