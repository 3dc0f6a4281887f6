"""What the rules for plans and recall know of one patient."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from dateutil.relativedelta import relativedelta

from measurements.care.maturity import ADULT_YEARS, GrowthRecord, Maturity, age_years, maturity_on

CLOSE_FOLLOW_UP_AFTER_SURGERY = relativedelta(years=2)


@dataclass(frozen=True)
class Brace:
    started_on: date
    ended_on: date | None = None


@dataclass(frozen=True)
class Course:
    birth_date: date
    sex: str
    last_seen_on: date  # the latest film, treatment, growth entry or decision
    growth: Sequence[GrowthRecord] = ()
    braces: Sequence[Brace] = ()
    operated_on: date | None = None  # the latest operation; a lengthening is routine, and counts only if it is all
    major_deg: int | None = None  # on the latest film that counts
    film_on: date | None = None
    decided_on: date | None = None  # the latest decision
    next_visit_on: date | None = None
    is_discharged: bool = False

    def maturity(self, day: date) -> Maturity:
        return maturity_on(day, self.birth_date, self.sex, self.growth)

    def is_growing(self, day: date) -> bool:
        return self.maturity(day).is_growing

    def is_under_18(self, day: date) -> bool:
        return age_years(self.birth_date, day) < ADULT_YEARS

    def is_braced(self, day: date) -> bool:
        return any(brace.started_on <= day <= (brace.ended_on or date.max) for brace in self.braces)

    def is_recently_operated(self, day: date) -> bool:
        return self.operated_on is not None and day <= self.operated_on + CLOSE_FOLLOW_UP_AFTER_SURGERY

    def is_at_risk(self, day: date) -> bool:
        """Growing, or within two years of surgery: when a curve can change fast."""
        return self.is_growing(day) or self.is_recently_operated(day)
