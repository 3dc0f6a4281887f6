"""What a record leaves unsaid, which an import or a merge may fill in."""

from django.db import models


def _field(record: models.Model, name: str) -> models.Field:
    field = record._meta.get_field(name)
    assert isinstance(field, models.Field)
    return field


def is_unstated(record: models.Model, name: str) -> bool:
    """Empty, or still its field's default. A Risser grade of 0 and "before menarche" are stated."""
    return getattr(record, name) in (None, "", _field(record, name).get_default())


def label_of(record: models.Model, name: str) -> str:
    return str(_field(record, name).verbose_name)
