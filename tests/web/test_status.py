from datetime import timedelta

from django.utils import timezone

from measurements.models import Radiograph
from tests.films import dicom


def test_the_worklist_says_when_measuring_has_stalled(clinic):
    clinic.file(dicom())
    assert "has stalled" not in clinic.browser("staff").get("/").text
    Radiograph.objects.update(queued_at=timezone.now() - timedelta(minutes=5))
    assert "has stalled" in clinic.browser("staff").get("/").text
    status = clinic.browser("administrator").get("/administration/").text
    assert "oldest has waited 30" in status and "Silent" in status
