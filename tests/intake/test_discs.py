import pytest
from django.urls import reverse
from pydicom import uid

from measurements.models import Radiograph
from tests.films import dataset, saved
from tests.intake.ways import add_films, dicom, drop, jpeg, small, zipped


def test_a_disc_gives_its_films_and_true_counts(clinic):
    frontal = dataset(pixels=small())
    files = {
        "DICOM/IM1": saved(frontal),
        "DICOM/IM2": dicom(ViewPosition="LL", PatientOrientation=["A", "F"], StudyInstanceUID=frontal.StudyInstanceUID),
        "DICOMDIR": dicom(SOPClassUID=uid.MediaStorageDirectoryStorage, Rows=None),
        "IHE_PDI/IMAGES/IM1.jpg": jpeg(),
        "logo.jpg": jpeg(9),
        "viewer.exe": b"MZ" * 99,
        "empty": b"",
    }
    frontal.compress(uid.JPEGLSLossless, generate_instance_uid=False)
    outcomes = drop(clinic, zipped({**files, "COPY/IM1": saved(frontal)}), path="today/disc.zip")
    assert {path.removeprefix("today/disc.zip/"): outcome["kind"] for path, outcome in outcomes.items()} == {
        "DICOM/IM1": "waiting",
        "DICOM/IM2": "waiting",
        "DICOMDIR": "skipped",
        "IHE_PDI/IMAGES/IM1.jpg": "skipped",
        "logo.jpg": "skipped",
        "viewer.exe": "skipped",
        "empty": "refused",
        "COPY/IM1": "duplicate",
    }
    page = add_films(clinic)
    assert "today/disc.zip/DICOM/IM2" in page.text and "Filed 2 films" in page.submit().text
    assert sorted(film.view for film in clinic.patient.studies.get().radiographs.all()) == ["frontal", "lateral"]


def test_two_copies_with_different_headers_are_one_filed_film(clinic):
    film = dataset(pixels=small())
    drop(clinic, saved(film))
    film.PatientName = "LOVELACE^ADA^A"
    drop(clinic, saved(film))
    assert "Filed 1 film " in add_films(clinic).submit().text and Radiograph.objects.count() == 1


def test_a_folders_logos_and_web_copies_are_not_sent(clinic):
    paths = ["cd/DICOMDIR", "cd/DICOM/IM1", "cd/JPEG/IM1.jpg", "cd/logo.png", "photos/back.jpg", "logo.jpg"]
    answer = clinic.browser("staff").post(reverse("sift"), {"paths": "\n".join(paths)}).json()
    assert list(answer["skipped"]) == ["cd/JPEG/IM1.jpg", "cd/logo.png"]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (zipped({str(n): b"" for n in range(2001)}), "limit of 2000"),
        (zipped({"a": b"x" * 999})[:-30], "cut off"),
        (zipped({}), "empty"),
        (zipped({"a": b"x"}).replace(b"PK\x01\x02\x14\x03\x14\x00\x00", b"PK\x01\x02\x14\x03\x14\x00\x01"), "password"),
        (zipped({"a": b"x", "b": b"x"}).replace(b"\x01\0\0\0\x01\0\0\0", b"\x01\0\0\0\0\0\0\xf0"), "limit of 4 GB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_archives_past_the_limits_are_refused_whole(clinic, data, words):
    [outcome] = drop(clinic, data).values()
    assert outcome["kind"] == "refused" and words in outcome["message"]
