"""A form's second request arrives while the first is still at work."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import requests
from django.utils.html import strip_tags

from cobbtrack.accounts import access
from measurements.models import Radiograph
from measurements.services.intake import batches
from tests.intake.ways import add_films, dicom, drop


def test_the_second_click_gets_the_first_ones_message(clinic, monkeypatch):
    drop(clinic, dicom())
    page = add_films(clinic)
    cookies = {name: cookie.value for name, cookie in page.client.cookies.items()}
    has_begun, confirm = threading.Event(), batches.confirm

    def confirm_slowly(*arguments):
        has_begun.set()
        time.sleep(0.5)
        return confirm(*arguments)

    monkeypatch.setattr(batches, "confirm", confirm_slowly)
    monkeypatch.setattr(access, "ACTIVITY_STEP_S", -1)  # as after a pause: each request would save its session
    with ThreadPoolExecutor() as browser:
        browser.submit(requests.post, clinic.url + page.path, page.fields, cookies=cookies, allow_redirects=False)
        assert has_begun.wait(60)
        second = requests.post(clinic.url + page.path, page.fields, cookies=cookies)
    assert "Filed 1 film for Ada Lovelace" in strip_tags(second.text) and Radiograph.objects.count() == 1
