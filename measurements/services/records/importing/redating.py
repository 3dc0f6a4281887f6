"""Telling a row whose date was corrected from another visit with the same values."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, timedelta

from measurements.models import Patient
from measurements.progression.wording import day_text
from measurements.services.records.importing.plan import PatientRow, Plan

TOO_SOON_FOR_A_VISIT = timedelta(days=45)


def _is_a_slip(one: date, other: date) -> bool:
    """Close by, one part mistyped, or day and month swapped."""
    parts_alike = sum((one.year == other.year, one.month == other.month, one.day == other.day))
    is_swapped = (one.year, one.month, one.day) == (other.year, other.day, other.month)
    return abs(one - other) <= TOO_SOON_FOR_A_VISIT or parts_alike == 2 or is_swapped


class Redating:
    """A stable curve repeats its angle, so equal values alone prove nothing.

    A day was corrected if the file no longer has it, and either the file repeats what was imported before
    (so that it would have that day too) or the two dates differ as a slip does.
    """

    def __init__(self, plan: Plan, known: Iterable[PatientRow]) -> None:
        self.plan = plan
        self.known_rows = Counter(each.patient for each in known)
        self.is_sent_again = 2 * self.known_rows.total() >= len(plan.matched)
        self.days_in_file: dict[Patient, set[date]] = defaultdict(set)

    def has(self, patient: Patient, day: date) -> None:
        self.days_in_file[patient].add(day)

    def point_out(self, each: PatientRow, day: date, stored_days: Iterable[date], what: str) -> None:
        """`stored_days` are those on which the patient has the same imported values."""
        is_sent_again = self.is_sent_again or each.patient in self.known_rows
        for stored in sorted(set(stored_days) - self.days_in_file[each.patient]):
            if is_sent_again or _is_a_slip(stored, day):
                self.plan.row_errors[each.row.number] = (
                    f"this {what} was imported before under {day_text(stored)}, and is now dated {day_text(day)}. "
                    f"If that is a correction, change the {what}'s date on the patient's page first. "
                    "If there were two, keep both rows in the file."
                )
