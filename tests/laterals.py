"""Lateral films for tests."""

from functools import cache

from measurements.services.films import review
from measurements.training.lateral_phantoms import SagittalShape, draw_lateral
from tests import films


@cache
def phantom(faces_left=False, **shape):
    return draw_lateral(SagittalShape(**shape), faces_left=faces_left)


def unmeasured(clinic, days_ago=10, **shape):
    drawn = phantom(**shape)
    tags = {"ViewPosition": "LL", "PatientOrientation": ["A", "F"], "PixelSpacing": [drawn.mm_per_px] * 2}
    return clinic.measured(days_ago=days_ago, data=films.dicom(pixels=drawn.pixels, **tags))


def measured(clinic, days_ago=10, **shape):
    film = unmeasured(clinic, days_ago, **shape)
    review.correct(film, 1, clinic.surgeon, marks=review.Marks(phantom(**shape).landmarks))
    return film
