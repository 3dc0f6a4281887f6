"""What release 0.1.0 stored about films coming in."""

from datetime import date

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from measurements.models import Arrival, Patient, Radiograph
from measurements.services.intake import batches, questions
from tests.databases import Database
from tests.films import BORN

RELEASED = ("measurements", "0002_default_policy")
FILMS = {
    "braced": {"header_hint": "in brace"},
    "said to be out of brace": {"header_hint": "in brace", "in_brace": False},
    "lying": {"header_hint": "supine"},
    "said to be standing": {"header_hint": "supine", "posture": "standing"},
}


def store_as_released(apps):
    def create(model, **values):
        return apps.get_model("measurements", model).objects.create(**values)

    lucja, bo, _ = (
        create("Patient", mrn=mrn, name=name, birth_date=BORN, sex="F", search_text=name.lower())
        for mrn, name in (("SC-1001", "Łucja Sørensen"), ("5001", "Bo Berg"), ("0005001", "Bo Berg"))
    )
    study = create("Study", patient=lucja, acquired_on=date(2024, 1, 1))
    for name, values in FILMS.items():
        create("Radiograph", study=study, original=name, sha256=name, **values)
    both = "Łucja Sørensen (SC-1001, born 1 Jan 2012) and for Bo Berg (5001, born 1 Jan 2012)"
    create("Arrival", sha256="held", patient=bo, is_lateral=True, held_because=f"The same film was added for {both}.")


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    database = Database(tmp_path_factory.mktemp("released"), is_migrated=False)
    with database.as_default():
        store_as_released(MigrationExecutor(connection).migrate([RELEASED]).apps)
        call_command("migrate", verbosity=0)
    yield database
    database.drop()


@pytest.fixture(autouse=True)
def _upgraded(database):
    with database.as_default():
        yield


def test_a_film_counts_as_its_header_says_unless_someone_said_otherwise():
    assert {film.sha256: (film.posture, film.in_brace) for film in Radiograph.objects.all()} == {
        "braced": ("", True),
        "said to be out of brace": ("", False),
        "lying": ("supine", None),
        "said to be standing": ("standing", None),
    }


def test_patients_are_found_by_the_new_search():
    assert [Patient.objects.search(text).get().mrn for text in ("lucja sorensen", "sc1001")] == ["SC-1001"] * 2


def test_a_child_who_was_split_in_two_is_asked_about():
    assert [patient.mrn for patient in Patient.objects.all() if questions.about_patient(patient)] == ["0005001"]


def test_a_held_film_stays_held_with_no_name_stored():
    arrival = Arrival.objects.get()
    assert "added for Łucja Sørensen" in batches.propose(arrival).ruling.message and arrival.view == "lateral"
    assert "Łucja" not in str(Arrival.objects.values().get())
