import pytest

from measurements.models import TrackedCurve
from measurements.services.films import amending, comparing, review
from measurements.trends import trend_of
from tests.films import dicom, phantom


def test_measuring_again_keeps_a_curves_id(clinic):
    film = clinic.measured()
    amending.measure_again(film, clinic.staff)
    clinic.work()
    assert TrackedCurve.objects.count() == 1


def test_a_film_stored_mirrored_with_its_tag_has_the_same_angle_and_side(clinic):
    front = clinic.measured(30, 100)
    behind = clinic.measured(data=dicom(pixels=phantom(30)[0][:, ::-1].copy(), PatientOrientation=["R", "F"]))
    assert behind.major_angle_deg == pytest.approx(front.major_angle_deg, abs=0.5)
    assert front.curves[0].side == behind.curves[0].side == "right"
    assert len(trend_of(clinic.patient).tracks) == 1


def test_the_angle_at_the_earlier_levels(clinic):
    first, second = clinic.measured(30, 100), clinic.measured(30, 10)
    for film, ends in ((first, ("T5", "T12")), (second, ("T7", "T11"))):
        review.correct(film, 1, clinic.surgeon, film.current.spine, [review.DrawnCurve(*ends)])
    trend = trend_of(clinic.patient)
    row = trend.rows(trend.tracks[0])[-1]
    assert (row.earlier_levels, row.at_earlier_levels_deg) == (
        "T5–T12",
        first.curves[0].shown_deg,
    ) and row.change_deg < -3


def test_reference_and_relinking(clinic):
    clinic.imported((400, 20))
    film = clinic.measured(32)
    curve = film.tracked_curves.get()
    comparing.relink(curve, None, True, clinic.surgeon)
    assert clinic.alerts() == []
    comparing.relink(curve, TrackedCurve.objects.exclude(pk=curve.pk).get(), False, clinic.surgeon)
    assert len(clinic.alerts()) == 1
    comparing.set_reference(film, True, clinic.surgeon)
    assert clinic.alerts() == []
