"""Bringing stored values down to a workable size and to eight bits."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

LONGEST_SIDE_PX = 4000
PERCENTILES = np.linspace(0.05, 99.95, 65)
WIDEST_STEP = 0.08  # the share of the greys that the values between two of those percentiles may take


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


def to_eight_bits(values: NDArray[Any]) -> NDArray[np.uint8]:
    """All that the pixels hold, in proportion, except that a range which few of them use is narrowed.

    So bone keeps its greys beside a lead marker or the bare beam, with no help from the file's display settings.
    """
    values = np.nan_to_num(values, posinf=0, neginf=0) if values.dtype.kind == "f" else values
    sample = values[::4, ::4]
    # Padding and burnt-in letters sit at the extremes.
    anatomy = sample[(sample > sample.min()) & (sample < sample.max())]
    knots = np.percentile(anatomy if anatomy.size else sample, PERCENTILES)
    steps = np.diff(knots)
    if not steps.any():
        return np.zeros(values.shape, np.uint8)
    for _ in range(10):
        steps = np.minimum(steps, WIDEST_STEP * steps.sum())
    greys = np.concatenate([[0], steps.cumsum()]) * 255 / steps.sum()
    if values.dtype in (np.uint8, np.uint16):  # far fewer possible values than pixels
        return np.interp(np.arange(int(values.max()) + 1), knots, greys + 0.5).astype(np.uint8)[values]
    return np.asarray(np.interp(values, knots, greys + 0.5), np.uint8)
