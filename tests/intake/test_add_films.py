"""Add films: whose a waiting film is, and whose batch it is in."""

from datetime import date

import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from cobbtrack.accounts.models import AuditEvent
from measurements.models import Arrival, Patient, Radiograph
from measurements.services.intake import registry
from tests.films import BORN, days_ago
from tests.intake.ways import OpenPage, add_films, by_form, by_pacs, dicom, drop, jpeg


def latest():
    return Arrival.objects.latest("arrived_at")


def test_a_new_patient_is_created_once_and_a_missing_sex_is_unknown(clinic):
    for _ in range(2):
        drop(clinic, dicom(mrn="N-9", name="Nia New"))
    page = add_films(clinic)
    assert page.text.count("New patient: Nia New") == 2
    assert "Filed 2 films for Nia New (N-9)" in strip_tags(page.submit().text)
    assert Patient.objects.get(mrn="N-9").get_sex_display() == "Unknown"


def test_a_typed_number_shows_its_patient_before_anything_is_filed(clinic):
    clinic.register("B-2", "Bo Berg")
    drop(clinic, jpeg())
    page = add_films(clinic).submit({latest(): {"mrn": "B-2", "acquired_on": days_ago(3)}})
    assert "This is Bo Berg (B-2" in page.text and not Radiograph.objects.exists()
    page = page.submit({latest(): {"mrn": "a-1"}})
    assert "This is Ada Lovelace (A-1" in page.text and not Radiograph.objects.exists()
    assert "Filed 1 film for Ada Lovelace" in strip_tags(page.submit().text)


def test_an_unknown_number_files_nothing_and_keeps_what_was_typed(clinic):
    drop(clinic, jpeg(), clinic.patient)
    page = add_films(clinic).submit({latest(): {"mrn": "A-11", "acquired_on": days_ago(3), "posture": "sitting"}})
    assert "No patient has this record number" in page.text and latest().posture == "sitting"


def test_a_likely_patient_is_offered_and_keeps_the_outside_number(clinic):
    drop(clinic, dicom(mrn="GOSH 77"))
    page = add_films(clinic).submit({latest(): {"include": "on"}})
    assert "say whose film this is" in page.text and "GOSH 77 is kept as their outside number" in page.text
    page.submit({latest(): {"checked_for": clinic.patient.pk}})
    by_pacs(clinic, dicom(mrn="GOSH 77"))
    assert clinic.patient.studies.count() == 2 and Patient.objects.search("gosh77").get() == clinic.patient
    by_pacs(clinic, dicom(mrn="GOSH 77", name="Eve Lovelace"))
    assert clinic.patient.studies.count() == 2


@pytest.mark.parametrize("header", [{"name": "Ada King"}, {"born": date(2012, 1, 10)}, {"PatientBirthDate": ""}])
def test_a_respelt_number_offers_its_owner_although_one_detail_differs(clinic, header):
    [outcome] = drop(clinic, dicom(mrn="A0001", **header)).values()
    assert outcome["kind"] == "held" and "may be Ada Lovelace (A-1" in outcome["message"]


def test_a_typed_number_may_be_spelt_another_way(clinic):
    drop(clinic, jpeg())
    page = add_films(clinic).submit({latest(): {"mrn": "a1", "acquired_on": days_ago(3)}})
    assert "This is Ada Lovelace (A-1" in page.text and not Radiograph.objects.exists()


def test_a_namesake_can_be_created_after_all(clinic):
    drop(clinic, dicom(mrn="Z-5"))
    add_films(clinic).submit({latest(): {"include": "on", "checked_for": "new"}})
    namesake = Radiograph.objects.get().patient
    assert namesake.mrn == "Z-5" and not namesake.possible_duplicates.exists()


def test_a_reused_number_is_filed_only_for_the_patient_who_was_checked(clinic):
    born = date(2009, 9, 9)
    drop(clinic, dicom(name="Bo Berg", born=born))
    page = add_films(clinic)
    cy = clinic.register("C-3", "Cy Clark", born)
    page = page.submit({latest(): {"include": "on", "mrn": "C-3", "checked_for": clinic.patient.pk}})
    assert not Radiograph.objects.exists()
    page.submit({latest(): {"checked_for": cy.pk}})
    assert Radiograph.objects.get().patient == cy and not cy.outside_numbers.exists()


def test_a_ticked_twin_stays_held_without_a_check(clinic):
    by_form(clinic, dicom(name="Eve Lovelace"), posture="sitting")
    page = add_films(clinic).submit({latest(): {"include": "on"}})
    assert "check both identities" in page.text and not Radiograph.objects.exists()
    page.submit({latest(): {"checked_for": clinic.patient.pk}})
    assert Radiograph.objects.get().posture == "sitting"


def test_a_held_twin_finds_her_own_record_once_it_exists(clinic):
    by_form(clinic, dicom(mrn="A-2", name="Eve Lovelace"))
    eve = clinic.register("A-2", "Eve Lovelace")
    add_films(clinic).submit({latest(): {"mrn": "A-2"}}).submit()
    assert Radiograph.objects.get().patient == eve


