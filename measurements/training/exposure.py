"""The ways in which scanners and their processing change a film's greys."""

import cv2
import numpy as np
from numpy.random import Generator

from measurements.network.contrast import smoothed
from measurements.spine.geometry import Floats


def _add_markers(film: Floats, rng: Generator) -> None:
    rows, columns = film.shape
    for _ in range(rng.integers(0, 3)):
        x, y = int(rng.integers(columns)), int(rng.integers(rows))
        if rng.random() < 0.5:
            letters = np.zeros(film.shape, np.uint8)
            cv2.putText(
                letters, str(rng.choice(["R", "L", "ERECT", "12.5"])), (x, y), 0, rng.uniform(0.4, 1.2), (255,), 2
            )
            film[letters > 127] = 1.0
        else:
            film[y : y + rng.integers(4, 40), x : x + rng.integers(4, 60)] = rng.random()


def expose(film: Floats, rng: Generator) -> Floats:
    rows, columns = film.shape
    if rng.random() < 0.4:  # edge enhancement and flattening, as digital detectors apply
        base = smoothed(film, rng.uniform(3, 30))
        film = 0.5 + (base - 0.5) * rng.uniform(0.4, 1) + (film - base) * rng.uniform(1, 3)
    blotches = cv2.resize(rng.standard_normal((6, 3), dtype=np.float32), (columns, rows), interpolation=cv2.INTER_CUBIC)
    film = (film + blotches * rng.uniform(0, 0.06)) * rng.uniform(0.85, 1.1)
    film = np.clip(film, 0, 1) ** np.float32(np.exp(rng.normal(0, 0.35)))
    _add_markers(film, rng)
    if rng.random() < 0.5:
        film = film + rng.standard_normal(film.shape, dtype=np.float32) * rng.uniform(0, 0.02)
    greys = cv2.convertScaleAbs(np.clip(film, 0, 1), alpha=255)
    if rng.random() < 0.3:  # a small, compressed copy, as a web viewer exports
        size = rng.uniform(0.55, 1.0)
        small = cv2.resize(greys, None, fx=size, fy=size, interpolation=cv2.INTER_AREA)
        stored = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 96))])[1]
        greys = cv2.resize(np.asarray(cv2.imdecode(stored, cv2.IMREAD_GRAYSCALE)), (columns, rows))
    return greys.astype(np.float32) / 255
