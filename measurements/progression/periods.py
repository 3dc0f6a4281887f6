"""Which operations start a new period, in which comparison begins afresh."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from measurements.progression.counting import latest, one_a_day, tells_the_size
from measurements.progression.history import FilmValue, Operation
from measurements.progression.identity import same_curve_among
from measurements.progression.policy import Policy
from measurements.spine.geometry import whole_degrees

CORRECTING = ("posterior_fusion", "anterior_fusion", "tethering")
NOT_CORRECTING = ("lengthening", "implant_removal")


@dataclass(frozen=True)
class Periods:
    starts: Sequence[Operation]  # oldest first
    first_operation_on: date | None  # of any kind

    @property
    def current(self) -> int:
        return len(self.starts)

    @property
    def operated_on(self) -> date | None:
        """When the current period began or, where no operation has started one, the day of the first."""
        return self.starts[-1].day if self.starts else self.first_operation_on

    def of(self, day: date) -> int | None:
        """0 before the first start. A film from the day of one belongs to no period."""
        if any(start.day == day for start in self.starts):
            return None
        return sum(start.day < day for start in self.starts)

    def is_after_surgery(self, day: date) -> bool:
        return self.first_operation_on is not None and day > self.first_operation_on


def _major_curves_fall_deg(before: FilmValue, after: FilmValue) -> int:
    major = before.major
    if same := same_curve_among(after.curves, major):
        return major.shown_deg - same.shown_deg
    at_its_levels_deg = after.angle_at_levels_deg(major)
    if at_its_levels_deg is not None:
        return major.shown_deg - whole_degrees(at_its_levels_deg)
    return major.shown_deg - after.major.shown_deg


def _straightened_the_spine(day: date, films: Sequence[FilmValue], policy: Policy) -> bool:
    """By the first later film that has a like one before. Until there is one, it did not."""
    whole = [film for film in films if film.is_compared and tells_the_size(film, film.major)]
    for after in one_a_day(film for film in whole if film.day > day):
        before = latest(film for film in whole if film.day < day and film.series == after.series)
        if before:
            return _major_curves_fall_deg(before, after) >= policy.progression_deg
    return False


def _starts_a_period(
    operation: Operation, earlier: Sequence[Operation], films: Sequence[FilmValue], policy: Policy
) -> bool:
    if operation.procedure in NOT_CORRECTING:
        return False
    if operation.procedure in CORRECTING or not earlier:
        return True
    had_rods = any(other.procedure in ("growing_rods", "lengthening") for other in earlier)
    if operation.procedure == "growing_rods" and not had_rods:
        return True
    return _straightened_the_spine(operation.day, films, policy)


def periods_of(operations: Sequence[Operation], films: Sequence[FilmValue], policy: Policy) -> Periods:
    # Of two records of one day, the one with levels stands for the operation.
    with_levels_first = sorted(operations, key=lambda operation: operation.lower is None)
    ordered = sorted(with_levels_first, key=lambda operation: operation.day)
    starts: list[Operation] = []
    for at, operation in enumerate(ordered):
        if starts and starts[-1].day == operation.day:
            continue
        # Only films of the running period tell, so that one fall is not credited to two operations.
        since = starts[-1].day if starts else date.min
        if _starts_a_period(operation, ordered[:at], [film for film in films if film.day > since], policy):
            starts.append(operation)
    return Periods(starts, ordered[0].day if ordered else None)
