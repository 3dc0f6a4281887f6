"""Every route, as every kind of visitor. A route that is not in the table fails the test."""

import io
import re
import uuid

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from cobbtrack.accounts.models import ApiToken
from measurements.models import Alert, Arrival, Delivery, Treatment
from measurements.services.intake import waiting
from measurements.services.outbound import delivery
from tests.films import dicom

PEOPLE = {"staff", "surgeon", "administrator"}
ROUTES = {
    "anyone": """
        healthz account_login account_logout account_inactive mfa_authenticate api_schema api_docs fhir_metadata""",
    "link holder": """
        first_account choose_password""",
    "staff": """
        account_reauthenticate account_change_password session_state session_activity mfa_index mfa_reauthenticate
        mfa_activate_totp mfa_deactivate_totp mfa_view_recovery_codes mfa_generate_recovery_codes
        mfa_download_recovery_codes worklist worklist_pulse alert patients new_patient suggest_patients
        import_history patient patient_pulse edit_patient merge_patient upload compare report brace growth study
        film thumbnail picture original edit_film move_film void_film restore_film measure_again intake drop
        arrival_thumbnail discard_arrival""",
    "surgeon": """
        acknowledge_alert close_alert cohort training_set operation follow_up sign_off choose_reference
        relink_curve""",
    "administrator": """
        accounts new_account edit_account reset_account tokens revoke_token status policy audit deliveries resend
        remove_webhook export_patient erase_patient""",
    "token": """
        patient-list patient-detail patient-trend patient-report study-list study-detail radiograph-list
        radiograph-detail radiograph-original radiograph-image radiograph-overlay measurement-list
        measurement-detail measurement-structured-report treatment-list treatment-detail alert-list alert-detail
        fhir_search fhir_search_by_post fhir_read""",
}
AUDIENCES = {name: audience for audience, names in ROUTES.items() for name in names.split()}


def routes(patterns=None, parameters=()):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        own = (*parameters, *pattern.pattern.regex.groupindex)
        yield from routes(pattern.url_patterns, own) if isinstance(pattern, URLResolver) else [(pattern.name, own)]


def test_every_route_is_in_the_table():
    assert {name for name, _ in routes()} == set(AUDIENCES)


@pytest.fixture
def addresses(clinic, settings):
    settings.WEBHOOK_ORIGINS = ["https://ehr.test"]
    webhook = delivery.add_webhook("https://ehr.test/hook", "test")
    clinic.imported((400, "surgery"), (190, 20))
    list(waiting.take_dropped(io.BytesIO(dicom(25)), "waiting", None, clinic.staff))
    film = clinic.measured(32)
    ApiToken.issue("Other")
    rows = {
        "patient": clinic.patient,
        "study": film.study,
        "film": film,
        "radiograph": film,
        "measurement": film.current,
        "webhook": webhook,
    }
    rows |= {
        "user": clinic.staff,
        "token": ApiToken.objects.get(),
        "curve": film.tracked_curves.get(),
        "alert": Alert.objects.get(),
    }
    rows |= {
        "arrival": Arrival.objects.get(),
        "delivery": Delivery.objects.first(),
        "treatment": Treatment.objects.get(),
        "fhir_read": clinic.patient,
    }
    values = {f"{name}_id": row.pk for name, row in rows.items()} | {"key": "guess", "kind": "Patient"}
    return [
        (name, reverse(name, kwargs={p: values[f"{name.split('-')[0]}_id" if p == "pk" else p] for p in parameters}))
        for name, parameters in routes()
    ]


def is_turned_away(response):
    return response.status_code in (401, 403) or response.headers.get("Location", "").startswith(
        f"{reverse('account_login')}?next="
    )


@pytest.mark.parametrize("visitor", ["anonymous", "read-only token", *sorted(PEOPLE)])
def test_each_visitor_gets_in_only_where_they_should(clinic, addresses, visitor):
    for name, address in addresses:
        audience = AUDIENCES[name]
        for method in ("get", "post", "patch", "delete"):
            may = audience in ("anyone", visitor) or (audience == "staff" and visitor in PEOPLE)
            may |= audience == "token" and visitor == "read-only token" and (method == "get" or name.startswith("fhir"))
            with transaction.atomic():
                client = (
                    clinic.browser(visitor)
                    if visitor in PEOPLE
                    else Client()
                    if visitor == "anonymous"
                    else clinic.api(is_read_only=True)
                )
                response = getattr(client, method)(address)
                body = response.getvalue()
                transaction.set_rollback(True)
            assert is_turned_away(response) != may, (name, method, response.status_code)
            assert (
                "no-store" in response["Cache-Control"]
                and "script-src 'self';" in response["Content-Security-Policy"] + ";"
            )
            assert b"Lovelace" not in body or (may and audience != "anyone"), name


def test_stored_films_have_no_address_of_their_own(clinic):
    name = clinic.measured().original.name
    for prefix in ("/", "/films/", "/media/", "/static/"):
        assert clinic.browser("administrator").get(prefix + name).status_code == 404


def test_no_path_can_hold_a_name_or_number(addresses):
    for _, address in addresses:
        assert not re.search("A-1|Lovelace", address) and all(
            len(part) < 30 or uuid.UUID(part) for part in address.split("/")
        )
