"""Dates as spreadsheets spell them."""

import re
from collections.abc import Iterable
from datetime import date, datetime
from typing import Any, Literal

from dateutil import parser

DateOrder = Literal["day-first", "month-first"]
_TIME = re.compile(r"[T ,]+\d{1,2}:\d\d.*$")
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?", re.IGNORECASE)
_MONTH = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/. ]+(\d{1,2})[-/. ]+(\d{1,2})\.?|(\d\d)(\d\d))")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+(\d{4}|\d\d)\.?")


class AmbiguousDate(ValueError):
    pass


def _text(cell: Any) -> str:
    return _WEEKDAY.sub("", _TIME.sub("", str(cell))).strip("' ,()")


def evident_order(cells: Iterable[Any]) -> DateOrder | None:
    """The order that a file's unambiguous dates show, if they agree."""
    orders: set[DateOrder] = set()
    for match in filter(None, (_YEAR_LAST.fullmatch(_text(cell)) for cell in cells)):
        first, second = int(match[1]), int(match[2])
        if min(first, second) <= 12 < max(first, second) <= 31:
            orders.add("day-first" if first > 12 else "month-first")
    return orders.pop() if len(orders) == 1 else None


def _past_year(digits: str, today: date) -> int:
    return int(digits) if len(digits) == 4 else today.year - (today.year - int(digits)) % 100


def read_day(cell: Any, order: DateOrder | None, today: date) -> date:
    if isinstance(cell, date):
        return cell.date() if isinstance(cell, datetime) else cell
    text = _text(cell)
    if match := _YEAR_FIRST.fullmatch(text):
        return date(*(int(part) for part in match.groups() if part))
    if match := _YEAR_LAST.fullmatch(text):
        first, second = int(match[1]), int(match[2])
        if order is None and first != second and max(first, second) <= 12:
            raise AmbiguousDate
        day, month = (first, second) if order == "day-first" or (order is None and first > 12) else (second, first)
        return date(_past_year(match[3], today), month, day)
    if not _MONTH.search(text):
        raise ValueError
    # Two defaults show whether the text leaves out a part, which dateutil would fill in silently.
    one, other = (
        parser.parse(text, default=default, dayfirst=True).date()
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if one != other:
        raise ValueError
    return one if re.search(r"\d{4}", text) else one.replace(year=_past_year(f"{one:%y}", today))
