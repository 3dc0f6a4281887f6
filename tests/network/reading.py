"""Reading pixels or a file's bytes, for the network's tests."""

import io

import numpy as np

from measurements.imaging.film import decode_film
from tests.films import encoded


def read(reader, picture):
    data = picture if isinstance(picture, bytes) else encoded(np.ascontiguousarray(picture), "BMP")
    return reader.read(decode_film(io.BytesIO(data)))[0]
