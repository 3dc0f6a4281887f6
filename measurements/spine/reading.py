"""What came of reading one film."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from measurements.spine.curves import Curve, Vertebra, major_curve
from measurements.spine.levels import Facing

Status = Literal["measured", "needs_review", "refused", "unreadable"]


@dataclass(frozen=True)
class Reading:
    status: Status
    message: str = ""
    vertebrae: Sequence[Vertebra] = ()
    curves: Sequence[Curve] = ()
    facing: Facing | None = None
    is_partial: bool = False

    @property
    def major_angle_deg(self) -> float | None:
        return major_curve(self.curves).angle_deg if self.curves else None
