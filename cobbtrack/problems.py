"""The bodies of error responses: one form for the REST API, and FHIR's own."""

from typing import Any

ISSUE_TYPES = {
    401: "login",
    403: "forbidden",
    404: "not-found",
    405: "not-supported",
    406: "not-supported",
    429: "throttled",
}


def problem(code: str, message: str, fields: dict[str, list[str]] | None = None) -> dict[str, Any]:
    return {"code": code, "message": message, "fields": fields or {}}


def operation_outcome(status: int, message: str) -> dict[str, Any]:
    kind = ISSUE_TYPES.get(status, "exception" if status >= 500 else "invalid")
    return {"resourceType": "OperationOutcome", "issue": [{"severity": "error", "code": kind, "diagnostics": message}]}
