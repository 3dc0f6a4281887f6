"""Dates as spreadsheets spell them."""

import re
from collections.abc import Iterable
from datetime import date, datetime
from typing import Any, Literal

from dateutil import parser

from measurements.spreadsheets.workbook import Number

DateOrder = Literal["day-first", "month-first"]
DATE_ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first")
_TIME = re.compile(r"[T ,]+\d{1,2}:\d\d.*$")
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?", re.IGNORECASE)
_MONTH = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/. ]+(\d{1,2})[-/. ]+(\d{1,2})\.?|(\d\d)(\d\d))")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+(\d{4}|\d\d)\.?")
_SERIAL = re.compile(r"\d{5}([.,]\d+)?")  # days from 1927 on; fewer digits could be a year


class SerialDate(ValueError):
    """A spreadsheet's count of days, saved as text."""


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


def is_ambiguous(cell: Any) -> bool:
    match = _YEAR_LAST.fullmatch(_text(cell))
    return bool(match and int(match[1]) != int(match[2]) and all(1 <= int(part) <= 12 for part in match.groups()[:2]))


def _year(digits: str, latest: date) -> int:
    return int(digits) if len(digits) == 4 else latest.year - (latest.year - int(digits)) % 100


def read_day(cell: Any, order: DateOrder | None, latest: date) -> date:
    """A date that `is_ambiguous` needs an order. A year of two digits is the last such year up to `latest`."""
    if isinstance(cell, date):
        return cell.date() if isinstance(cell, datetime) else cell
    text = _text(cell)
    if _SERIAL.fullmatch(text):
        if isinstance(cell, Number):
            return cell.as_day()
        raise SerialDate  # text does not say from which day its workbook counted
    if match := _YEAR_FIRST.fullmatch(text):
        return date(*(int(part) for part in match.groups() if part))
    if match := _YEAR_LAST.fullmatch(text):
        first, second = int(match[1]), int(match[2])
        is_day_first = order == "day-first" if order else first > 12
        day, month = (first, second) if is_day_first else (second, first)
        return date(_year(match[3], latest), month, day)
    if not _MONTH.search(text):
        raise ValueError
    # Two defaults show whether the text leaves out a part, which dateutil would fill in silently.
    one, other = (
        parser.parse(text, default=default, dayfirst=True).date()
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if one != other:
        raise ValueError
    return one if re.search(r"\d{4}", text) else one.replace(year=_year(f"{one:%y}", latest))
