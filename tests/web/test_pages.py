import io
import json
import re
import zipfile
from datetime import timedelta

import plotly.graph_objects as go
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from pypdf import PdfReader

from cobbtrack.accounts.models import AuditEvent, User
from measurements.models import Alert, Delivery, Measurement, Patient, Radiograph, Treatment
from measurements.reports.chart import trend_figure
from measurements.reports.pdf import patient_pdf
from measurements.services import evaluating, history_import, intake, patients, review, treatments
from measurements.training.labelled import read_labelled_set
from measurements.trends import trend_of
from tests.films import BORN, days_ago, dicom, encoded, history_csv, phantom


def listed(client, query=""):
    return [(item.badge, item.patient.mrn) for item in client.get(f"/?{query}").context["page"]]


def test_the_worklist_is_worst_first_and_can_be_narrowed(clinic):
    other = User.objects.create_user("other", is_surgeon=True)
    patients.set_follow_up(clinic.register("O-1", "Inés O'Brien"), days_ago(9), clinic.surgeon)
    clinic.measured(data=encoded(phantom(30)[0] * 0))
    clinic.measured()
    patients.amend(clinic.imported((190, 24), (10, 26), mrn="W-1"), clinic.staff, surgeon=other)
    clinic.imported((190, 22), (10, 30), mrn="H-1")
    client = clinic.browser("surgeon")
    assert listed(client) == [
        ("High", "H-1"),
        ("Watch", "W-1"),
        ("Unreviewed", "A-1"),
        ("Not measured", "A-1"),
        ("Overdue", "O-1"),
    ]
    assert (
        listed(client, "q=obrien+INES")
        == listed(client, "q=o-1+ines")
        == listed(client, "kind=overdue")
        == [("Overdue", "O-1")]
    )
    assert listed(client, f"surgeon={other.pk}") == [("High", "H-1"), ("Watch", "W-1")]


def test_query_counts_do_not_grow(clinic):
    client = clinic.browser("surgeon")

    def counts():
        counted = []
        for path in ("/", "/", "/patients/", clinic.patient.get_absolute_url()):
            with CaptureQueriesContext(connection) as queries:
                assert client.get(path).status_code == 200
            counted.append(
                sum("django_session" not in query["sql"] and "SAVEPOINT" not in query["sql"] for query in queries)
            )
        return counted[1:]

    clinic.imported((900, 22), (800, 30))
    clinic.measured()
    before = counts()
    for number in range(12):
        clinic.imported((190, 22), (10, 30), mrn=f"P-{number}")
    clinic.imported((700, "surgery"), *((days, 20 + days % 7) for days in range(100, 600, 50)))
    review.accept(clinic.measured(40, 5), 1, clinic.surgeon)
    assert counts() == before


def test_the_worklist_says_when_measuring_has_stalled(clinic):
    clinic.file(dicom())
    assert "has stalled" not in clinic.browser("staff").get("/").text
    Radiograph.objects.update(queued_at=timezone.now() - timedelta(minutes=5))
    assert "has stalled" in clinic.browser("staff").get("/").text
    status = clinic.browser("administrator").get("/administration/").text
    assert "oldest has waited 30" in status and "Silent" in status


def test_the_chart(clinic):
    clinic.imported((900, 50), (800, "surgery"), (700, 15))
    treatments.save(Treatment(patient=clinic.patient, kind="brace", started_on=days_ago(60)), clinic.staff)
    films = [
        clinic.measured(30, 100),
        clinic.measured(20, 50, in_brace=True),
        clinic.measured(20, 20, posture="supine"),
    ]
    figure = go.Figure(trend_figure(trend_of(clinic.patient)))
    [points] = [trace for trace in figure.data if trace.customdata]
    assert points.marker.symbol == ("circle", "circle", "circle-open", "square-open", "diamond-open")
    assert points.customdata[2:] == tuple(film.get_absolute_url() for film in films)
    assert [trace.y[:3] for trace in figure.data if trace.fill] == [(45, 45, 55), (10, 10, 20)]
    assert [len(trace.x) for trace in figure.data if trace.line.dash] == [1, 2, 1]  # no line crosses surgery or a brace
    assert {"Operation", "Brace", "▲ High", "moderate"} <= {note.text for note in figure.layout.annotations}


