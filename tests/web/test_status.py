from datetime import timedelta

from django.utils import timezone

from measurements.models import Heartbeat, Job, Patient
from measurements.services.alerts import evaluating
from tests.films import dicom


def test_the_worklist_says_when_measuring_has_stalled(clinic):
    clinic.file(dicom())
    assert "has stalled" not in clinic.browser("staff").get("/").text
    Job.objects.update(queued_at=timezone.now() - timedelta(minutes=5))
    assert "has stalled" in clinic.browser("staff").get("/").text
    status = clinic.browser("administrator").get("/administration/").text
    assert "oldest has waited 30" in status and "Silent" in status


def test_the_worklist_says_when_the_scheduler_has_stopped(clinic):
    Heartbeat.objects.create(name="scheduler 1", role="scheduler", seen_at=timezone.now())
    assert "has stopped" not in clinic.browser("surgeon").get("/").text
    Heartbeat.objects.update(seen_at=timezone.now() - timedelta(minutes=5))
    assert "The scheduler has stopped" in clinic.browser("surgeon").get("/").text


def test_a_patient_who_cannot_be_evaluated_is_named_until_she_can(clinic, monkeypatch):
    Patient.objects.update(evaluated_on=None)
    with monkeypatch.context() as broken:
        broken.setattr(evaluating, "reevaluate", lambda *arguments: 1 / 0)
        assert evaluating.catch_up() == 1
    for path in ("/", clinic.patient.get_absolute_url()):
        assert "could not be checked against the alert rules" in clinic.browser("surgeon").get(path).text
    assert "Ada Lovelace" in clinic.browser("administrator").get("/administration/").text
    clinic.measured()
    assert "could not be checked" not in clinic.browser("surgeon").get("/").text
