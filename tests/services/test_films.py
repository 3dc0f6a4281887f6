import numpy as np
import pytest

from measurements.models import Alert, Patient, Radiograph, Study, TrackedCurve
from measurements.services import alerts, films, measuring, patients, review
from measurements.services.writing import Conflict, Refusal
from measurements.trends import trend_of
from tests.films import BORN, dataset, days_ago, dicom, encoded, phantom, saved


def test_fixing_a_date_voiding_and_restoring_move_the_alert(clinic):
    clinic.imported((190, 20))
    film = clinic.measured(32)
    clinic.restate(film, acquired_on=days_ago(300))
    assert clinic.alerts() == []
    clinic.restate(film, acquired_on=days_ago(3))
    assert len(clinic.alerts()) == 1
    films.void(film, "Wrong patient's disc", clinic.staff)
    assert (
        clinic.alerts() == []
        and Alert.objects.filter(withdrawn_because__endswith="voided: Wrong patient's disc.").exists()
    )
    films.restore(film, clinic.staff)
    assert len(clinic.alerts()) == 1
    for impossible in (days_ago(-1), BORN.replace(year=2000)):
        with pytest.raises(Refusal):
            clinic.restate(film, acquired_on=impossible)


def test_a_moved_film_takes_its_alert_along(clinic):
    clinic.imported((190, 20))
    other, film = clinic.imported((190, 21), mrn="B-2"), clinic.measured(32)
    films.move(film, other, clinic.staff)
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


def test_merging_joins_two_histories(clinic):
    clinic.imported((190, 22))
    duplicate = clinic.imported((10, 30), mrn="B-2")
    patients.merge(duplicate, clinic.patient, clinic.staff)
    assert len(clinic.alerts()) == 1 and list(Patient.objects.unmerged()) == [clinic.patient]
    assert patients.find("b-2", BORN) == clinic.patient
    assert clinic.file(dicom(mrn="B-2")).patient == clinic.patient


def test_a_second_editor_gets_a_conflict(clinic):
    film = clinic.measured()
    stale = Radiograph.objects.select_related("current").get()
    clinic.correct(film, 34)
    with pytest.raises(Conflict, match="Dr Cobb saved version 2"):
        clinic.correct(stale, 50)
    with pytest.raises(Conflict):
        review.accept(stale, 1, clinic.surgeon)
    assert Radiograph.objects.get().major_angle_deg == 34


def test_the_network_never_displaces_a_persons_work(clinic):
    film = clinic.measured()
    clinic.correct(film, 34)
    films.measure_again(film, clinic.staff)
    clinic.work()
    film.refresh_from_db()
    assert (film.major_angle_deg, film.measurements.count()) == (34, 3)


def test_measuring_again_keeps_a_curves_id(clinic):
    film = clinic.measured()
    films.measure_again(film, clinic.staff)
    clinic.work()
    assert TrackedCurve.objects.count() == 1


def test_a_person_decides_which_way_is_up(clinic):
    film = clinic.measured(data=encoded(np.rot90(255 - phantom(30)[0]).copy()))
    assert (film.current.quarter_turns, film.current.is_inverted, film.facing) == (3, True, "")
    for expected_turns, is_measured in ((1, False), (3, True)):
        films.measure_again(film, clinic.staff, quarter_turns=2)
        clinic.work()
        film.refresh_from_db()
        assert (film.current.quarter_turns, film.status == "measured") == (expected_turns, is_measured)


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
    films.relink(curve, None, True, clinic.surgeon)
    assert clinic.alerts() == []
    films.relink(curve, TrackedCurve.objects.exclude(pk=curve.pk).get(), False, clinic.surgeon)
    assert len(clinic.alerts()) == 1
    films.set_reference(film, True, clinic.surgeon)
    assert clinic.alerts() == []


def test_a_late_worker_adds_no_second_result(clinic, reader):
    clinic.file(dicom())
    slow = measuring.claim()
    assert measuring.claim() is None
    Radiograph.objects.update(lease_until=slow.queued_at)
    clinic.work()
    measuring.measure(slow, reader)
    assert slow.measurements.count() == 1 and len(clinic.stored_files()) == 3


def test_merging_keeps_the_latest_plan(clinic):
    duplicate = clinic.register("B-2", "Ada Lovelace")
    duplicate.amend(follow_up_on=days_ago(400), follow_up_set_on=days_ago(500))
    patients.set_follow_up(clinic.patient, days_ago(-90), clinic.surgeon)
    patients.merge(duplicate, clinic.patient, clinic.staff)
    assert Patient.objects.unmerged().get().follow_up_on == days_ago(-90)


def test_a_store_that_is_down_costs_a_film_no_attempt_and_a_lost_file_no_value(clinic, reader, tmp_path):
    film = clinic.measured()
    path = tmp_path / "films" / film.original.name
    films.measure_again(film, clinic.staff)
    path.unlink()
    path.mkdir()
    for error in [IsADirectoryError] * 5 + [FileNotFoundError] * 3:
        if error is FileNotFoundError and path.exists():
            path.rmdir()
        with pytest.raises(error):
            measuring.measure(measuring.claim(), reader)
        Radiograph.objects.update(lease_until=film.queued_at)
    clinic.work()
    assert Radiograph.objects.get().major_angle_deg == film.major_angle_deg
    assert film.measurements.get(version=2).status == "unreadable"


def test_patients_born_on_different_days_are_not_merged(clinic):
    with pytest.raises(Refusal, match="different birth dates"):
        patients.merge(clinic.register("B-2", "Ada Lovelace", days_ago(5000)), clinic.patient, clinic.staff)
    assert Patient.objects.unmerged().count() == 2


def by_hand(curve, turned_px=0):
    (left, (x, y)), lower_line = curve.upper_line, curve.lower_line
    return review.DrawnCurve(curve.upper, curve.lower, lines=[[left, [x, y + turned_px]], lower_line])


def test_one_curve_cannot_be_signed_with_two_values(clinic):
    film = clinic.measured()
    [found] = film.curves
    both = [review.DrawnCurve(found.upper, found.lower, found.id), by_hand(found)]
    with pytest.raises(Refusal, match="measure the same curve"):
        review.correct(film, 1, clinic.surgeon, film.current.spine, both)


def test_a_curve_that_is_drawn_again_keeps_its_closed_alert_closed(clinic):
    clinic.imported((190, 20))
    film, alert = clinic.measured(37), Alert.objects.get()
    alerts.close(alert, alert.revision, clinic.surgeon, "observe", days_ago(-90))
    review.correct(film, 1, clinic.surgeon, film.current.spine, [by_hand(film.curves[0])])
    assert film.curves[0].is_by_hand and clinic.alerts() == []


@pytest.mark.parametrize(("turned_px", "tilts"), [(1, 17), (30, 0)])
def test_vertebrae_count_unless_a_hand_measurement_contradicts_them(clinic, turned_px, tilts):
    film = clinic.measured()
    review.correct(film, 1, clinic.surgeon, film.current.spine, [by_hand(film.curves[0], turned_px)])
    assert len(trend_of(clinic.patient).evaluation.films[0].tilts_deg) == tilts
