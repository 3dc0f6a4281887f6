from importlib import import_module

from django.apps import apps
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from measurements.models import Alert, Decision, Patient
from tests.films import days_ago


def copy_decisions():
    [name] = [name for _, name in MigrationLoader(None).disk_migrations if name.endswith("decisions_of_closed_alerts")]
    import_module(f"measurements.migrations.{name}").copy_decisions(apps, None)


def close_as_before(clinic, decision, next_visit_on):
    closing = {"state": "closed", "ended_at": timezone.now(), "closed_by": clinic.surgeon, "note": "As agreed"}
    Alert.objects.update(**closing, decision=decision, next_visit_on=next_visit_on)


def test_alerts_that_were_closed_alike_become_one_decision(clinic):
    clinic.imported((190, 22), (10, 32))
    twin = Alert.objects.get()
    twin.pk, twin.tracking_id = None, clinic.patient.pk
    twin.save()
    close_as_before(clinic, "brace", days_ago(-90))
    copy_decisions()
    decision = Decision.objects.get()
    assert (decision.kind, decision.note, decision.next_visit_on) == ("brace", "As agreed", days_ago(-90))
    assert decision.surgeon == clinic.surgeon and Patient.objects.get().discharged_on is None


def test_an_alert_that_was_closed_by_a_discharge_leaves_the_patient_discharged(clinic):
    clinic.imported((190, 22), (10, 32))
    close_as_before(clinic, "discharge", None)
    copy_decisions()
    assert Patient.objects.get().discharged_on == days_ago(0)
