"""Saving an edited treatment or growth entry."""

from django.core.exceptions import ValidationError
from django.utils import timezone

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from measurements.models import Growth, Treatment
from measurements.services.writing import Refusal


def check_fields(row: Growth | Treatment) -> None:
    """The model's own ranges and choices."""
    try:
        row.clean_fields(exclude=["patient", "voided_at"])
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Refusal(messages[0], field) from error


def save_audited(row: Growth | Treatment, actor: Actor, noun: str) -> None:
    """Saving it unchanged leaves no trace."""
    stored = type(row).objects.filter(pk=row.pk).first()
    names = [field.name for field in row._meta.fields if field.editable and field.name not in ("patient", "kind")]
    changes = audit.differences(stored or type(row)(), **{name: getattr(row, name) for name in names})
    if changes:
        row.updated_at = timezone.now()
        row.save()
        audit.changed(actor, f"{'changed' if stored else 'recorded'} {noun} {row.pk}", row.patient_id, changes=changes)
