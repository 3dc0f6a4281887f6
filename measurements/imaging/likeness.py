"""Whether two files hold one picture. Devices reuse image UIDs, and archives compress an image again under its own."""

from typing import IO

import cv2
import numpy as np

from measurements.imaging.errors import UnreadableFilm
from measurements.imaging.film import decode_film
from measurements.spine.geometry import Floats

COMPARED_SIZE = (96, 192)
LARGEST_DIFFERENCE = 0.15  # anywhere in the picture, in standard deviations of its greys


def _miniature(file: IO[bytes]) -> Floats:
    small = cv2.resize(decode_film(file).pixels.astype(np.float32), COMPARED_SIZE, interpolation=cv2.INTER_AREA)
    return np.asarray((small - small.mean()) / (small.std() + 1e-3))


def same_picture(one: IO[bytes], other: IO[bytes]) -> bool:
    """True whatever the compression, the window and the rest of the header. A damaged file is like no other."""
    try:
        return bool(np.abs(_miniature(one) - _miniature(other)).max() < LARGEST_DIFFERENCE)
    except UnreadableFilm:
        return False
