"""A clinic's past, read from a spreadsheet into checked rows."""

import re
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from measurements.spine.levels import Region, Side
from measurements.spreadsheets import vocabulary
from measurements.spreadsheets.cells import CellError, Cells
from measurements.spreadsheets.columns import DATES
from measurements.spreadsheets.days import DateOrder, evident_order, is_ambiguous
from measurements.spreadsheets.sheet import Sheet

MAX_ANGLE_DEG = 180
Facts = dict[str, Any]  # what a row states of one record, under the names of that record's fields


@dataclass(frozen=True)
class Person:
    mrn: str
    name: str
    birth_date: date
    sex: str  # empty where the row does not say


@dataclass(frozen=True)
class CurveRow:
    region: Region
    side: Side | None
    angle_deg: float
    posture: str
    in_brace: bool | None
    upper: str | None = None
    apex: str | None = None
    lower: str | None = None
    label: str = ""  # the same for one curve on all of a patient's films
    is_flagged: bool = False


@dataclass(frozen=True)
class HistoryRow:
    number: int
    person: Person
    day: date
    curve: CurveRow | None
    operation: Facts
    brace: Facts
    growth: Facts
    diagnosis: str | None
    next_visit_on: date | None
    discharged_on: date | None


@dataclass
class History:
    rows: list[HistoryRow] = field(default_factory=list)
    errors: dict[int, str] = field(default_factory=dict)  # by row
    ambiguous_date: str = ""  # the first, where nothing in the file shows its order


def _stated(**facts: Any) -> Facts:
    return {name: value for name, value in facts.items() if value is not None}


def _person(cells: Cells) -> Person:
    if cells.has("family_name") and not cells.has("name"):
        name = f"{cells.text('given_name', 99)} {cells.text('family_name', 100)}"
    else:
        name = cells.text("name", 200)
    sex = cells.optional(cells.word, "sex", vocabulary.SEXES) or ""
    return Person(cells.record_number(), name, cells.day("birth_date"), sex)


def _levels(
    cells: Cells, upper: str, lower: str, known: vocabulary.Vocabulary[str]
) -> tuple[str, str] | tuple[None, None]:
    if not cells.has(upper) and not cells.has(lower):
        return None, None
    top, bottom, order = cells.word(upper, known), cells.word(lower, known), list(known.usual)
    if order.index(top) >= order.index(bottom):
        raise cells.wrong(lower, f"does not lie below {top}")
    return top, bottom


def _curve(cells: Cells) -> CurveRow:
    side, _, region = cells.raw("region").partition(" ")
    if side.lower() in ("left", "right") and not cells.has("side"):  # "Right thoracic"
        cells = replace(cells, cells={**cells.cells, "side": side, "region": region})
    upper, lower = _levels(cells, "upper", "lower", vocabulary.VERTEBRAE)
    return CurveRow(
        angle_deg=cells.number("angle", 0, MAX_ANGLE_DEG, "degrees"),
        region=cells.word("region", vocabulary.REGIONS),
        side=cells.optional(cells.word, "side", vocabulary.SIDES),
        posture=cells.optional(cells.word, "posture", vocabulary.POSTURES) or "",
        in_brace=cells.optional(cells.word, "in_brace", vocabulary.BRACE_STATES),
        upper=upper,
        apex=cells.optional(cells.word, "apex", vocabulary.VERTEBRAE),
        lower=lower,
        label=cells.raw("curve_id"),
        is_flagged=cells.raw("status") == "needs_review",
    )


def _fused_levels(cells: Cells, event: str) -> tuple[str, str] | tuple[None, None]:
    if cells.has("levels"):
        ends = re.split(r"\s*(?:[-–—/]|\bto\b)\s*", cells.raw("levels"))
        if len(ends) != 2:
            raise cells.wrong("levels", "is not two levels, such as T4-L1")
        cells = replace(cells, cells={"upper_level": ends[0], "lower_level": ends[1]})
    if event == "surgery" and not cells.has("upper_level") and not cells.has("lower_level"):
        return _levels(cells, "upper", "lower", vocabulary.FUSED_LEVELS)
    return _levels(cells, "upper_level", "lower_level", vocabulary.FUSED_LEVELS)


