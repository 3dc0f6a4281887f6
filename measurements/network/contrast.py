"""The network's input: a film with its contrast evened out."""

import cv2
import numpy as np

from measurements.spine.geometry import Floats


def smoothed(film: Floats, sigma_px: float) -> Floats:
    """A wide Gaussian blur, made at a quarter of the size for speed."""
    rows, columns = film.shape
    small = cv2.resize(film, (max(1, columns // 4), max(1, rows // 4)), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.resize(cv2.GaussianBlur(small, (0, 0), sigma_px / 4), (columns, rows)), np.float32)


def even_contrast(film: Floats) -> Floats:
    """Show bone equally behind lung, liver and metal, whatever the exposure and the scanner's processing."""
    standard = (film - film.mean()) / (film.std() + 1e-3)
    detail = standard - smoothed(standard, 10)
    # The square root keeps a rod's strong edges from setting the scale for the bone beside it.
    scale = smoothed(np.sqrt(np.abs(detail)), 16) ** 2 + 0.025
    return np.asarray(0.45 * np.clip(standard, -4, 4) + 2 * np.tanh(detail / (3.5 * scale)), np.float32)
