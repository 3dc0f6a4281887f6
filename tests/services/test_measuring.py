import numpy as np
import pytest

from measurements.models import Alert, Measurement, Radiograph
from measurements.services.alerts import evaluating
from measurements.services.films import amending, measuring
from tests.films import dicom, encoded, phantom


def test_a_person_decides_which_way_is_up(clinic):
    film = clinic.measured(data=encoded(np.rot90(255 - phantom(30)[0]).copy()))
    assert (film.current.quarter_turns, film.current.is_inverted, film.facing) == (3, True, "")
    for expected_turns, is_measured in ((1, False), (3, True)):
        amending.measure_again(film, clinic.staff, quarter_turns=2)
        clinic.work()
        film.refresh_from_db()
        assert (film.current.quarter_turns, film.status == "measured") == (expected_turns, is_measured)


def test_a_late_worker_adds_no_second_result(clinic, reader):
    clinic.file(dicom())
    slow = measuring.claim()
    assert measuring.claim() is None
    Radiograph.objects.update(lease_until=slow.queued_at)
    clinic.work()
    measuring.measure(slow, reader)
    assert slow.measurements.count() == 1 and len(clinic.stored_files()) == 3


def test_a_store_that_is_down_costs_a_film_no_attempt_and_a_lost_file_no_value(clinic, reader, tmp_path):
    film = clinic.measured()
    path = tmp_path / "films" / film.original.name
    amending.measure_again(film, clinic.staff)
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


def test_a_result_and_its_alerts_are_committed_together(clinic, reader, monkeypatch):
    clinic.imported((190, 20))
    film = clinic.file(dicom(32))
    monkeypatch.setattr(evaluating.worklist, "summary", lambda trend: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        measuring.measure(measuring.claim(), reader)
    assert not Measurement.objects.filter(radiograph=film).exists() and not Alert.objects.exists()
    assert clinic.stored_files() == [film.original.name]
