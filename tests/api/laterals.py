"""A lateral film, and a surgeon who measures it."""

from measurements.services.films import review
from measurements.spine.landmarks import FEMORAL_HEADS, S1_ENDPLATE
from tests.films import dicom

# A sacral slope of 40° and a pelvic tilt of 12°.
POINTS = {S1_ENDPLATE.code: [[100, 900], [130.6, 925.7]], FEMORAL_HEADS.code: [[131.1, 1008.7], [141.1, 1012.7]]}


def lateral(clinic, **header):
    return clinic.measured(data=dicom(ViewPosition="LL", PatientOrientation=["A", "F"], **header))


def measure_lateral(clinic, film):
    review.correct(film, film.current.version, clinic.surgeon, marks=review.Marks(POINTS))
