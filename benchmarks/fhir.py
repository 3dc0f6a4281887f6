"""What a page of FHIR Observations costs, near the start and near the end: python -m benchmarks.fhir

With COBBTRACK_TEST_POSTGRES it runs on PostgreSQL.
"""

import random
import statistics
import time
import uuid
from datetime import date, timedelta
from typing import Any

import click
from django.conf import settings
from django.db import connection, transaction

from benchmarks.site import temporary_site

# isort: split

from benchmarks.copies import add_copies
from measurements.api.fhir.paging import Cursor, Order
from measurements.models import Measurement, Observation, Patient, Radiograph, Study, TrackedCurve

FILMS_EACH, CURVES_EACH = 10, 4
ORIGINALS = 125  # the other patients are copies of these
REQUESTS = 15
SEARCHES = {
    "code=285285000": Order("created_at", is_descending=False),
    "code=285285000&_sort=date": Order("acquired_on", is_descending=False),
    "code=285285000&_sort=-date": Order("acquired_on", is_descending=True),
    "_sort=-date": Order("acquired_on", is_descending=True),
}


def _rows_of_a_film(patient: Patient, day: date) -> list[Any]:
    study = Study(patient=patient, acquired_on=day)
    film = Radiograph(study=study, posture="standing", in_brace=False, facing="front")
    curves = [TrackedCurve(radiograph=film, tracking_id=uuid.uuid4()) for _ in range(CURVES_EACH)]
    stored = [{"id": str(curve.pk), "angle_deg": 30.0, "region": "thoracic", "convexity": "left"} for curve in curves]
    measurement = Measurement(radiograph=film, version=1, kind="imported", status="measured", curves=stored)
    film.current_id = measurement.pk
    place = {"patient": patient, "radiograph": film, "acquired_on": day}
    observations = [
        Observation(id=curve.pk, curve=curve, code=Observation.COBB_ANGLE, value=30.0, **place) for curve in curves
    ]
    return [study, film, measurement, *curves, *observations]


def _originals(count: int) -> list[Patient]:
    patients = [
        Patient(mrn=f"A{number}", name="Patient", birth_date=date(2008, 1, 1), evaluated_on=date.today())
        for number in range(count)
    ]
    rows: list[Any] = list(patients)
    for number, patient in enumerate(patients):
        for visit in range(FILMS_EACH):
            rows += _rows_of_a_film(patient, date(2018, 1, 1) + timedelta(182 * visit + number))
    models: list[Any] = [Patient, Study, Radiograph, Measurement, TrackedCurve, Observation]
    for model in models:
        model.objects.bulk_create(row for row in rows if type(row) is model)
    return patients


@transaction.atomic
def _add_patients(count: int) -> None:
    originals, chance = _originals(min(count, ORIGINALS)), random.Random(1)
    for first in range(ORIGINALS, count, ORIGINALS):
        add_copies(dict(zip(range(first, count), originals, strict=False)), mask=chance.getrandbits(32))


def _near_the_end(order: Order, total: int) -> str:
    """The `_after` that following the links would reach, 100 rows before the end."""
    sign = "" if order.is_descending else "-"
    row = Observation.objects.order_by(f"{sign}{order.field}", f"{sign}pk")[100]
    return Cursor(str(getattr(row, order.field)), str(row.pk), total).signed(order)


def _medians_ms(site: Any, queries: list[str]) -> dict[str, float]:
    """The searches take turns, so that a busy moment slows them all alike."""
    times: dict[str, list[float]] = {query: [] for query in queries}
    for _ in range(REQUESTS):
        for query in times:
            began = time.perf_counter()
            bundle = site.http.get(f"{site.url}/fhir/Observation?{query}").json()
            times[query].append(1000 * (time.perf_counter() - began))
            assert bundle["entry"]
    return {query: statistics.median(each) for query, each in times.items()}


@click.command()
@click.option("--observations", default=200_000)
def main(observations: int) -> None:
    patients = observations // (FILMS_EACH * CURVES_EACH)
    with temporary_site() as site:
        with site.opened():
            _add_patients(patients)
            if connection.vendor == "postgresql":
                connection.cursor().execute("VACUUM ANALYZE")  # as autovacuum soon would
            late = {query: f"{query}&_after={_near_the_end(order, observations)}" for query, order in SEARCHES.items()}
            one_patient = f"patient={Patient.objects.earliest('mrn').pk}&code=285285000&_sort=-date"
            site.env["COBBTRACK_SECRET_KEY"] = settings.SECRET_KEY  # which signed the cursors
        times_ms = _medians_ms(site.connect().start("web"), [*SEARCHES, *late.values(), one_patient])
    usual_ms = times_ms["code=285285000"]
    click.echo(f"The first page in the usual order takes {usual_ms:.0f} ms. Each of these is a ratio to that.\n")
    click.echo("| Search | First page | Near the end |\n|---|---|---|")
    for query, late_query in late.items():
        click.echo(f"| `{query}` | {times_ms[query] / usual_ms:.1f} | {times_ms[late_query] / usual_ms:.1f} |")
    click.echo(f"| one patient's | {times_ms[one_patient] / usual_ms:.1f} | |")


if __name__ == "__main__":
    main()
