"""Placing a film in the training frame: at some size and tilt, and bent into a spine of another shape."""

from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from measurements.spine.geometry import MIRRORED_CORNERS, Floats

ROWS, COLUMNS = 768, 288
_KNOT_PX = 8
_KNOTS = np.stack(np.meshgrid(*((np.arange(n // _KNOT_PX) + 0.5) * _KNOT_PX for n in (COLUMNS, ROWS))), -1)


class _Bend:
    """Where each point of the frame is fetched from, as a shift that varies smoothly down the spine."""

    def __init__(self, length_px: float, strength: float, rng: Generator) -> None:
        self.per_px = 2 * np.pi * rng.uniform([0.7, 1.5, 1.0, 2.5], [1.5, 2.4, 2.5, 4.5]) / length_px
        self.phases = rng.uniform(0, 2 * np.pi, 4)
        # The first two waves bend the column. The others tilt endplates alone, so that the network
        # must read them and cannot guess them from the column's course.
        self.slopes = strength * np.radians(rng.normal(0, [6, 4, 2.5, 2]))

    def shift(self, points: Floats) -> Floats:
        waves = points[..., 1:] * self.per_px + self.phases
        sideways = (self.slopes / self.per_px * np.sin(waves))[..., :2].sum(-1)
        tilt = (self.slopes * np.cos(waves)).sum(-1)
        return np.stack([sideways, -tilt * 90 * np.tanh((points[..., 0] - COLUMNS / 2) / 90)], -1)

    def place(self, points: Floats) -> Floats:
        placed = points
        for _ in range(20):
            placed = placed + 0.7 * (points - self.shift(placed) - placed)
        return placed


def frame(
    pixels: NDArray[np.uint8], corners: Floats, focus: Floats, fill: float, rng: Generator, vary: float = 1.0
) -> tuple[Floats, Floats]:
    """Centre the box of the `focus` points, at `fill` of the frame's height. `vary=0` does no more than that."""
    low, high = focus.min(0), focus.max(0)
    scale = fill * ROWS / (high[1] - low[1])
    shrink = np.ones(2)
    if scale < 0.8:  # shrinking by area first avoids aliasing
        size = np.maximum(2, np.round(np.array(pixels.shape[::-1]) * scale * (1 + 0.25 * vary * rng.random())))
        shrink = size / pixels.shape[::-1]
        pixels = np.asarray(cv2.resize(pixels, (int(size[0]), int(size[1])), interpolation=cv2.INTER_AREA))
    turn, mirror = np.radians(vary * rng.normal(0, 4)), rng.choice([-1, 1]) if vary else 1
    rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    linear = rotation @ np.diag([mirror * scale * (1 + vary * rng.uniform(-0.15, 0.15)), scale])
    slack = abs(1 - fill) * ROWS / 2 + 8
    centre = np.array([COLUMNS / 2, ROWS / 2]) + vary * np.array([rng.normal(0, 14), rng.uniform(-slack, slack)])
    offset = centre - linear @ (low + high) / 2
    bend = _Bend(max(fill, 0.5) * ROWS, vary * (rng.random() < 0.75), rng)

    bent: Any = cv2.resize(bend.shift(_KNOTS).astype(np.float32), (COLUMNS, ROWS))
    bent[..., 0] += np.arange(COLUMNS) + 0.5
    bent[..., 1] += np.arange(ROWS)[:, None] + 0.5
    back = shrink[:, None] * np.linalg.inv(linear)
    source = cv2.transform(bent, np.column_stack([back, -back @ offset - 0.5]))
    # Reflection would copy the spine, so the surround is flat or smeared outwards.
    border = cv2.BORDER_CONSTANT if rng.random() < 0.35 * vary else cv2.BORDER_REPLICATE
    surround = (int(rng.choice([0, 0, int(rng.integers(256))])),)
    framed = cv2.remap(pixels, source[..., 0], source[..., 1], cv2.INTER_LINEAR, None, border, surround)
    placed = bend.place(corners @ linear.T + offset)
    return framed.astype(np.float32) / 255, placed[:, MIRRORED_CORNERS] if mirror < 0 else placed
