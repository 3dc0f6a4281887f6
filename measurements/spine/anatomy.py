"""All that is marked on one film, from which its parameters follow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from measurements.spine.calibration import Calibration
from measurements.spine.curves import Vertebra
from measurements.spine.geometry import Point


@dataclass(frozen=True)
class Anatomy:
    view: str = "frontal"
    facing: str = "front"  # from where a frontal film shows the patient
    vertebrae: Sequence[Vertebra] = ()
    apexes: Mapping[str, str] = field(default_factory=dict)  # each curve's id, and the level of its apex
    landmarks: Mapping[str, Point] = field(default_factory=dict)
    calibration: Calibration | None = None
    # The upper and lowest instrumented vertebrae of the operation that this film follows or, before any, precedes.
    uiv: str | None = None
    liv: str | None = None
    is_instrumented: bool = False
