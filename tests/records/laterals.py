"""A lateral film with its points placed and signed."""

from functools import cache

from measurements.services.films import review
from measurements.spine.landmarks import LATERAL
from measurements.training.lateral_phantoms import SagittalShape, draw_lateral
from tests.films import dicom


@cache
def _phantom():
    return draw_lateral(SagittalShape(thoracic_kyphosis_deg=35, sva_mm=15), 1)


def signed_lateral(clinic, days_ago=10):
    phantom = _phantom()
    data = dicom(
        pixels=phantom.pixels,
        ViewPosition="LL",
        PatientOrientation=["A", "F"],
        PixelSpacing=[f"{phantom.mm_per_px:.5f}"] * 2,
    )
    film = clinic.measured(days_ago=days_ago, data=data)
    marks = review.Marks({landmark.code: phantom.landmarks[landmark.code] for landmark in LATERAL})
    review.correct(film, film.current.version, clinic.surgeon, marks=marks)
    film.refresh_from_db()
    return film
