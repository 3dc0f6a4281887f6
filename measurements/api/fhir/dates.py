"""Date searches. The value asked for and the value stored each stand for a range of time, and those are compared."""

import re
from dataclasses import dataclass
from datetime import datetime, time
from typing import Protocol

from dateutil.parser import isoparse
from dateutil.relativedelta import relativedelta
from django.db.models import Q
from django.utils import timezone

from measurements.api.filters import within_reason

VALUE = re.compile(
    r"""(?P<prefix>eq|ne|lt|le|gt|ge|sa|eb|ap)?
    (?P<text>\d{4} (?P<months>-\d\d (?P<days>-\d\d
        (?P<minutes>T\d\d:\d\d (?P<seconds>:\d\d (\.(?P<fraction>\d+))?)? (Z|[+-]\d\d:?\d\d)?)?
    )?)?)""",
    re.VERBOSE | re.ASCII,
)
MICROSECOND = relativedelta(microseconds=1)
APPROXIMATELY = 0.1  # of the time from now, as the specification suggests


class Stored(Protocol):
    def starts_before(self, moment: datetime) -> Q: ...

    def ends_after(self, moment: datetime) -> Q: ...


@dataclass(frozen=True)
class Instant:
    field: str

    def starts_before(self, moment: datetime) -> Q:
        return Q(**{f"{self.field}__lt": moment})

    def ends_after(self, moment: datetime) -> Q:
        return Q(**{f"{self.field}__gte": moment})


@dataclass(frozen=True)
class Day:
    """From midnight to midnight, in the clinic's time zone."""

    field: str

    def starts_before(self, moment: datetime) -> Q:
        local = timezone.localtime(moment)
        return Q(**{f"{self.field}__{'lt' if local.time() == time.min else 'lte'}": local.date()})

    def ends_after(self, moment: datetime) -> Q:
        return Q(**{f"{self.field}__gte": timezone.localdate(moment)})


@dataclass(frozen=True)
class Period:
    """With no end, it goes on for ever."""

    start_field: str
    end_field: str

    def starts_before(self, moment: datetime) -> Q:
        return Instant(self.start_field).starts_before(moment)

    def ends_after(self, moment: datetime) -> Q:
        return Q(**{self.end_field: None}) | Instant(self.end_field).ends_after(moment)


def _precision(value: re.Match[str]) -> relativedelta:
    if value["fraction"]:
        return relativedelta(microseconds=10 ** max(0, 6 - len(value["fraction"])))
    for unit in ("seconds", "minutes", "days", "months"):
        if value[unit]:
            return relativedelta(**{unit: 1})  # type: ignore[arg-type]
    return relativedelta(years=1)


def matching(stored: Stored, asked: str) -> Q:
    """Raises ValueError for a value that is no date."""
    value = VALUE.fullmatch(asked.replace(" ", "+"))  # an unescaped + arrives as a space
    if value is None:
        raise ValueError
    start = isoparse(value["text"])
    start = within_reason(start if start.tzinfo else timezone.make_aware(start))
    end = start + _precision(value)
    # A poller that gives fractions of a second means that very instant, and must miss nothing after it.
    after = start + MICROSECOND if value["fraction"] else end
    lies_within = ~stored.starts_before(start) & ~stored.ends_after(end)
    match value["prefix"]:
        case "ne":
            return ~lies_within
        case "lt":
            return stored.starts_before(start)
        case "le":
            return stored.starts_before(end)
        case "gt":
            return stored.ends_after(after)
        case "ge":
            return stored.ends_after(start)
        case "sa":
            return ~stored.starts_before(after)
        case "eb":
            return ~stored.ends_after(start)
        case "ap":
            leeway = abs(timezone.now() - start) * APPROXIMATELY
            return stored.starts_before(end + leeway) & stored.ends_after(start - leeway)
        case _:
            return lies_within
