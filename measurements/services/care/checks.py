"""What every way in must hold to."""

from datetime import date

from dateutil.relativedelta import relativedelta
from django.core.exceptions import ValidationError
from django.db.models import Model
from django.utils import timezone

from measurements.progression.wording import day_text
from measurements.services.writing import Refusal

FURTHEST_VISIT_YEARS = 5


def check_fields(row: Model) -> None:
    """The model's own ranges and choices."""
    try:
        row.clean_fields(exclude=["patient", "voided_at"])
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Refusal(messages[0], field) from error


def check_next_visit(day: date, birth_date: date, field: str) -> None:
    """A date that has passed is allowed: it is a visit that was missed."""
    if day < birth_date:
        raise Refusal(f"{day_text(day)} is before the patient's birth date. Check the year.", field)
    if day > timezone.localdate() + relativedelta(years=FURTHEST_VISIT_YEARS):
        raise Refusal(f"{day_text(day)} is more than {FURTHEST_VISIT_YEARS} years ahead. Check the year.", field)
