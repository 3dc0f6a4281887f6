"""A small lateral film with its points placed and signed."""

from functools import cache

import numpy as np

from measurements.services.films import review
from measurements.spine.landmarks import LATERAL
from measurements.training.lateral_phantoms import SagittalShape, draw_lateral
from tests.films import dicom

REDUCED = 4


@cache
def _phantom():
    return draw_lateral(SagittalShape(thoracic_kyphosis_deg=35, sva_mm=15), 1)


def signed_lateral(clinic, days_ago=10):
    phantom = _phantom()
    spacing = f"{phantom.mm_per_px * REDUCED:.5f}"
    tags = {"ViewPosition": "LL", "PatientOrientation": ["A", "F"], "PixelSpacing": [spacing, spacing]}
    film = clinic.measured(days_ago=days_ago, data=dicom(pixels=phantom.pixels[::REDUCED, ::REDUCED], **tags))
    points = {each.code: (np.array(phantom.landmarks[each.code]) / REDUCED).tolist() for each in LATERAL}
    review.correct(film, film.current.version, clinic.surgeon, marks=review.Marks(points))
    film.refresh_from_db()
    return film
