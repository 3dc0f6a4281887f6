"""Reading one film: putting it right, looking at it, and judging what was seen."""

import hashlib
import logging
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from measurements.imaging.errors import UnreadableFilm
from measurements.imaging.film import Film, read_film
from measurements.network.engines import OnnxEngine, best_engine
from measurements.network.judgement import NO_SPINE, WRONG_WAY_UP, judge
from measurements.network.looks import Chain, View, look_closely, survey
from measurements.network.weights import SHIPPED_WEIGHTS, read_weights
from measurements.spine.reading import Reading

logger = logging.getLogger(__name__)

WORKING_SIDE_PX = 1300
SOME_EVIDENCE, CLEAR_EVIDENCE = 3.0, 7.0
NOT_FRONTAL = {
    "lateral": "This is a lateral view. Cobb angles need a frontal one.",
    "other": "This view is oblique, or was taken lying on one side. Cobb angles need a frontal one.",
}


def _working_copy(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Halving is quick, and every later resize starts from the result."""
    while max(pixels.shape) >= 2 * WORKING_SIDE_PX:
        pixels = np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return pixels


def _evidence(chain: Chain | None, view: View) -> float:
    """Roughly, how many clear vertebrae of an upright frontal spine a survey found."""
    return 0.0 if chain is None else float(chain.scores.sum()) * (1 - max(view))


class FilmReader:
    def __init__(self, weights: Path | None = None, uncertainty_scale: float | None = None) -> None:
        self._weights = weights = weights or SHIPPED_WEIGHTS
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
        try:
            reading, film = self._read(film, put_right)
        except RuntimeError:  # torch's, from a GPU that is too old, full or lost
            if isinstance(self.engine, OnnxEngine):
                raise
            logger.exception("The GPU failed, so films are measured on the CPU from now on.")
            self.engine = OnnxEngine(self._weights)
            reading, film = self._read(film, put_right)
        return replace(reading, calibration=film.header.calibration), film

    def _read(self, film: Film, put_right: bool) -> tuple[Reading, Film]:
        if film.header.view != "frontal":
            return Reading("refused", NOT_FRONTAL[film.header.view]), film
        small = replace(film, pixels=_working_copy(film.pixels))
        if small.pixels[::4, ::4].std() < 1:
            return Reading("refused", "The image is blank."), film
        rough, view = survey(self.engine, small.pixels)
        stated_turns = film.quarter_turns
        if put_right and (_evidence(rough, view) < SOME_EVIDENCE or max(view) > WRONG_WAY_UP):
            rough, quarter_turns, invert = self._best_way_up(small, rough, view)
            small, film = small.adjusted(quarter_turns, invert), film.adjusted(quarter_turns, invert)
        sighting = rough and look_closely(self.engine, small.pixels, rough)
        if not sighting:
            return Reading("refused", NO_SPINE), film
        reading = judge(sighting, np.array(film.size) / small.pixels.shape[::-1], film.header, self.uncertainty_scale)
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