def test_a_film_added_for_two_patients_is_held_and_no_name_is_stored(clinic):
    bo = clinic.register("B-2", "Bo Berg")
    drop(clinic, jpeg(), clinic.patient)
    [outcome] = drop(clinic, jpeg(), bo).values()
    assert outcome["kind"] == "held" and "Ada Lovelace" in outcome["message"] and "Bo Berg" in outcome["message"]
    assert "Lovelace" not in str(Arrival.objects.values().get())
    registry.amend(clinic.patient, clinic.staff, name="Ada King")
    assert "added for Ada King" in add_films(clinic).text


def test_each_name_beside_a_held_film_is_audited(clinic):
    clinic.file(data := jpeg(), acquired_on=days_ago(3))
    drop(clinic, data, clinic.register("B-2", "Bo Berg"))
    add_films(clinic, "surgeon")
    assert AuditEvent.objects.filter(actor="surgeon", kind="view", patient_id=clinic.patient.pk).exists()


def test_a_colleagues_films_are_seen_but_not_filed(clinic):
    drop(clinic, dicom(), path="theirs.dcm", role="surgeon")
    drop(clinic, dicom())
    page = add_films(clinic)
    assert "Dr Cobb's batch" in page.text and "theirs.dcm" in page.text
    assert "Filed 1 film " in page.submit().text and latest().file_name == "theirs.dcm"
    assert clinic.browser("staff").post(reverse("discard_arrival", args=[latest().pk])).status_code == 409


def test_taking_over_keeps_the_posture_that_was_chosen(clinic):
    drop(clinic, dicom(), role="surgeon")
    arrival, left_open = latest(), add_films(clinic, "surgeon")
    chosen = left_open.fields | {f"{arrival.pk}-posture": "supine"}
    left_open.client.post(reverse("keep_arrival", args=[arrival.pk]), chosen)
    clinic.browser("staff").post(reverse("take_over"), {"films": arrival.pk})
    assert "taken over already" in left_open.submit().text and not Radiograph.objects.exists()
    add_films(clinic).submit()
    assert Radiograph.objects.get().posture == "supine"


def test_a_waiting_film_is_matched_once_its_patient_exists(clinic):
    by_pacs(clinic, dicom(mrn="N-9", name="Nia New"))
    clinic.register("N-9", "Nia New", BORN)
    clinic.browser("staff").post(reverse("take_over"), {"films": latest().pk})
    assert "Filed 1 film for Nia New" in strip_tags(add_films(clinic).submit().text)


def test_filing_twice_is_a_success(clinic):
    drop(clinic, dicom())
    page = add_films(clinic)
    page.submit()
    assert page.submit().is_redirected and Radiograph.objects.count() == 1


def test_a_discarded_film_leaves_no_file(clinic, django_capture_on_commit_callbacks):
    drop(clinic, dicom())
    clinic.work()
    url = reverse("discard_arrival", args=[latest().pk])
    with django_capture_on_commit_callbacks(execute=True):
        assert [clinic.browser("staff").post(url).status_code for _ in range(2)] == [200, 200]
    assert clinic.stored_files() == []


def test_a_number_with_no_birth_date_offers_its_owner(clinic):
    drop(clinic, dicom(PatientBirthDate=""))
    page = add_films(clinic)
    assert "I have checked: this film is of Ada Lovelace" in page.text
    assert "Filed 1 film" in page.submit({latest(): {"include": "on", "checked_for": clinic.patient.pk}}).text


def test_a_film_that_was_checked_once_is_not_held_again(clinic):
    by_form(clinic, data := dicom(name="Ada King"))
    add_films(clinic).submit({latest(): {"include": "on", "checked_for": clinic.patient.pk}})
    by_pacs(clinic, data)
    assert Radiograph.objects.count() == 1 and not Arrival.objects.exists()


def test_every_doubt_is_shown_before_one_check_overrules_them(clinic):
    clinic.file(data := dicom())
    shown = by_form(clinic, data, clinic.register("B-2", "Bo Berg"))
    assert "They differ in record number and name. The same film is filed under Ada" in shown


def test_a_patients_own_page_keeps_a_film_that_is_given_to_another(clinic):
    clinic.register("B-2", "Bo Berg")
    drop(clinic, jpeg(), clinic.patient)
    page = OpenPage(clinic.browser("staff"), reverse("intake", args=[clinic.patient.pk]))
    page = page.submit({latest(): {"mrn": "B-2", "acquired_on": days_ago(3)}})
    assert "Filed 1 film for Bo Berg" in strip_tags(page.submit().text)


def test_a_chosen_brace_survives_the_pacs_sending_the_same_film(clinic):
    drop(clinic, data := dicom())
    add_films(clinic).submit({latest(): {"include": None, "in_brace": "true"}})
    by_pacs(clinic, data)
    assert Radiograph.objects.get().in_brace and not Arrival.objects.exists()
