"""The API reference's "Try it out"."""

import pytest
from playwright.sync_api import expect

from cobbtrack.accounts.models import ApiToken
from measurements.models import Radiograph
from tests.films import days_ago, dicom


@pytest.fixture
def trying(clinic, visit):
    visitor = visit(clinic)
    page = visitor.page
    page.goto("/api/v1/docs/")
    page.get_by_role("button", name="Authorize").click()
    page.get_by_label("auth-bearer-value").fill(ApiToken.issue("EHR"))
    page.get_by_role("button", name="Apply credentials").click()
    page.get_by_role("button", name="Close").last.click()

    def open_operation(name):
        operation = page.locator(f".opblock[id$='-{name}']")
        operation.locator(".opblock-summary-control").click()
        operation.get_by_role("button", name="Try it out").click()
        return operation

    yield open_operation
    visitor.faults[:] = [fault for fault in visitor.faults if not fault.startswith(f"blob:{clinic.url}")]


def test_a_request_starts_empty_and_an_uploaded_films_overlay_shows(clinic, trying):
    body = trying("patients_create").locator("textarea").input_value()
    assert body.split() == ["{", '"birth_date":', '"",', '"mrn":', '"",', '"name":', '""', "}"]
    expect(trying("patients_partial_update").locator("textarea")).to_have_value("{}")

    upload = trying("studies_create")
    upload.locator("[data-property-name=patient] input").fill(str(clinic.patient.pk))
    upload.locator("input[type=file]").set_input_files({"name": "film", "mimeType": "", "buffer": dicom()})
    upload.get_by_role("button", name="Execute").click()
    expect(upload.locator(".live-responses-table tbody .response-col_status")).to_have_text("201")
    film = Radiograph.objects.get()
    assert (film.study.acquired_on, film.in_brace, film.posture, film.view) == (days_ago(10), None, "", "frontal")

    clinic.work()
    overlay = trying("radiographs_overlay_retrieve")
    overlay.get_by_placeholder("id").fill(str(film.pk))
    overlay.get_by_role("button", name="Execute").click()
    # The page loads the picture anew whenever it redraws, so a single look may find it empty.
    overlay.page.wait_for_function("() => document.querySelector('.live-responses-table img')?.naturalHeight > 500")
