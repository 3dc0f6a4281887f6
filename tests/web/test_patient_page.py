import io
import re

import plotly.graph_objects as go
import pytest
from pypdf import PdfReader

from measurements.models import Alert, Treatment
from measurements.reports.chart import trend_figure
from measurements.reports.pdf import patient_pdf
from measurements.services.alerts import evaluating
from measurements.services.care import treatments
from measurements.services.intake import registry
from measurements.services.records import history_import
from measurements.trends import trend_of
from tests.films import BORN, days_ago, history_csv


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
    registry.amend(clinic.patient, clinic.staff, name=name)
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
