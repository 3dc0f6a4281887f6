"""Whether a chain of vertebrae looks like a spine."""

from collections.abc import Sequence

import numpy as np

from measurements.spine.curves import FEWEST_VERTEBRAE, Vertebra, corners_of
from measurements.spine.geometry import vertebra_steps, vertebra_tilts_deg

WIDEST_STEP = 1.6  # between two vertebrae, as a multiple of the steps beside it
SHARPEST_KINK_DEG = 35.0
BENDING_LEAN_DEG = 11.0


def faults_of(vertebrae: Sequence[Vertebra]) -> list[str]:
    corners, faults = corners_of(vertebrae), []
    steps = vertebra_steps(corners)
    ratios = [step / np.median(np.delete(steps, at)[max(0, at - 2) : at + 2]) for at, step in enumerate(steps)]
    if max(ratios) > WIDEST_STEP:
        faults.append(
            f"A vertebra seems to be missing below {vertebrae[int(np.argmax(ratios))].level}, "
            "so the levels are doubtful."
        )
    kinks = np.abs(np.diff(vertebra_tilts_deg(corners)))
    if kinks.max() > SHARPEST_KINK_DEG:
        faults.append(f"The spine has an implausible kink below {vertebrae[int(kinks.argmax())].level}.")
    return faults


def suggests_bending(vertebrae: Sequence[Vertebra]) -> bool:
    """Someone standing keeps the neck over the pelvis, whatever the curves between."""
    if len(vertebrae) < 3 * FEWEST_VERTEBRAE:
        return False
    centres = corners_of(vertebrae).mean(1)
    sideways, down = centres[-1] - centres[0]
    return bool(abs(np.degrees(np.arctan2(sideways, down))) > BENDING_LEAN_DEG)