def test_curves_that_lie_close_keep_their_labels_apart_and_the_worst_alert_leads(clinic):
    rows = [
        f"A-1,Ada Lovelace,{BORN},F,{days_ago(days)},film,{curve},{angle},standing,no"
        for curve, angles in {"thoracic,right": (18, 41), "thoracic,left": (10, 19), "lumbar,left": (11, 18)}.items()
        for days, angle in zip((190, 10), angles, strict=True)
    ]
    history_import.import_history(b"\n".join([history_csv(), *map(str.encode, rows)]), None, clinic.staff)
    evaluating.catch_up()
    figure = go.Figure(trend_figure(trend_of(clinic.patient)))
    placed = {trace.y: trace.textposition for trace in figure.data if trace.customdata}
    top, bottom = "top center", "bottom center"
    assert placed == {(18, 41): (top, top), (10, 19): (bottom, top), (11, 18): (top, bottom)}
    lower, upper = sorted(note.ay for note in figure.layout.annotations if note.text == "● Watch")
    assert lower > 19 and upper - lower > 3
    [page] = PdfReader(io.BytesIO(patient_pdf(trend_of(clinic.patient)))).pages
    assert re.findall(r"(\w+) alert:", page.extract_text()) == ["High", "Watch", "Watch"]


@pytest.mark.parametrize("name", ["<script>alert(1)</script>", "=1+1", "O'Brien & <b>Sons", "Łucja Иванова"])
def test_names_stay_text(clinic, name):
    patients.amend(clinic.patient, clinic.staff, name=name)
    clinic.imported((190, 20))
    film, client, base = clinic.measured(32), clinic.browser("surgeon"), clinic.patient.get_absolute_url()
    for path in (
        "/",
        "/patients/",
        base,
        f"{base}compare/",
        film.get_absolute_url(),
        Alert.objects.get().get_absolute_url(),
    ):
        text = client.get(path).text
        assert "<script>alert" not in text and "<b>Sons" not in text and "A-1" in text
    [page] = PdfReader(io.BytesIO(client.get(f"{base}report/").getvalue())).pages
    assert name in page.extract_text() and "unreviewed" in page.extract_text() and len(page.images) == 1
    assert "Standing (unconfirmed)" in page.extract_text()
    assert ",=1+1" not in client.get("/patients/cohort/").getvalue().decode()


def test_a_long_history_still_fits_one_page(clinic):
    clinic.imported(
        *((days, 20 + days % 13) for days in range(20, 4000, 50)),
        *((days, "surgery") for days in range(500, 3500, 180)),
    )
    clinic.measured()
    assert (
        len(
            PdfReader(
                io.BytesIO(clinic.browser("staff").get(f"{clinic.patient.get_absolute_url()}report/").getvalue())
            ).pages
        )
        == 1
    )


def sign_off(clinic, film, **body):
    return clinic.browser("surgeon").post(
        f"{film.get_absolute_url()}sign-off/", {"version": 1, **body}, "application/json"
    )


def test_the_server_computes_every_angle_from_points(clinic):
    film, curve = clinic.measured(), {"upper": "T12", "lower": "L4", "apex": "L2", "angle_deg": 99}
    for lines, words in (
        ([[[5, 5], [5, 5]], [[0, 200], [100, 173]]], "no length"),
        ([[["nan", 0], [1, 1]]] * 2, "could not be read"),
    ):
        assert words in sign_off(clinic, film, curves=[{**curve, "lines": lines}]).json()["message"]
    assert "needs both vertebrae" in sign_off(clinic, film, curves=[curve]).json()["message"]
    assert (
        sign_off(clinic, film, curves=[{**curve, "lines": [[[100, 27], [0, 0]], [[0, 200], [100, 173]]]}]).status_code
        == 200
    )
    [saved] = Radiograph.objects.get().curves
    assert (saved.angle_deg, saved.name) == (30.2, "Right lumbar T12–L4")
    assert sign_off(clinic, film).status_code == 409


def test_reviewed_corners_export_without_identifiers(clinic, tmp_path):
    reviewed, _ = clinic.measured(30, 100), clinic.measured(40)
    review.accept(reviewed, 1, clinic.surgeon)
    data = clinic.browser("surgeon").get("/patients/training-set/").getvalue()
    assert not any(
        str(secret).encode() in data for secret in ("Lovelace", "A-1", days_ago(100), reviewed.pk, clinic.patient.pk)
    )
    zipfile.ZipFile(io.BytesIO(data)).extractall(tmp_path)
    [film] = read_labelled_set(tmp_path / "labels.json")
    assert (
        film.is_orderly
        and film.first_level == 0
        and 0 < film.corners.min() < film.corners[..., 1].max() < film.facts["height"] < 1800
    )


