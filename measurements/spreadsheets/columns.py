"""The columns of a history, and the headers that people give them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from measurements.spreadsheets.errors import SheetError

REQUIRED = ("mrn", "name", "birth_date", "date", "region", "angle")
# Each column's other headers. Where a sheet has two of them, the earlier counts and the other is reported as unread.
HEADERS = {
    "mrn": "record number, record no, medical record number, hospital number, hospital no, patient number, "
    "patient no, patient id, medical record no, mrn no, mr no, hosp no, hospital id, chart number, chart no, record, "
    "number, id number, id no, id",
    "name": "patient name, patient's name, full name, patient",
    "given_name": "first name, first names, forename, forenames, given names",
    "family_name": "last name, surname",
    "birth_date": "date of birth, dob, birthday, born",
    "sex": "gender",
    "date": "film date, date of film, x-ray date, date of x-ray, radiograph date, date taken, study date, exam date, "
    "xr date, date of radiograph, date of study, date of exam, examination date, event date, visit date, date of visit",
    "event": "event type",
    "region": "curve region, spinal region, curve location, curve type, location, curve",
    "side": "curve side, convexity, convex side, curve direction, direction",
    "angle": "cobb angle, cobb, curve angle, angle deg, cobb deg, cobb angle deg, cobb degrees, "
    "cobb's angle, major cobb angle, major cobb, degrees",
    "posture": "position, patient position",
    "in_brace": "braced, brace",
    "upper": "upper end vertebra, uev",
    "apex": "apical vertebra",
    "lower": "lower end vertebra, lev",
    "status": "",
    "curve_id": "tracking id",
    "surgery_date": "date of surgery, operation date, date of operation",
    "procedure": "operation",
    "levels": "fused levels, fusion levels, levels fused, instrumented levels",
    "upper_level": "uiv",
    "lower_level": "liv",
    "revision": "is revision",
    "surgeon": "surgeon name",
    "diagnosis": "aetiology, etiology",
    "growth_date": "",
    "risser": "risser grade, risser sign, risser stage",
    "sanders": "sanders stage",
    "triradiate": "triradiate cartilage",
    "menarche": "past menarche, is past menarche",
    "height_cm": "height, standing height",
    "weight_kg": "weight",
    "brace_worn_hours": "worn hours, hours worn, brace wear",
    "brace_start": "brace started, brace start date, brace from",
    "brace_end": "brace ended, brace end date, brace until",
    "brace_type": "type of brace",
    "brace_hours": "prescribed hours, brace prescribed hours",
    "next_visit": "next visit date, next appointment, follow-up date, follow up on",
    "discharged_on": "discharge date",
}
# The other columns say whose an angle is and what it means. These are left unread if given twice, or in another unit.
DETAILS = set(HEADERS) - {*REQUIRED, "sex", "event", "side", "posture", "in_brace"}
DATES = ("birth_date", "date", "surgery_date", "growth_date", "brace_start", "brace_end", "next_visit", "discharged_on")
UNITS = {"height_cm": "cm", "weight_kg": "kg"}
_HOW_TAKEN = {"posture": "supine|lying|prone|sitting|seated|bend|traction", "in_brace": r"\bin.?brace|\bbraced"}
_IN_BRACKETS = re.compile(r"[(\[](.*?)[)\]]")


def plain(cell: Any) -> str:
    """Without case, spacing, punctuation or a unit in brackets."""
    return re.sub(r"[^a-z]", "", _IN_BRACKETS.sub("", str(cell or "").lower().replace("#", "no")))


_PLAIN_HEADERS = {column: [plain(name) for name in (column, *others.split(","))] for column, others in HEADERS.items()}


def _is_in_our_unit(column: str, header: Any) -> bool:
    unit = _IN_BRACKETS.search(str(header).lower())
    return not unit or column not in UNITS or unit[1].strip() == UNITS[column]


@dataclass(frozen=True)
class Header:
    cells: Sequence[Any]
    places: dict[str, int]

    @classmethod
    def of(cls, cells: Sequence[Any]) -> "Header":
        names, places = [plain(cell) for cell in cells], {}
        for column, known in _PLAIN_HEADERS.items():
            found = next((name for name in known if name and name in names), None)
            if found is None:
                continue
            is_plain = names.count(found) == 1 and _is_in_our_unit(column, cells[names.index(found)])
            if is_plain or column not in DETAILS:
                places[column] = names.index(found)
        return cls(cells, places)

    @property
    def missing(self) -> list[str]:
        present = set(self.places)
        if {"given_name", "family_name"} <= present:
            present.add("name")
        return [column for column in REQUIRED if column not in present]

    @property
    def unread(self) -> list[str]:
        return [str(cell) for place, cell in enumerate(self.cells) if cell and place not in self.places.values()]

    def is_repeated_by(self, cells: Sequence[Any]) -> bool:
        """As where several sheets were pasted below each other."""
        places = (self.places[column] for column in ("mrn", "date"))
        return all(place < len(cells) and plain(cells[place]) == plain(self.cells[place]) for place in places)

    def check(self) -> None:
        names = [plain(cell) for cell in self.cells]
        for column, place in self.places.items():
            if names.count(names[place]) > 1:
                raise SheetError(f"The header has the column {column} twice. Keep one, with a row for each value.")
        angle = str(self.cells[self.places["angle"]])
        for column, signs in _HOW_TAKEN.items():
            if column not in self.places and re.search(signs, angle.lower()):
                raise SheetError(
                    f'The header "{angle}" says how the films were taken. Say that in a column named {column}.'
                )
