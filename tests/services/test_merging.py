import pytest

from measurements.models import Patient
from measurements.services.care import plans
from measurements.services.intake import registry
from measurements.services.records import merging
from measurements.services.writing import Refusal
from tests.films import BORN, days_ago, dicom


def test_merging_joins_two_histories(clinic):
    clinic.imported((190, 22))
    duplicate = clinic.imported((10, 30), mrn="B-2")
    merging.merge(duplicate, clinic.patient, clinic.staff)
    assert len(clinic.alerts()) == 1 and list(Patient.objects.unmerged()) == [clinic.patient]
    assert registry.find("b-2", BORN) == clinic.patient
    assert clinic.file(dicom(mrn="B-2")).patient == clinic.patient


def test_merging_keeps_the_latest_plan(clinic):
    duplicate = clinic.register("B-2", "Ada Lovelace")
    duplicate.amend(follow_up_on=days_ago(400), follow_up_set_on=days_ago(500))
    plans.set_follow_up(clinic.patient, days_ago(-90), clinic.surgeon)
    merging.merge(duplicate, clinic.patient, clinic.staff)
    assert Patient.objects.unmerged().get().follow_up_on == days_ago(-90)


def test_patients_born_on_different_days_are_not_merged(clinic):
    with pytest.raises(Refusal, match="different birth dates"):
        merging.merge(clinic.register("B-2", "Ada Lovelace", days_ago(5000)), clinic.patient, clinic.staff)
    assert Patient.objects.unmerged().count() == 2
