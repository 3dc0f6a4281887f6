import os

import pytest

from measurements.services.background import jobs
from measurements.services.records import erasing, leftovers
from measurements.services.records.stored_files import ORIGINALS, new_name
from tests.clinic import films_in
from tests.films import dicom
from tests.records.files import leave


@pytest.fixture
def data(clinic, settings, tmp_path):
    settings.DATA_DIR, settings.FILE_UPLOAD_TEMP_DIR = tmp_path, tmp_path / "tmp"
    settings.STORAGES = films_in(tmp_path / "films")
    (tmp_path / "tmp").mkdir(exist_ok=True)
    return tmp_path


def test_what_was_cut_off_is_cleared_once_nothing_can_be_writing_it(clinic, data):
    film = clinic.file(dicom())
    os.utime(film.original.path, (0, 0))
    old = [leave(data / name, hours_ago=2) for name in ("tmp/old", f"films/{new_name(ORIGINALS)}")]
    young = [leave(data / name) for name in ("tmp/young", f"films/{new_name(ORIGINALS)}")]
    clinic.work(jobs.Lane.CHORES)
    assert not any(path.exists() for path in old) and all(path.exists() for path in young) and film.original.read()


def test_a_film_stored_since_the_backup_that_was_restored_is_listed_and_kept(clinic, data):
    leave(data / "films/originals/ab/ab12", hours_ago=2)
    leave(data / "films/anothers/report.pdf", hours_ago=2)
    clinic.work(jobs.Lane.CHORES)
    assert [str(orphan) for orphan in leftovers.orphans()] == ["films/originals/ab/ab12"]


def test_an_erasure_spares_a_strangers_film_that_holds_her_number(clinic, data):
    her = clinic.register("1001", "Wilma Quixley")
    hers = leave(data / "films/originals/ab/hers", dicom(mrn="1001", name="Wilma Quixley"))
    strangers = leave(data / "films/originals/ab/his", dicom(mrn="B-2", name="Bo Berg", SeriesNumber=1001))
    erasing.erase(erasing.survey(her), [], clinic.administrator)
    assert strangers.exists() and not hers.exists()
