import logging
import re
import time

import pytest
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.db import DatabaseError, connection, transaction
from django.test import Client

from cobbtrack.accounts import links
from cobbtrack.accounts.models import AuditEvent, User
from cobbtrack.logs import DiscreetFormatter
from tests.clinic import PASSWORD


def sign_in(client, username="staff", password=PASSWORD):
    return client.post("/accounts/login/", {"login": username, "password": password})


def is_signed_in(client):
    return client.get("/accounts/session/").status_code == 200


def test_the_first_account_link_works_once(db):
    link, client = links.first_account_link(), Client()
    details = {"username": "first", "password1": PASSWORD, "password2": PASSWORD, "is_surgeon": "on"}
    assert client.post(link[:-2] + "x/", details).status_code == 403
    assert "too short" in client.post(link, {**details, "password1": "short", "password2": "short"}).text
    client.post(link, details)
    assert is_signed_in(client) and User.objects.get().is_administrator
    assert (
        Client().post(link, {**details, "username": "second"}).status_code == 403 and links.first_account_link() is None
    )


def test_a_new_account_chooses_its_password_once(clinic):
    page = clinic.browser("administrator").post("/accounts/people/new/", {"username": "Nurse", "is_active": "on"})
    link, client = re.search(r'id="secret">(.*?)<', page.text)[1], Client()
    chosen = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    assert [client.post(link, chosen).status_code for _ in range(2)] == [302, 403]
    sign_in(client, "nurse")
    assert is_signed_in(client)


def test_a_disabled_or_reset_account_is_signed_out_and_one_administrator_stays(clinic):
    administrator, staff, surgeon = map(clinic.browser, ("administrator", "staff", "surgeon"))
    administrator.post(f"/accounts/people/{clinic.staff.pk}/", {"name": "Sam"})
    administrator.post(f"/accounts/people/{clinic.surgeon.pk}/reset/")
    assert not is_signed_in(staff) and not is_signed_in(surgeon)
    assert (
        "only administrator"
        in administrator.post(f"/accounts/people/{clinic.administrator.pk}/", {"is_active": "on"}).text
    )


def test_guessing_is_throttled_and_audited(clinic):
    client = Client()
    for _ in range(5):
        sign_in(client, password="a guess")
    assert "Too many" in sign_in(client).text and not is_signed_in(client)
    sign_in(client, username="my secret password")
    assert set(AuditEvent.objects.filter(kind="refusal").values_list("actor", flat=True)) == {"staff", "anonymous"}


def test_totp(clinic, settings):
    settings.REQUIRE_TOTP = True
    client = Client()
    sign_in(client)
    client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    assert client.get("/patients/", follow=True).request["PATH_INFO"] == "/accounts/2fa/totp/activate/"
    secret = client.session["mfa.totp.secret"]

    def code():
        time.sleep(2 * (time.time() % 30 > 28))
        return {"code": format_hotp_value(hotp_value(secret, int(time.time()) // 30))}

    client.post("/accounts/2fa/totp/activate/", code())
    assert client.get("/patients/").status_code == 200
    client = Client()
    sign_in(client)
    client.post("/accounts/2fa/authenticate/", {"code": "000000"})
    assert not is_signed_in(client)
    client.post("/accounts/2fa/authenticate/", code())
    assert is_signed_in(client)


@pytest.mark.parametrize(
    ("path", "headers", "stays"),
    [("/", {}, True), ("/pulse/", {}, False), ("/accounts/session/", {}, False), ("/", {"X-Passive": "1"}, False)],
)
def test_polling_does_not_extend_a_session(clinic, monkeypatch, path, headers, stays):
    client, began = Client(), time.time()
    sign_in(client)
    for minutes in (8, 16, 24):
        monkeypatch.setattr(time, "time", lambda minutes=minutes: began + minutes * 60)
        client.get(path, headers=headers)
    assert is_signed_in(client) == stays


def test_forms_need_their_csrf_token(clinic):
    client = Client(enforce_csrf_checks=True)
    client.force_login(clinic.staff)
    assert client.post("/patients/new/", {"mrn": "X"}).status_code == 403


@pytest.mark.parametrize(
    "statement", ["UPDATE accounts_auditevent SET actor = 'nobody'", "DELETE FROM accounts_auditevent"]
)
def test_the_audit_trail_is_append_only(clinic, statement):
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(statement)


def test_an_exceptions_text_stays_out_of_the_log():
    name = "Lovelace"
    try:
        raise ValueError(name)
    except ValueError as error:
        record = logging.makeLogRecord(
            {"msg": "Task raised %r", "args": (error,), "exc_info": (ValueError, error, error.__traceback__)}
        )
    text = DiscreetFormatter().format(record)
    assert "ValueError" in text and "test_accounts.py" in text and name not in text