def test_the_audit_trail_is_searched_by_patient_and_user(clinic):
    film, staff = clinic.measured(), clinic.browser("staff")
    staff.get(clinic.register("B-2", "Bo Berg").get_absolute_url())
    for path in (
        film.get_absolute_url(),
        f"{film.get_absolute_url()}original/",
        f"{clinic.patient.get_absolute_url()}erase/",
    ):
        staff.get(path)
    rows = (
        clinic.browser("administrator")
        .get("/administration/audit/", {"patient": "lovelace", "actor": "staff"})
        .context["rows"]
    )
    assert [event.kind for event, _ in rows] == ["refusal", "download", "view", "change", "change"]


def test_export_and_erase(clinic):
    clinic.imported((190, 20))
    patients.merge(clinic.imported((300, 19), mrn="A-9"), clinic.patient, clinic.staff)
    film, other = clinic.measured(32), clinic.register("B-2", "Bo Berg")
    kept = clinic.file(dicom(mrn="B-2"), other)
    list(intake.take_dropped(io.BytesIO(dicom(25, PatientBirthDate="")), "waiting", clinic.patient, clinic.staff))
    client, base = clinic.browser("administrator"), clinic.patient.get_absolute_url()
    export = zipfile.ZipFile(io.BytesIO(client.get(f"{base}export/").getvalue()))
    record = json.loads(export.read("record.json"))
    assert [len(record[name]) for name in ("patient", "measurements", "alerts", "waiting_films")] == [2, 3, 1, 1]
    assert export.read(film.original.name) == film.original.read() and "Bo Berg" not in str(record)

    assert "not this patient" in client.post(f"{base}erase/", {"mrn": "B-2"}).text
    client.post(f"{base}erase/", {"mrn": "A-1"})
    assert list(Patient.objects.all()) == [other] and clinic.stored_files() == [kept.original.name]
    assert not any(model.objects.exists() for model in (Measurement, Alert, Delivery))
    assert AuditEvent.objects.filter(patient_id=clinic.patient.pk, what="erased the patient").exists()
    assert "Lovelace" not in str(list(AuditEvent.objects.values()))


def test_moving_and_merging_show_the_other_patient_first(clinic):
    film, other, client = clinic.measured(), clinic.register("B-2", "Bo Berg"), clinic.browser("staff")
    address = f"{film.get_absolute_url()}move/"
    page = client.post(address, {"mrn": "b-2"})
    assert "This is Bo Berg" in page.text and f'value="{other.pk}"' in page.text and not other.studies.exists()
    client.post(address, {"mrn": "B-2", "shown": other.pk})
    assert other.studies.exists()
    client.post(f"{clinic.patient.get_absolute_url()}merge/", {"mrn": "B-2", "shown": other.pk})
    assert client.get(other.get_absolute_url()).url == clinic.patient.get_absolute_url()
    assert list(client.get("/patients/?q=b-2").context["page"]) == [clinic.patient]


def test_the_policy_page_checks_its_numbers(clinic):
    client = clinic.browser("administrator")
    values = client.get("/administration/policy/").context["form"].initial
    assert "must start above" in client.post("/administration/policy/", {**values, "moderate_deg": 45}).text
    clinic.imported((190, 18), (10, 21))
    client.post("/administration/policy/", {**values, "moderate_deg": 20})
    assert clinic.alerts() == [("watch", ["boundary"])]


def test_compare_from_a_film_takes_its_neighbour(clinic):
    films = [clinic.measured(20, days) for days in (300, 200, 100)]
    for opened, expected in ((0, films[:2]), (1, films[:2]), (2, films[1:])):
        page = clinic.browser("staff").get(f"{clinic.patient.get_absolute_url()}compare/", {"b": films[opened].pk})
        assert [film for _, film, _ in page.context["sides"]] == expected


def test_a_refused_film_is_audited_under_its_patient(clinic, client):
    client.get(f"{clinic.measured().get_absolute_url()}original/")
    assert AuditEvent.objects.get(kind="refusal").patient_id == clinic.patient.pk


def test_closing_an_alert_offers_the_visit_that_is_planned(clinic):
    patients.set_follow_up(clinic.imported((190, 22), (10, 30)), days_ago(-14), clinic.surgeon)
    assert f'value="{days_ago(-14)}"' in clinic.browser("surgeon").get(Alert.objects.get().get_absolute_url()).text


def test_each_film_shows_its_own_levels(clinic):
    earlier, later, client = clinic.measured(30, 190), clinic.measured(30, 10), clinic.browser("surgeon")
    for film, upper in ((earlier, "T6"), (later, "T4")):
        review.correct(film, 1, clinic.surgeon, film.current.spine, [review.DrawnCurve(upper, "T12")])
    assert "T6–T12: " in client.get(earlier.get_absolute_url()).text
    compared = client.get(f"{clinic.patient.get_absolute_url()}compare/").text
    assert "thoracic T4–T12</td>" in compared and "T6–T12</small>" in compared
