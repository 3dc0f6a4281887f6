"""A refused request goes into the audit trail, under the patient whose record it asked for."""

from uuid import UUID

from django.http import HttpRequest

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from measurements.models.owners import patients_behind


def audit_refusal(actor: Actor, request: HttpRequest, why: str) -> None:
    """By route and ids, since the path as typed could hold anything. `why` is a clause: "the token was revoked"."""
    match = request.resolver_match
    route = str(match.url_name).replace("_", " ").replace("-", " ") if match else "an unknown address"
    ids = [value for value in match.kwargs.values() if isinstance(value, UUID)] if match else []
    wish = "access to" if request.method in ("GET", "HEAD") else "a change through"
    about = "".join(f" for record {record_id}" for record_id in ids[-1:])
    audit.refused(actor, f"{wish} “{route}”{about}: {why}", *patients_behind(ids))
