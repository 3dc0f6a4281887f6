"""Each way in, as a person or a program uses it."""

import io
import zipfile
from html.parser import HTMLParser

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from measurements.services.intake import waiting
from tests import films


def small(shade=0):
    """Pixels for a film that is never measured."""
    pixels = films.phantom(30)[0][::8, ::8].copy()
    pixels[:shade] = 255
    return pixels


def dicom(shade=0, **header):
    return films.dicom(pixels=small(shade), **header)


def jpeg(shade=0):
    return films.encoded(small(shade), "JPEG")


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


class OpenPage(HTMLParser):
    """A page in somebody's browser, with its fields as the browser would send them."""

    def __init__(self, client, path, response=None):
        super().__init__()
        self.client, self.path, self.fields, self._name = client, path, {}, None
        self.text = (response or client.get(path)).content.decode()
        self.feed(self.text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self._tag = tag
        if tag in ("select", "textarea"):
            self._name = given.get("name")
        elif tag == "option" and self._name and ("selected" in given or self._name not in self.fields):
            self.fields[self._name] = given["value"]
        elif tag == "input" and "name" in given:
            if given.get("type") not in ("checkbox", "radio"):
                self.fields[given["name"]] = given.get("value", "")
            elif "checked" in given:
                self.fields[given["name"]] = given.get("value", "on")

    def handle_data(self, data):
        if self._name and self._tag == "textarea":
            self.fields[self._name], self._name = data.strip(), None

    def submit(self, rows=None, **typed):
        """Gives the page that follows. `rows` has what is typed for each waiting film; None unticks."""
        for arrival, values in (rows or {}).items():
            typed |= {f"{arrival.pk}-{name}": value for name, value in values.items()}
        sent = {name: value for name, value in (self.fields | typed).items() if value is not None}
        response = self.client.post(self.path, sent, follow=True)
        assert response.status_code == 200
        page = OpenPage(self.client, response.request["PATH_INFO"], response)
        page.is_redirected = bool(response.redirect_chain)
        return page


def add_films(clinic, role="staff"):
    return OpenPage(clinic.browser(role), reverse("intake"))


def drop(clinic, data, patient=None, path="film", role="staff"):
    url = reverse("drop", args=[patient.pk] if patient else [])
    answer = clinic.browser(role).post(url, {"file": SimpleUploadedFile("film", data), "path": path})
    return {outcome["file_name"]: outcome for outcome in answer.json()["outcomes"]}


def by_form(clinic, data, patient=None, **stated):
    url = reverse("upload", args=[(patient or clinic.patient).pk])
    page = clinic.browser("staff").post(url, {"file": SimpleUploadedFile("film", data), **stated}, follow=True)
    return page.content.decode()


def by_rest(clinic, data, patient=None, **stated):
    sent = {"patient": (patient or clinic.patient).pk, "file": SimpleUploadedFile("film", data), **stated}
    return clinic.api().post("/api/v1/studies/", sent).content.decode()


def by_add_films(clinic, data, patient=None):
    drop(clinic, data)
    return add_films(clinic).submit().text


def by_add_films_for_the_patient(clinic, data, patient=None):
    drop(clinic, data, patient or clinic.patient)
    return add_films(clinic).submit().text


def by_pacs(clinic, data, patient=None):
    waiting.take_from_pacs(io.BytesIO(data), "DICOM: PACS")
    return add_films(clinic).text


WITH_A_CHOSEN_PATIENT = [by_form, by_rest, by_add_films_for_the_patient]
BY_THE_HEADER = [by_add_films, by_pacs]
EVERY_WAY = WITH_A_CHOSEN_PATIENT + BY_THE_HEADER
