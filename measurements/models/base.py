import uuid
from typing import Any

from django.db import models
from django.utils import timezone


class Record(models.Model):
    """A row that integrations can poll. The times are not `auto_now`, which a restore would overwrite."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False, db_index=True)
    updated_at = models.DateTimeField(default=timezone.now, editable=False, db_index=True)

    class Meta:
        abstract = True

    def amend(self, **values: Any) -> None:
        """Save these fields alone, and mark the row as updated."""
        values["updated_at"] = timezone.now()
        for name, value in values.items():
            setattr(self, name, value)
        self.save(update_fields=values)
