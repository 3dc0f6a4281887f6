"""Brings what release 0.1.0 stored up to the one way in."""

from typing import Any

from django.db import migrations
from django.db.models import F
from django.utils import timezone

from measurements.identity.directory import Directory
from measurements.identity.people import Identity
from measurements.identity.text import search_text

POSTURES = ("standing", "sitting", "supine", "bending")


def _identity(patient: Any) -> Identity:
    return Identity(patient.mrn, patient.name, patient.birth_date, patient.sex)


def count_films_as_their_headers_say(apps: Any, _: Any) -> None:
    """Where nobody has stated otherwise. Those who poll hear of it, and the patients are evaluated again."""
    films, now = apps.get_model("measurements", "Radiograph").objects, timezone.now()
    unsaid: list[tuple[Any, dict[str, Any]]] = [
        (films.filter(header_hint="in brace", in_brace=None), {"in_brace": True})
    ]
    unsaid += [(films.filter(header_hint=posture, posture=""), {"posture": posture}) for posture in POSTURES]
    for rows, values in unsaid:
        apps.get_model("measurements", "Patient").objects.filter(studies__radiographs__in=rows).update(
            evaluated_on=None
        )
        apps.get_model("measurements", "Study").objects.filter(radiographs__in=rows).update(updated_at=now)
        rows.update(**values, updated_at=now)
    films.update(picture_key=F("sha256"))


def keep_references_for_hold_messages(apps: Any, _: Any) -> None:
    """Every other cause of a hold is found again when the film is shown."""
    arrivals, patients = (apps.get_model("measurements", name).objects for name in ("Arrival", "Patient"))
    for arrival in arrivals.filter(held_because__startswith="The same film was added for "):
        for patient in patients.iterator():
            if f"added for {_identity(patient)} and for" in arrival.held_because:
                arrivals.filter(pk=arrival.pk).update(also_added_for=patient)
    arrivals.filter(is_lateral=True).update(view="lateral")
    arrivals.update(picture_key=F("sha256"), held_because="")


def index_patients(apps: Any, _: Any) -> None:
    """For the search, and to ask about the children whom another spelling of their number has split in two."""
    patients, questions = (apps.get_model("measurements", name).objects for name in ("Patient", "PossibleDuplicate"))
    earlier: Directory[Any] = Directory()
    for patient in list(patients.order_by("created_at")):
        patients.filter(pk=patient.pk).update(search_text=search_text(patient.name, [patient.mrn]))
        if patient.merged_into_id:
            continue
        for other in earlier.likely(_identity(patient)):
            questions.create(patient=patient, other=other)
            patients.filter(pk=patient.pk).update(evaluated_on=None)
        earlier.add(patient, _identity(patient))


class Migration(migrations.Migration):
    dependencies = [("measurements", "0007_move_pending_work")]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (count_films_as_their_headers_say, keep_references_for_hold_messages, index_patients)
    ]
