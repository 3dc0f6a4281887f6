"""The transaction that every clinical write runs in, and the ways in which one is refused."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from django.db import connection, transaction
from django.utils import timezone

from measurements.progression.wording import day_text

WRITE_LOCK = 0xC0BB


class Refusal(Exception):
    """Nothing was changed. The message tells the person why, and what to do."""

    code = "invalid"

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class Conflict(Refusal):
    code = "conflict"


@contextmanager
def writing() -> Iterator[None]:
    """One writer at a time, as on SQLite. Each takes milliseconds, and no two can see half of each other's work."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [WRITE_LOCK])
        yield


def check_day(day: date, birth_date: date, field: str) -> None:
    if day > timezone.localdate():
        raise Refusal(f"{day_text(day)} is in the future.", field)
    if day < birth_date:
        raise Refusal(f"{day_text(day)} is before the patient's birth date, {day_text(birth_date)}.", field)
