import io
import json
import zipfile

from cobbtrack.accounts.models import AuditEvent
from measurements.models import Alert, Delivery, Measurement, Patient
from measurements.services.films import review
from measurements.services.intake import waiting
from measurements.services.records import merging
from measurements.training.labelled import read_labelled_set
from tests.films import days_ago, dicom


def test_reviewed_corners_export_without_identifiers(clinic, tmp_path):
    reviewed, _ = clinic.measured(30, 100), clinic.measured(40)
    review.accept(reviewed, 1, clinic.surgeon)
    data = clinic.browser("surgeon").get("/patients/training-set/").getvalue()
    assert not any(
        str(secret).encode() in data for secret in ("Lovelace", "A-1", days_ago(100), reviewed.pk, clinic.patient.pk)
    )
    zipfile.ZipFile(io.BytesIO(data)).extractall(tmp_path)
    [film] = read_labelled_set(tmp_path / "labels.json")
    assert (
        film.is_orderly
        and film.first_level == 0
        and 0 < film.corners.min() < film.corners[..., 1].max() < film.facts["height"] < 1800
    )


def test_export_and_erase(clinic):
    clinic.imported((190, 20))
    merging.merge(clinic.imported((300, 19), mrn="A-9"), clinic.patient, clinic.staff)
    film, other = clinic.measured(32), clinic.register("B-2", "Bo Berg")
    kept = clinic.file(dicom(mrn="B-2"), other)
    list(waiting.take_dropped(io.BytesIO(dicom(25, PatientBirthDate="")), "waiting", clinic.patient, clinic.staff))
    client, base = clinic.browser("administrator"), clinic.patient.get_absolute_url()
    export = zipfile.ZipFile(io.BytesIO(client.get(f"{base}export/").getvalue()))
    record = json.loads(export.read("record.json"))
    assert [len(record[name]) for name in ("patient", "measurements", "alerts", "waiting_films")] == [2, 3, 1, 1]
    assert export.read(film.original.name) == film.original.read() and "Bo Berg" not in str(record)

    assert "not this patient" in client.post(f"{base}erase/", {"mrn": "B-2"}).text
    client.post(f"{base}erase/", {"mrn": "A-1"})
    assert list(Patient.objects.all()) == [other] and clinic.stored_files() == [kept.original.name]
    assert not any(model.objects.exists() for model in (Measurement, Alert, Delivery))
    assert AuditEvent.objects.filter(patient_id=clinic.patient.pk, what="erased the patient").exists()
    assert "Lovelace" not in str(list(AuditEvent.objects.values()))


def test_moving_and_merging_show_the_other_patient_first(clinic):
    film, other, client = clinic.measured(), clinic.register("B-2", "Bo Berg"), clinic.browser("staff")
    address = f"{film.get_absolute_url()}move/"
    page = client.post(address, {"mrn": "b-2"})
    assert "This is Bo Berg" in page.text and f'value="{other.pk}"' in page.text and not other.studies.exists()
    client.post(address, {"mrn": "B-2", "shown": other.pk})
    assert other.studies.exists()
    client.post(f"{clinic.patient.get_absolute_url()}merge/", {"mrn": "B-2", "shown": other.pk})
    assert client.get(other.get_absolute_url()).url == clinic.patient.get_absolute_url()
    assert list(client.get("/patients/?q=b-2").context["page"]) == [clinic.patient]
