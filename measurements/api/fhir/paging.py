"""Pages by position, which cost the same however deep. An offset would also skip a row when an earlier one goes."""

from dataclasses import asdict, dataclass
from typing import Any

from django.core import signing
from django.db.models import QuerySet
from rest_framework.exceptions import ValidationError


@dataclass(frozen=True)
class Order:
    field: str
    is_descending: bool


@dataclass(frozen=True)
class Cursor:
    """The last row of a page. It carries the total, so that only the first page counts."""

    place: str
    pk: str
    total: int | None

    def signed(self, order: Order) -> str:
        return signing.dumps(asdict(self), salt=str(order))  # a place in one order means nothing in another

    @classmethod
    def read(cls, text: str, order: Order) -> "Cursor":
        try:
            return cls(**signing.loads(text, salt=str(order)))
        except signing.BadSignature:
            raise ValidationError({"_after": "Follow the Bundle's next link as it is."}) from None


def following(rows: QuerySet, order: Order, cursor: Cursor | None, count: int) -> list[Any]:
    sign, past = ("-", "lt") if order.is_descending else ("", "gt")
    rows = rows.order_by(f"{sign}{order.field}", f"{sign}pk")
    if cursor is None:
        return list(rows[:count])
    # Two queries: joined by OR, the conditions would make the database read every earlier row.
    tied = list(rows.filter(**{order.field: cursor.place, f"pk__{past}": cursor.pk})[:count])
    return tied + list(rows.filter(**{f"{order.field}__{past}": cursor.place})[: count - len(tied)])