def _operation(cells: Cells, event: str, day: date) -> Facts:
    if event != "surgery" and not cells.has("surgery_date"):
        return {}
    upper, lower = _fused_levels(cells, event)
    return _stated(
        started_on=cells.optional(cells.day, "surgery_date") or day,
        procedure=cells.optional(cells.word, "procedure", vocabulary.PROCEDURES),
        upper_level=upper,
        lower_level=lower,
        is_revision=cells.optional(cells.word, "revision", vocabulary.YES_OR_NO) or None,
        surgeon_name=cells.optional(cells.text, "surgeon", 150),
    )


def _brace(cells: Cells, event: str, day: date) -> Facts:
    brace = _stated(
        started_on=cells.optional(cells.day, "brace_start") or (day if event == "brace" else None),
        ended_on=cells.optional(cells.planned_day, "brace_end"),
        brace_type=cells.optional(cells.text, "brace_type", 100),
        prescribed_hours=cells.optional(cells.whole_number, "brace_hours", 0, 24, "hours"),
    )
    if brace and "started_on" not in brace:
        raise CellError("a brace's type, hours or end needs the day that it began, in a brace_start column")
    if brace and brace.get("ended_on", date.max) < brace["started_on"]:
        raise cells.wrong("brace_end", "is before the brace began")
    return brace


def _growth(cells: Cells, day: date) -> Facts:
    growth = _stated(
        risser_grade=cells.optional(cells.whole_number, "risser", 0, 5),
        sanders_stage=cells.optional(cells.whole_number, "sanders", 1, 8),
        triradiate=cells.optional(cells.word, "triradiate", vocabulary.TRIRADIATE),
        is_past_menarche=cells.optional(cells.word, "menarche", vocabulary.YES_OR_NO),
        height_cm=cells.optional(cells.number, "height_cm", 30, 250, "cm"),
        weight_kg=cells.optional(cells.number, "weight_kg", 1, 400, "kg"),
        brace_worn_hours=cells.optional(cells.number, "brace_worn_hours", 0, 24, "hours"),
    )
    return growth and {"measured_on": cells.optional(cells.day, "growth_date") or day, **growth}


def _event(cells: Cells) -> str:
    """Where the row does not say, what it holds does."""
    if cells.has("event"):
        return cells.word("event", vocabulary.EVENTS)
    if cells.has("angle") or cells.has("region"):
        return "film"
    return "surgery" if cells.has("procedure") and not cells.has("surgery_date") else "visit"


def _row(number: int, cells: Cells) -> HistoryRow:
    person, day, event = _person(cells), cells.day("date"), _event(cells)
    if event != "film" and re.search(r"\d", cells.raw("angle")):
        raise CellError(f"a {event} row has an angle, which would be lost. Put it on a film row")
    row = HistoryRow(
        number,
        person,
        day,
        _curve(cells) if event == "film" else None,
        _operation(cells, event, day),
        _brace(cells, event, day),
        _growth(cells, day),
        cells.optional(cells.word, "diagnosis", vocabulary.DIAGNOSES),
        cells.optional(cells.planned_day, "next_visit"),
        cells.optional(cells.day, "discharged_on"),
    )
    if not any((row.curve, row.operation, row.brace, row.growth, row.diagnosis, row.next_visit_on, row.discharged_on)):
        raise CellError("angle is empty, and the row records nothing else")
    days = {
        "date": day,
        "surgery_date": row.operation.get("started_on"),
        "brace_start": row.brace.get("started_on"),
        "growth_date": row.growth.get("measured_on"),
        "next_visit": row.next_visit_on,
        "discharged_on": row.discharged_on,
    }
    for column, stated in days.items():
        if stated and stated < person.birth_date:
            raise CellError(f"{column} is before birth_date")
    return row


def _first_ambiguous(sheet: Sheet) -> tuple[int, str, str] | None:
    """Its row, column and text."""
    for row in sheet.rows:
        for column in DATES:
            if column in row.cells and is_ambiguous(row.cells[column]):
                return row.number, column, str(row.cells[column])
    return None


def read_history(sheet: Sheet, order: DateOrder | None, today: date) -> History:
    history = History()
    evident = evident_order(row.cells[column] for row in sheet.rows for column in DATES if column in row.cells)
    if not evident and (ambiguous := _first_ambiguous(sheet)):
        number, column, history.ambiguous_date = ambiguous
        if not order:
            history.errors[number] = (
                f'{column} "{history.ambiguous_date}" is ambiguous: day or month could come first. '
                "Choose the date order."
            )
            return history
    for row in sheet.rows:
        try:
            history.rows.append(_row(row.number, Cells(row.cells, order or evident, today)))
        except CellError as error:
            history.errors[row.number] = f"{error}."
    return history
