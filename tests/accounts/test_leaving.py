"""Surgeons and administrators who leave."""

import pytest

from cobbtrack.accounts.models import AuditEvent, User
from measurements.models import Delivery
from tests.accounts.people import edit, filled, invite


@pytest.fixture
def colleague(clinic):
    return User.objects.create_user("lenke", name="Dr Lenke", email="lenke@clinic.test", is_surgeon=True)


@pytest.mark.parametrize("leaving", [{"is_surgeon": False}, {"is_active": False}])
def test_leaving_asks_who_takes_the_patients_over(clinic, leaving):
    assert "Choose who takes over" in edit(clinic, clinic.surgeon, **leaving).text
    assert clinic.surgeon in User.objects.surgeons()


def test_the_successor_gets_the_patients_and_is_told_of_their_high_alerts(clinic, colleague):
    clinic.imported((190, 30), (10, 45))
    page = edit(clinic, clinic.surgeon, is_active=False, successor=colleague.pk)
    clinic.patient.refresh_from_db()
    assert clinic.patient.surgeon == colleague and "1 patient went to Dr Lenke" in page.text
    assert Delivery.objects.filter(destination=colleague.email).count() == 1
    assert AuditEvent.objects.get(what__startswith="handed").patient_id == clinic.patient.pk


def test_a_successor_who_has_left_meanwhile_is_refused_in_words(clinic, colleague):
    edit(clinic, colleague, is_active=False)
    assert "That surgeon has left" in edit(clinic, clinic.surgeon, is_active=False, successor=colleague.pk).text


def test_the_last_surgeon_can_leave_her_patients_to_whoever_comes(clinic):
    edit(clinic, clinic.surgeon, is_surgeon=False, successor="all")
    clinic.patient.refresh_from_db()
    assert clinic.patient.surgeon is None and not User.objects.surgeons()


def test_a_disabled_surgeon_is_no_longer_offered(clinic, colleague):
    edit(clinic, colleague, is_active=False)
    for page in ("/", "/patients/", "/patients/new/", f"/accounts/people/{clinic.surgeon.pk}/"):
        assert "Dr Lenke" not in clinic.browser("administrator").get(page).text


def test_a_filter_on_a_former_surgeon_hides_nobodys_alerts(clinic, colleague):
    clinic.imported((190, 30), (10, 45))
    staff = clinic.browser("staff")
    assert "Lovelace" not in staff.get("/", {"surgeon": colleague.pk}).text
    edit(clinic, colleague, is_surgeon=False)
    assert "Lovelace" in staff.get("/").text


def test_patients_left_with_a_former_surgeon_show_under_every_filter_and_to_administrators(clinic, colleague):
    clinic.imported((190, 30), (10, 45))
    User.objects.filter(pk=clinic.surgeon.pk).update(is_active=False)  # as release 0.1.0 allowed
    assert "Lovelace" in clinic.browser("staff").get("/", {"surgeon": colleague.pk}).text
    assert "but still has 1 patient." in clinic.browser("administrator").get("/accounts/people/").text


def test_a_surgeon_needs_an_address_and_one_without_is_pointed_out(clinic):
    assert "A surgeon needs an address" in edit(clinic, clinic.surgeon, email="").text
    User.objects.filter(pk=clinic.surgeon.pk).update(email="")
    assert "cannot be told of high alerts" in clinic.browser("administrator").get("/accounts/people/").text


@pytest.mark.parametrize("leaving", [{"is_administrator": False}, {"is_active": False}])
def test_an_administrator_stays_until_another_can_sign_in(clinic, leaving):
    invite(clinic, "deputy", is_administrator="on")
    assert "only administrator" in edit(clinic, clinic.administrator, **leaving).text
    edit(clinic, clinic.staff, is_administrator=True)
    assert edit(clinic, clinic.administrator, **leaving).status_code == 200
    assert not User.objects.filter(username="administrator", is_administrator=True, is_active=True)


def test_nobody_is_named_like_the_site_itself(clinic):
    assert "is taken" in clinic.browser("administrator").post("/accounts/people/new/", {"username": "System"}).text


def test_an_account_page_left_open_does_not_let_a_disabled_person_back_in(clinic):
    client, address = clinic.browser("administrator"), f"/accounts/people/{clinic.staff.pk}/"
    left_open = client.get(address)
    edit(clinic, clinic.staff, is_active=False)
    client.post(address, filled(left_open, name="Sam Smith"))
    clinic.staff.refresh_from_db()
    assert (clinic.staff.name, clinic.staff.is_active) == ("Sam Smith", False)
