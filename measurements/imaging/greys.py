"""Bringing stored values down to a workable size and to eight bits."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

LONGEST_SIDE_PX = 4000


def reduction(columns: int, rows: int) -> int:
    return math.ceil(max(columns, rows) / LONGEST_SIDE_PX)


def reduced(values: NDArray[Any]) -> NDArray[Any]:
    rows, columns = values.shape[:2]
    factor = reduction(columns, rows)
    if factor == 1:
        return values
    if values.dtype not in (np.uint8, np.uint16, np.int16):
        values = values.astype(np.float32)
    return np.asarray(
        cv2.resize(values, (max(1, columns // factor), max(1, rows // factor)), interpolation=cv2.INTER_AREA)
    )


def to_eight_bits(values: NDArray[Any], black: float, white: float) -> NDArray[np.uint8]:
    scaled = (values.astype(np.float32) - np.float32(black)) * np.float32(255 / max(white - black, 1e-6))
    return np.asarray(np.rint(np.clip(scaled, 0, 255, out=scaled), out=scaled), np.uint8)


def percentile_window(values: NDArray[Any]) -> NDArray[np.uint8]:
    sample = values[::4, ::4]
    # Padding and burnt-in letters sit at the extremes, sometimes far from all anatomy.
    anatomy = sample[(sample > sample.min()) & (sample < sample.max())]
    black, white = np.percentile(anatomy if anatomy.size else sample, [0.05, 99.95])
    return to_eight_bits(values, float(black), float(white))
