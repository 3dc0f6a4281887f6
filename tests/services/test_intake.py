import io
import zipfile
from datetime import date

import pytest
from pydicom import uid

from measurements.models import Arrival, Patient, Radiograph, Study
from measurements.services.films import amending
from measurements.services.intake import waiting
from measurements.services.intake.filing import Circumstances, FiledElsewhere
from measurements.services.intake.registry import OtherPatient
from measurements.services.writing import Conflict, Refusal
from tests.films import dataset, days_ago, dicom, png, saved


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def drop(clinic, data, patient=None):
    return {
        outcome.file_name: outcome for outcome in waiting.take_dropped(io.BytesIO(data), "file", patient, clinic.staff)
    }


def confirm(clinic, arrival, mrn=None, checked_for=""):
    given = Circumstances(arrival.acquired_on or days_ago(3), "standing", False, arrival.is_lateral)
    return waiting.confirm(arrival, mrn or arrival.mrn, given, str(checked_for), clinic.staff)


def test_a_disc(clinic):
    frontal = dataset()
    lateral = dicom(ViewPosition="LL", PatientOrientation=["A", "F"], StudyInstanceUID=frontal.StudyInstanceUID)
    files = {
        "DICOM/IM1": saved(frontal),
        "DICOM/IM2": lateral,
        "../copy": saved(frontal),
        "new": dicom(mrn="N-9", name="Nia New"),
    }
    files |= {
        "DICOMDIR": dicom(SOPClassUID=uid.MediaStorageDirectoryStorage, Rows=None),
        "viewer.exe": b"MZ" * 99,
        "empty": b"",
    }
    outcomes = drop(clinic, zipped(files))
    assert [outcome.kind for outcome in outcomes.values()] == [
        "waiting",
        "waiting",
        "duplicate",
        "waiting",
        "skipped",
        "skipped",
        "refused",
    ]
    assert "Ada Lovelace" in outcomes["DICOM/IM1"].message and "new patient, Nia New" in outcomes["new"].message
    clinic.work()
    for arrival in Arrival.objects.all():
        assert arrival.thumbnail
        confirm(clinic, arrival)
    clinic.work()
    study = clinic.patient.studies.get()
    assert sorted((film.is_lateral, film.status) for film in study.radiographs.all()) == [
        (False, "measured"),
        (True, "refused"),
    ]
    assert clinic.work_items() == ["Unreviewed"] and Patient.objects.get(mrn="N-9").studies.exists()
    assert len(clinic.stored_files()) == 3 * 3


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (zipped({str(n): b"" for n in range(2001)}), "limit of 2000"),
        (zipped({"a": b"x" * 999})[:-30], "cut off"),
        (zipped({}), "empty"),
        (zipped({"a": b"x"}).replace(b"PK\x01\x02\x14\x03\x14\x00\x00", b"PK\x01\x02\x14\x03\x14\x00\x01"), "password"),
        (zipped({"a": b"x", "b": b"x"}).replace(b"\x01\0\0\0\x01\0\0\0", b"\0\0\0\xf0\x01\0\0\0"), "limit of 4 GB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_archives_past_the_limits_are_refused_whole(clinic, data, words):
    [outcome] = drop(clinic, data).values()
    assert outcome.kind == "refused" and words in outcome.message


@pytest.mark.parametrize(
    "identity",
    [
        {"mrn": "B-2"},
        {"mrn": "", "name": "Eve Lovelace"},
        {"name": "Ada Byron", "PatientBirthDate": ""},
        {"born": date(2011, 5, 5)},
        {"mrn": "", "name": "Bo Berg", "PatientBirthDate": ""},
    ],
)
def test_a_header_that_names_another_patient(clinic, identity):
    with pytest.raises(OtherPatient, match=r"header names .* chosen patient is Ada Lovelace \(A-1, born 1 Jan 2012\)"):
        clinic.file(dicom(**identity))
    assert not Study.objects.exists() and clinic.stored_files() == []


@pytest.mark.parametrize(
    "identity", [{"mrn": " a-1 "}, {"name": "Ada King"}, {"mrn": "", "name": "Anonymous", "PatientBirthDate": ""}]
)
def test_headers_that_agree(clinic, identity):
    assert clinic.file(dicom(**identity)).patient == clinic.patient


def test_a_reused_number_is_held_until_a_person_overrules(clinic):
    [outcome] = drop(clinic, dicom(name="Bo Berg", born=date(2009, 9, 9))).values()
    assert outcome.kind == "held" and "Bo Berg" in outcome.message and "Ada Lovelace" in outcome.message
    with pytest.raises(OtherPatient):
        confirm(clinic, Arrival.objects.get())
    bo = clinic.register("C-3", "Bo Berg", date(2009, 9, 9))
    with pytest.raises(OtherPatient):  # the tick was given for Ada
        confirm(clinic, Arrival.objects.get(), "C-3", checked_for=clinic.patient.pk)
    assert confirm(clinic, Arrival.objects.get(), "C-3", checked_for=bo.pk).patient == bo


def test_the_same_film_twice(clinic):
    film = dataset()
    first = clinic.file(saved(film))
    film.compress(uid.JPEGLSLossless, generate_instance_uid=False)
    assert clinic.file(saved(film)) == first
    clinic.file(png(), acquired_on=days_ago(5))
    with pytest.raises(Conflict, match="filed already"):
        clinic.file(png(), acquired_on=days_ago(6))
    with pytest.raises(FiledElsewhere, match="Ada Lovelace"):
        clinic.file(png(), clinic.register("B-2", "Bo Berg"), acquired_on=days_ago(5))
    assert Radiograph.objects.count() == len(clinic.stored_files()) == 2


def test_a_date_is_never_assumed(clinic):
    with pytest.raises(Refusal, match="Give the date"):
        clinic.file(png())


def test_from_a_pacs_only_a_matched_film_is_filed(clinic):
    for data in (dicom(), dicom(mrn="X-7"), dicom(StudyDate="")):
        waiting.take_from_pacs(io.BytesIO(data), "DICOM: PACS")
    assert (Radiograph.objects.count(), Arrival.objects.count(), Patient.objects.count()) == (1, 2, 1)
    waiting.discard(Arrival.objects.first(), clinic.staff)
    assert len(clinic.stored_files()) == 2


def test_a_waiting_film_dropped_for_a_second_patient_is_questioned(clinic):
    drop(clinic, png(), clinic.patient)
    [outcome] = drop(clinic, png(), clinic.register("B-2", "Bo Berg")).values()
    assert outcome.kind == "held" and "Ada" in Arrival.objects.get().held_because and "Bo" in outcome.message


def test_a_voided_film_sent_again_waits_for_staff(clinic):
    data = dicom()
    amending.void(clinic.file(data), "Another child", clinic.staff)
    waiting.take_from_pacs(io.BytesIO(data), "DICOM: PACS")
    assert Radiograph.objects.count() == 1 and "Another child" in Arrival.objects.get().held_because
