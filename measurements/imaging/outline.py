"""Where a film lies in a picture that also holds a surround, and whether its edges show it square on."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

SEARCHED_SIDE_PX = 500
FAINTEST_DETAIL = 3  # greys between neighbours
SMALLEST_PART = 0.02  # of the picture's area; lettering is less
SHORTEST_EDGE = 0.2  # of the film's width or height
STRAIGHT_WITHIN_PX = 1.2
SLANTED_FROM_DEG = 2.5  # between opposite edges


@dataclass(frozen=True)
class Outline:
    rows: slice
    columns: slice
    is_slanted: bool = False  # opposite edges draw together
    is_square_on: bool = False  # all four edges are seen, and do not


def _detail(small: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A surround may be any grey, unevenly lit and grainy, but has less detail than a film."""
    change = cv2.morphologyEx(cv2.GaussianBlur(small, (0, 0), 1), cv2.MORPH_GRADIENT, np.ones((3, 3)))
    grain = min(np.median(edge) for edge in (change[0], change[-1], change[:, 0], change[:, -1]))
    is_detail = change >= FAINTEST_DETAIL + 2 * grain
    return np.asarray(cv2.morphologyEx(is_detail.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5))))


def _edge_slope_deg(filled: NDArray[np.uint8]) -> float | None:
    """The slope of the film's top edge, where it has a straight one."""
    columns = np.flatnonzero(filled.any(0))
    depths = filled[:, columns].argmax(0)
    hull = cv2.convexHull(np.column_stack([columns, depths]).astype(np.float32))[:, 0]
    best_support, best_slope_deg = SHORTEST_EDGE * len(columns), None
    for start, end in zip(hull, np.roll(hull, -1, 0), strict=True):
        run, rise = end - start
        if run <= abs(rise):  # the hull's sides and its way back
            continue
        # The picture's own border says nothing of the film's.
        on_edge = (np.abs(start[1] + (columns - start[0]) * rise / run - depths) <= STRAIGHT_WITHIN_PX) & (depths > 0)
        if on_edge.sum() > best_support:
            best_support = on_edge.sum()
            best_slope_deg = float(np.degrees(np.arctan(np.polyfit(columns[on_edge], depths[on_edge], 1)[0])))
    return best_slope_deg


def _margin(small: NDArray[np.uint8], filled: NDArray[np.uint8], has_an_edge: bool) -> float:
    """The share of the rows, from the top, that is surround. Faint anatomy lacks detail too, but is not of one grey."""
    margin = small[: filled.any(1).argmax()]
    if not margin.size:
        return 0.0
    is_blank = (np.abs(margin - np.median(margin)) <= 1).mean() > 0.9
    return len(margin) / len(small) if has_an_edge or is_blank else 0.0


def find_outline(pixels: NDArray[np.uint8]) -> Outline:
    rows, columns = pixels.shape
    scale = min(1, SEARCHED_SIDE_PX / max(rows, columns))
    size = (max(1, round(columns * scale)), max(1, round(rows * scale)))
    small = np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
    contours, _ = cv2.findContours(_detail(small), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    parts = [part for part in contours if cv2.contourArea(cv2.convexHull(part)) > SMALLEST_PART * small.size]
    if not parts:
        return Outline(slice(0, rows), slice(0, columns))
    filled = np.asarray(cv2.drawContours(np.zeros_like(small), parts, -1, (1,), cv2.FILLED))
    # Each side in turn is brought to the top.
    slopes_deg = [_edge_slope_deg(np.rot90(filled, -turns)) for turns in range(4)]
    top, left, bottom, right = (
        _margin(np.rot90(small, -turns), np.rot90(filled, -turns), slopes_deg[turns] is not None) for turns in range(4)
    )
    convergences_deg = [
        abs(one - opposite)
        for one, opposite in zip(slopes_deg[:2], slopes_deg[2:], strict=True)
        if one is not None and opposite is not None
    ]
    is_slanted = max(convergences_deg, default=0) > SLANTED_FROM_DEG
    return Outline(
        slice(round(top * rows), round((1 - bottom) * rows)),
        slice(round(left * columns), round((1 - right) * columns)),
        is_slanted,
        is_square_on=len(convergences_deg) == 2 and not is_slanted,
    )
