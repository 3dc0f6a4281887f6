"""Notices about background work, for any page."""

from django import template

from cobbtrack.accounts.models import User
from measurements.models import Patient
from measurements.services.background import notices

register = template.Library()


@register.simple_tag
def background_notices(user: User, patient: Patient | str) -> list[notices.Notice]:
    """On a page with no patient, the template gives an empty string."""
    return notices.for_page(user, patient if isinstance(patient, Patient) else None)
