"""A clinic's past, read from a spreadsheet into checked rows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, TypeVar

from measurements.exchange.days import AmbiguousDate, DateOrder, evident_order, read_day
from measurements.exchange.sheet import read_rows
from measurements.reports.cohort import HISTORY_COLUMNS
from measurements.spine.levels import Region, Side

T = TypeVar("T")
MAX_ANGLE_DEG = 180
SEXES = {"f": "F", "female": "F", "m": "M", "male": "M", "o": "O", "other": "O"}
EVENTS = {"film": "film", "surgery": "surgery"}
REGIONS: dict[str, Region] = {"thoracic": "thoracic", "thoracolumbar": "thoracolumbar", "lumbar": "lumbar"}
SIDES: dict[str, Side | None] = {"left": "left", "right": "right", "l": "left", "r": "right", "": None}
POSTURES = {"standing": "standing", "sitting": "sitting", "supine": "supine", "bending": "bending", "": ""}
BRACE_STATES = {
    "yes": True,
    "no": False,
    "y": True,
    "n": False,
    "true": True,
    "false": False,
    "1": True,
    "0": False,
    "": None,
}


@dataclass(frozen=True)
class CurveRow:
    region: Region
    side: Side | None
    angle_deg: float
    posture: str
    in_brace: bool | None


@dataclass(frozen=True)
class HistoryRow:
    number: int
    mrn: str
    name: str
    birth_date: date
    sex: str
    day: date
    curve: CurveRow | None  # None for an operation


class _Cells:
    """One row's cells. Each reader raises a ValueError that names the column and the value."""

    def __init__(self, cells: dict[str, Any], order: DateOrder | None, today: date) -> None:
        self.cells, self.order, self.today = cells, order, today

    def _wrong(self, column: str, why: str) -> ValueError:
        value = str(self.cells[column])
        return ValueError(f'{column} "{value[:40]}" {why}' if value else f"{column} is empty")

    def text(self, column: str, longest: int) -> str:
        cell = self.cells[column]
        # A spreadsheet turns a number into 123.0, and our own export guards a formula with an apostrophe.
        text = (
            str(int(cell))
            if isinstance(cell, float) and cell.is_integer()
            else re.sub(r"^'(?=[-=+@%|\d])", "", str(cell))
        )
        if column == "mrn" and (isinstance(cell, date) or re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.IGNORECASE)):
            raise self._wrong(
                column, "was turned into a date or a rounded number by the spreadsheet: format the column as text"
            )
        if not text or len(text) > longest or re.search(r"[\x00-\x1f\x7f]", text):
            raise self._wrong(column, f"is longer than {longest} characters, or holds control characters")
        return text

    def choice(self, column: str, choices: Mapping[str, T]) -> T:
        word = re.sub(r"(?<=[a-z])[- ](?=[a-z])", "", str(self.cells[column]).lower())
        if word not in choices:
            spelt_out = [name for name in choices if len(name) > 1 and name not in ("true", "false")]
            raise self._wrong(column, f"is not one of: {', '.join(spelt_out)}")
        return choices[word]

    def day(self, column: str) -> date:
        try:
            day = read_day(self.cells[column], self.order, self.today)
        except AmbiguousDate:
            raise self._wrong(
                column, "is ambiguous: day or month could come first. Choose the date order, or write it as 2024-03-31"
            ) from None
        except (ValueError, OverflowError):
            raise self._wrong(column, f"is not a {self.order or 'whole'} date. Write it as 2024-03-31") from None
        if not date(1900, 1, 1) <= day <= self.today:
            raise self._wrong(column, "is in the future or before 1900")
        return day

    def angle_deg(self) -> float:
        cell = self.cells["angle"]
        number = re.fullmatch(r"\+?(\d+(?:[.,]\d+)?) ?(?:[°º˚]|deg(?:rees?)?\.?)?", str(cell), re.IGNORECASE)
        if not number or (angle := float(number[1].replace(",", "."))) > MAX_ANGLE_DEG:
            raise self._wrong("angle", f"is not a number of degrees from 0 to {MAX_ANGLE_DEG}")
        return round(angle, 1)


def _row(number: int, cells: _Cells) -> HistoryRow:
    curve = None
    if cells.choice("event", EVENTS) == "film":
        region, side = cells.choice("region", REGIONS), cells.choice("side", SIDES)
        curve = CurveRow(
            region, side, cells.angle_deg(), cells.choice("posture", POSTURES), cells.choice("in_brace", BRACE_STATES)
        )
    elif re.search(r"\d", str(cells.cells["angle"])):
        raise ValueError("a surgery row has an angle, which would be lost. Put it on a film row")
    row = HistoryRow(
        number,
        cells.text("mrn", 64),
        cells.text("name", 200),
        cells.day("birth_date"),
        cells.choice("sex", SEXES),
        cells.day("date"),
        curve,
    )
    if row.day < row.birth_date:
        raise ValueError("date is before birth_date")
    return row


def read_history(data: bytes, order: DateOrder | None, today: date) -> tuple[list[HistoryRow], dict[int, str]]:
    """The good rows, and what is wrong with each of the others."""
    table = read_rows(data, HISTORY_COLUMNS)
    order = order or evident_order(cells[column] for _, cells in table for column in ("birth_date", "date"))
    rows, errors = [], {}
    for number, cells in table:
        try:
            rows.append(_row(number, _Cells(cells, order, today)))
        except ValueError as error:
            errors[number] = f"{error}."
    return rows, errors
