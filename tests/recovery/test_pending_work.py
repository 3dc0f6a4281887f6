"""What release 0.1.0 still owed when it was stopped."""

import uuid
from datetime import date, timedelta

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from measurements.models import Delivery, Job
from tests.databases import Database

RELEASED = [("accounts", "0002_append_only_audit_and_cache"), ("measurements", "0002_default_policy")]
OUTBOX = [{"at": "2026-01-01T00:00:00+00:00", "outcome": "written to the outbox folder: no mail server is set"}]


def test_it_becomes_jobs_and_mail_that_reached_nobody_is_owed_again(tmp_path, request):
    database, later = Database(tmp_path, is_migrated=False), timezone.now() + timedelta(hours=2)
    request.addfinalizer(database.drop)
    with database.as_default():
        then = MigrationExecutor(connection).migrate(RELEASED).apps

        def add(model, **values):
            return then.get_model("accounts" if model == "User" else "measurements", model).objects.create(**values)

        surgeon = add("User", username="surgeon", email="cobb@clinic.test", is_surgeon=True)
        patient = add("Patient", mrn="A-1", name="Ada Lovelace", birth_date=date(2012, 1, 1), sex="F")
        study = add("Study", patient=patient, acquired_on=date(2025, 1, 1))
        film = add("Radiograph", study=study, job="running", queued_at=timezone.now())
        arrival = add("Arrival", file_name="film.png")
        policy = then.get_model("measurements", "PolicyVersion").objects.get()
        alert = add("Alert", patient=patient, tracking_id=uuid.uuid4(), policy=policy, priority="high", reasons=[])
        told = {"event": "alert.high", "patient": patient, "destination": surgeon.email}
        email = add(
            "Delivery", channel="email", state="delivered", log=OUTBOX, payload={"path": f"/alerts/{alert.pk}/"}, **told
        )
        retry = add(
            "Delivery",
            channel="webhook",
            event="alert.opened",
            webhook=add("Webhook", url="https://ehr.test"),
            payload={"data": {"alert": str(alert.pk)}},
            attempts=4,
            due_at=later,
        )

        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())

        assert set(Job.objects.values_list("kind", "subject", "attempts")) == {
            ("measure", film.pk, 0),
            ("thumbnail", arrival.pk, 0),
            ("deliver", email.pk, 0),
            ("deliver", retry.pk, 4),
        }
        assert Job.objects.get(subject=retry.pk).due_at == later
        owed = Delivery.objects.get(pk=email.pk)
        assert (owed.state, owed.recipient_id, owed.alert_id) == ("pending", surgeon.pk, alert.pk)
