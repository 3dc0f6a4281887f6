"""Whether a patient is still growing, and how fast."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from dateutil.relativedelta import relativedelta

LAST_GROWING_SANDERS_STAGE = 6
LAST_GROWING_RISSER_GRADE = 3
GIRLS_GROW_UNTIL_YEARS = 16
ADULT_YEARS = 18
RECORD_HOLDS_FOR = relativedelta(years=2)
LEAST_VELOCITY_SPAN = relativedelta(months=4)
DAYS_A_YEAR = 365.25


@dataclass(frozen=True)
class GrowthRecord:
    day: date
    sanders_stage: int | None = None
    risser_grade: int | None = None
    height_cm: float | None = None


class Basis(StrEnum):
    SANDERS = "sanders"
    RISSER = "risser"
    AGE = "age"


@dataclass(frozen=True)
class Maturity:
    is_growing: bool
    basis: Basis
    value: int  # the stage, the grade, or the age in years
    recorded_on: date | None = None  # None where it goes by age

    @property
    def label(self) -> str:
        return "Growing" if self.is_growing else "Mature"

    @property
    def evidence(self) -> str:
        """Such as "Sanders 3", "Risser 4" or "age 15"."""
        name = "age" if self.basis == Basis.AGE else self.basis.capitalize()
        return f"{name} {self.value}"

    @property
    def summary(self) -> str:
        """For the lists, which store it: an age would go out of date there."""
        return f"{self.label}, by age" if self.basis == Basis.AGE else f"{self.label}, {self.evidence}"


@dataclass(frozen=True)
class HeightVelocity:
    since: date
    until: date
    cm_per_year: float  # to one decimal: the number shown is the one that is compared


def age_years(birth_date: date, day: date) -> int:
    return relativedelta(day, birth_date).years


def still_holds(recorded_on: date, day: date) -> bool:
    return recorded_on <= day <= recorded_on + RECORD_HOLDS_FOR


def maturity_on(day: date, birth_date: date, sex: str, records: Sequence[GrowthRecord]) -> Maturity:
    """By Sanders stage, failing that by Risser grade, failing that by age. Only a girl ("F") matures before 18."""
    current = [record for record in records if still_holds(record.day, day)]
    newest_first = sorted(current, key=lambda record: record.day, reverse=True)
    for record in newest_first:
        if record.sanders_stage is not None:
            is_growing = record.sanders_stage <= LAST_GROWING_SANDERS_STAGE
            return Maturity(is_growing, Basis.SANDERS, record.sanders_stage, record.day)
    for record in newest_first:
        if record.risser_grade is not None:
            is_growing = record.risser_grade <= LAST_GROWING_RISSER_GRADE
            return Maturity(is_growing, Basis.RISSER, record.risser_grade, record.day)
    age = age_years(birth_date, day)
    grows_until_years = GIRLS_GROW_UNTIL_YEARS if sex == "F" else ADULT_YEARS
    return Maturity(age < grows_until_years, Basis.AGE, age)


def height_velocities(records: Sequence[GrowthRecord]) -> list[HeightVelocity]:
    """For each height, oldest first: the gain since the last one that is at least four months older."""
    heights_cm = {record.day: record.height_cm for record in records if record.height_cm is not None}
    velocities = []
    for until in sorted(heights_cm):
        since = max((day for day in heights_cm if day + LEAST_VELOCITY_SPAN <= until), default=None)
        if since:
            years = (until - since).days / DAYS_A_YEAR
            velocities.append(HeightVelocity(since, until, round((heights_cm[until] - heights_cm[since]) / years, 1)))
    return velocities


def height_velocity_on(day: date, records: Sequence[GrowthRecord]) -> HeightVelocity | None:
    """The latest, unless it is over two years old."""
    current = [velocity for velocity in height_velocities(records) if still_holds(velocity.until, day)]
    return current[-1] if current else None
