"""From what the network saw to curves, their uncertainty, and whether to ask a person.

The thresholds were chosen on validation films.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from measurements.imaging.header import Header
from measurements.network.looks import Sighting
from measurements.spine.curves import FEWEST_VERTEBRAE, Curve, Vertebra, find_curves, major_curve
from measurements.spine.geometry import Floats
from measurements.spine.levels import LEVELS
from measurements.spine.plausibility import faults_of
from measurements.spine.reading import Reading

REFUSED_BELOW_SCORE = 0.3
REFUSED_OVER_NOT_FRONTAL = 0.5
DOUBTED_BELOW_SCORE = 0.6
DOUBTED_OVER_NOT_FRONTAL = 0.1
DOUBTED_BELOW_LEVEL_FIT = 0.7
DOUBTED_OVER_ERROR_DEG = 3.7
ERROR_PER_DEG = 0.035  # large curves are read less surely, by people too
WRONG_WAY_UP = 0.3
NO_SPINE = "No frontal view of a spine was found. The film may be a lateral view, or show another part of the body."


def expected_error_deg(sighting: Sighting, curve: Curve) -> float:
    """The network's own estimate of an angle's error, before calibration."""
    upper, lower = (LEVELS.index(level) - sighting.chain.first_level for level in (curve.upper, curve.lower))
    errors = np.hypot(sighting.tilt_errors_deg, sighting.tilt_spreads_deg)
    return math.hypot(errors[upper, 0], errors[lower, 1], ERROR_PER_DEG * curve.angle_deg)


def _doubts(sighting: Sighting, vertebrae: list[Vertebra], major: Curve, header: Header) -> Iterator[str]:
    chain, view = sighting.chain, sighting.view
    if len(vertebrae) < len(LEVELS):
        yield f"Partial spine: {len(vertebrae)} vertebrae were found, {vertebrae[0].level} to {vertebrae[-1].level}."
    if header.body_part == "CHEST":
        yield "The header says that this is a chest film."
    if view.not_frontal > DOUBTED_OVER_NOT_FRONTAL:
        yield "The film may not be a frontal view of the spine."
    if view.upside_down > WRONG_WAY_UP:
        yield "The film may be upside down."
    if view.inverted > WRONG_WAY_UP:
        yield "The film's greys may be inverted."
    if chain.scores.mean() < DOUBTED_BELOW_SCORE:
        yield "The vertebrae are hard to make out."
    if chain.level_fit < DOUBTED_BELOW_LEVEL_FIT:
        yield "The numbering of the levels is doubtful."
    if expected_error_deg(sighting, major) > DOUBTED_OVER_ERROR_DEG:
        yield f"The angle from {major.upper} to {major.lower} is uncertain: check both endplates."
    yield from faults_of(vertebrae)


def judge(sighting: Sighting, to_film: Floats, header: Header, uncertainty_scale: float) -> Reading:
    """`to_film` scales the sighting's pixels to the film's."""
    chain = sighting.chain
    is_too_little = len(chain.scores) < FEWEST_VERTEBRAE or chain.scores.mean() < REFUSED_BELOW_SCORE
    if is_too_little or sighting.view.not_frontal > REFUSED_OVER_NOT_FRONTAL:
        return Reading("refused", NO_SPINE)
    vertebrae = [
        Vertebra(level, (corners * to_film).round(1).tolist(), round(float(score), 2))
        for level, corners, score in zip(LEVELS[chain.first_level :], chain.corners, chain.scores, strict=False)
    ]
    curves = [
        replace(curve, uncertainty_deg=round(uncertainty_scale * expected_error_deg(sighting, curve), 1) or None)
        for curve in find_curves(vertebrae)
    ]
    message = " ".join(_doubts(sighting, vertebrae, major_curve(curves), header))
    is_partial = len(vertebrae) < len(LEVELS)
    return Reading("needs_review" if message else "measured", message, vertebrae, curves, is_partial=is_partial)
