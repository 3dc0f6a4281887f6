"""Reading one film: putting it right, finding its curves, and deciding whether to trust them."""

import hashlib
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from measurements.imaging.errors import UnreadableFilm
from measurements.imaging.film import Film, read_film
from measurements.network.engines import best_engine
from measurements.network.looks import Chain, Sighting, View, look_closely, survey
from measurements.network.weights import SHIPPED_WEIGHTS, read_weights
from measurements.spine.curves import FEWEST_VERTEBRAE, Curve, Vertebra, find_curves, major_curve
from measurements.spine.geometry import whole_degrees
from measurements.spine.levels import LEVELS
from measurements.spine.plausibility import faults_of
from measurements.spine.reading import Reading

WORKING_SIDE_PX = 1300
SOME_EVIDENCE, CLEAR_EVIDENCE = 3.0, 7.0
FEWEST_FOR_A_WHOLE_SPINE = 16
REFUSED_BELOW_SCORE = 0.3
DOUBTED_BELOW_SCORE = 0.5
DOUBTED_BELOW_LEVEL_FIT = 0.55
DOUBTED_OVER_ERROR_DEG = 5.0
NO_SPINE = (
    "No spine seen from the front or behind was found. The film may be a lateral view or show another part of the body."
)


def _working_copy(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Halving is quick, and every later resize starts from the result."""
    while max(pixels.shape) >= 2 * WORKING_SIDE_PX:
        pixels = np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return pixels


def _evidence(chain: Chain | None, view: View) -> float:
    """Roughly, how many clear vertebrae of an upright frontal spine a survey found."""
    return 0.0 if chain is None else float(chain.scores.sum()) * (1 - max(view))


def expected_error_deg(sighting: Sighting, curve: Curve) -> float:
    """The network's own estimate of an angle's error, before calibration."""
    upper, lower = (LEVELS.index(level) - sighting.chain.first_level for level in (curve.upper, curve.lower))
    errors = np.hypot(sighting.tilt_errors_deg, sighting.tilt_spreads_deg)
    return float(np.hypot(errors[upper, 0], errors[lower, 1]))


class FilmReader:
    def __init__(self, weights: Path | None = None, uncertainty_scale: float | None = None) -> None:
        weights = weights or SHIPPED_WEIGHTS
        self.engine = best_engine(weights)
        self.weights_sha256 = hashlib.sha256(weights.read_bytes()).hexdigest()
        # Weights that were never calibrated state no uncertainty.
        self.uncertainty_scale = uncertainty_scale or float(read_weights(weights)[1].get("uncertainty_scale", 0))

    def read_path(self, path: Path) -> tuple[Reading, Film | None]:
        try:
            return self.read(read_film(path))
        except UnreadableFilm as error:
            return Reading("unreadable", str(error)), None

    def read(self, film: Film, put_right: bool = True) -> tuple[Reading, Film]:
        """The reading, and the film as its points refer to it: turned or inverted, if it was stored wrongly."""
        if film.header.is_lateral:
            return Reading(
                "refused", "The header says that this is a lateral view. Cobb angles need a frontal one."
            ), film
        small = replace(film, pixels=_working_copy(film.pixels))
        if small.pixels[::4, ::4].std() < 1:
            return Reading("refused", "The image is blank."), film
        rough, view = survey(self.engine, small.pixels)
        stated_turns = film.quarter_turns
        if put_right and (_evidence(rough, view) < SOME_EVIDENCE or max(view) > 0.3):
            rough, quarter_turns, invert = self._best_way_up(small, rough, view)
            small, film = small.adjusted(quarter_turns, invert), film.adjusted(quarter_turns, invert)
        sighting = rough and look_closely(self.engine, small.pixels, rough)
        if not sighting:
            return Reading("refused", NO_SPINE), film
        reading = self._judge(sighting, np.array(film.size) / small.pixels.shape[::-1], film)
        # A header that is wrong about the head is no witness to left and right.
        trusted = film.quarter_turns == stated_turns == film.header.quarter_turns
        return replace(reading, facing=film.header.facing if trusted else None), film

    def _best_way_up(self, film: Film, rough: Chain | None, view: View) -> tuple[Chain | None, int, bool]:
        """Another way up must be clearly better, or a lateral view would get eight chances to pass."""
        best, to_beat = (rough, 0, False), max(SOME_EVIDENCE, 1.5 * _evidence(rough, view))
        for invert in (view.inverted > 0.5, view.inverted <= 0.5):
            for quarter_turns in (0, 2, 1, 3)[0 if invert else 1 :]:
                chain, seen = survey(self.engine, film.adjusted(quarter_turns, invert).pixels)
                if _evidence(chain, seen) > to_beat:
                    best, to_beat = (chain, quarter_turns, invert), _evidence(chain, seen)
                if to_beat > CLEAR_EVIDENCE:
                    return best
        return best

    def _judge(self, sighting: Sighting, to_film: NDArray[np.float64], film: Film) -> Reading:
        chain, view = sighting.chain, sighting.view
        if len(chain.scores) < FEWEST_VERTEBRAE or chain.scores.mean() < REFUSED_BELOW_SCORE or view.not_frontal > 0.5:
            return Reading("refused", NO_SPINE)
        vertebrae = [
            Vertebra(level, (corners * to_film).round(1).tolist(), round(float(score), 2))
            for level, corners, score in zip(LEVELS[chain.first_level :], chain.corners, chain.scores, strict=False)
        ]
        curves = [
            replace(
                curve, uncertainty_deg=round(self.uncertainty_scale * expected_error_deg(sighting, curve), 1) or None
            )
            for curve in find_curves(vertebrae)
        ]
        is_partial, major = len(vertebrae) < FEWEST_FOR_A_WHOLE_SPINE, major_curve(curves)
        checks = [
            (
                is_partial,
                f"Partial spine: only {len(vertebrae)} vertebrae were found, "
                f"{vertebrae[0].level} to {vertebrae[-1].level}.",
            ),
            (film.header.body_part == "CHEST", "The header says that this is a chest film."),
            (view.not_frontal > 0.1, "The film may not be a frontal view of the spine."),
            (view.upside_down > 0.3, "The film may be upside down."),
            (view.inverted > 0.3, "The film's greys may be inverted."),
            (chain.scores.mean() < DOUBTED_BELOW_SCORE, "The vertebrae are hard to make out."),
            (chain.level_fit < DOUBTED_BELOW_LEVEL_FIT, "The numbering of the levels is doubtful."),
            (
                expected_error_deg(sighting, major) > DOUBTED_OVER_ERROR_DEG,
                f"The endplates of the {whole_degrees(major.angle_deg)}° curve are unclear.",
            ),
        ]
        doubts = [doubt for applies, doubt in checks if applies] + faults_of(vertebrae)
        return Reading(
            "needs_review" if doubts else "measured", " ".join(doubts), vertebrae, curves, is_partial=is_partial
        )
