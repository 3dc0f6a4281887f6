"""What is known of one patient."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from measurements.spine.geometry import whole_degrees
from measurements.spine.levels import Region, Side

Series = tuple[str, bool]  # posture, and whether in brace
COMPARED_POSTURES = ("standing", "sitting")
STANDING: Series = ("standing", False)


@dataclass(frozen=True)
class CurveValue:
    id: str
    angle_deg: float
    region: Region
    side: Side | None  # the patient's; on a film whose side is unconfirmed, as if seen from the front
    upper: str | None = None  # imported values have no levels
    lower: str | None = None
    same_as: str | None = None  # a person's word that this is the curve with that id
    is_new: bool = False  # a person's word that this is none of the earlier curves

    @property
    def shown_deg(self) -> int:
        return whole_degrees(self.angle_deg)


@dataclass(frozen=True)
class FilmValue:
    id: str
    day: date
    curves: Sequence[CurveValue]
    posture: str = "standing"
    in_brace: bool = False
    side_confirmed: bool = True
    reviewed: bool = True
    flagged: bool = False
    is_reference: bool = False  # picked by a surgeon
    # Level: its upper and lower endplate's tilt, signed so that upper minus lower is positive on a right curve.
    tilts_deg: Mapping[str, Sequence[float]] = field(default_factory=dict)

    @property
    def series(self) -> Series:
        return (self.posture, self.in_brace)

    @property
    def is_compared(self) -> bool:
        return self.posture in COMPARED_POSTURES


@dataclass(frozen=True)
class Seen:
    """One finding that a person had before them when they closed an alert."""

    curve_id: str
    angle_deg: int
    reason: str
    priority: str
    is_disowned: bool = False  # closed as no true change


@dataclass(frozen=True)
class FollowUp:
    due_on: date
    set_on: date


@dataclass(frozen=True)
class History:
    films: Sequence[FilmValue]
    operations: Sequence[date] = ()
    closed: Sequence[Seen] = ()
    follow_up: FollowUp | None = None
