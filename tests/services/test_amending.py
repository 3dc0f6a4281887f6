import pytest

from measurements.models import Alert, Radiograph, Study, Treatment
from measurements.services.care import treatments
from measurements.services.films import amending
from measurements.services.writing import Refusal
from tests.films import BORN, dataset, days_ago, dicom, saved


def test_fixing_a_date_voiding_and_restoring_move_the_alert(clinic):
    clinic.imported((190, 20))
    film = clinic.measured(32)
    clinic.restate(film, acquired_on=days_ago(300))
    assert clinic.alerts() == []
    clinic.restate(film, acquired_on=days_ago(3))
    assert len(clinic.alerts()) == 1
    amending.void(film, "Wrong patient's disc", clinic.staff)
    assert (
        clinic.alerts() == []
        and Alert.objects.filter(withdrawn_because__endswith="voided: Wrong patient's disc.").exists()
    )
    amending.restore(film, clinic.staff)
    assert len(clinic.alerts()) == 1
    for impossible in (days_ago(-1), BORN.replace(year=2000)):
        with pytest.raises(Refusal):
            clinic.restate(film, acquired_on=impossible)


def test_a_moved_film_takes_its_alert_along(clinic):
    clinic.imported((190, 20))
    other, film = clinic.imported((190, 21), mrn="B-2"), clinic.measured(32)
    amending.move(film, other, clinic.staff)
    assert clinic.alerts() == [] and len(clinic.alerts(other)) == 1 and clinic.work_items() == []


def test_two_films_in_a_study_are_corrected_and_moved_apart(clinic):
    first = dataset(30)
    one, two = (
        clinic.measured(data=saved(first)),
        clinic.measured(data=dicom(20, StudyInstanceUID=first.StudyInstanceUID), in_brace=True),
    )
    assert one.study == two.study and Study.objects.get().principal == one
    clinic.correct(one, 30)
    clinic.correct(one, 34)
    assert [m.major_angle_deg for m in one.measurements.order_by("version")[1:]] == [30, 34]
    assert Radiograph.objects.get(pk=one.pk).major_angle_deg == 34 and two.measurements.count() == 1
    clinic.restate(two, acquired_on=days_ago(40))
    assert sorted(study.acquired_on for study in Study.objects.all()) == [days_ago(40), days_ago(10)]


def test_posture_is_a_task_where_a_brace_or_the_header_casts_doubt(clinic):
    bending = clinic.measured(data=dicom(30, SeriesDescription="Right bending"))
    assert "To confirm" in clinic.work_items()
    amending.amend(
        bending,
        clinic.staff,
        acquired_on=days_ago(10),
        posture="bending",
        in_brace=False,
        facing="front",
        is_lateral=False,
    )
    clinic.measured(30, 5)
    assert "To confirm" not in clinic.work_items()
    treatments.save(Treatment(patient=clinic.patient, kind="brace", started_on=days_ago(7)), clinic.staff)
    assert "To confirm" in clinic.work_items()
