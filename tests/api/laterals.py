"""A lateral film, and a surgeon who measures it."""

import math

from measurements.services.films import review
from measurements.spine.landmarks import FEMORAL_HEADS, S1_ENDPLATE, endplate
from tests.films import dicom

# A sacral slope of 40° and a pelvic tilt of 12°.
PELVIS = {S1_ENDPLATE.code: [[100, 900], [130.6, 925.7]], FEMORAL_HEADS.code: [[131.1, 1008.7], [141.1, 1012.7]]}


def lateral(clinic, days_ago=10):
    return clinic.measured(days_ago=days_ago, data=dicom(ViewPosition="LL", PatientOrientation=["A", "F"]))


def measure_lateral(clinic, film, junctional_deg=0):
    """The junction is that above a fusion from T4."""
    junction = {
        endplate("T4", "lower").code: [[80, 400], [120, 400]],
        endplate("T2", "upper").code: [[80, 300], [120, 300 + 40 * math.tan(math.radians(junctional_deg))]],
    }
    review.correct(film, film.current.version, clinic.surgeon, marks=review.Marks(PELVIS | junction))
