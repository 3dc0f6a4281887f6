"""Fills an open site with made-up patients of ten studies each, for timing its pages. They have no film files.

The first 182 differ and are evaluated. The others are copies of those, row for row, under new ids, names and numbers.
"""

from dataclasses import asdict
from datetime import date, timedelta

import numpy as np
from django.utils import timezone

from benchmarks import copies
from cobbtrack.accounts.models import User
from measurements.models import Measurement, Patient, Radiograph, Study, TrackedCurve, Treatment
from measurements.models.measurements import FilmCurve
from measurements.services.alerts.evaluating import reevaluate
from measurements.services.writing import writing
from measurements.spine.curves import Vertebra, find_curves
from measurements.spine.levels import LEVELS
from measurements.training.phantoms import draw_phantom

STUDIES_EACH = 10
VISITS_APART = timedelta(days=182)
EVALUATED = VISITS_APART.days  # one for each day between visits


def _patient(number: int, rng: np.random.Generator, surgeon: User, last_seen_on: date) -> Patient:
    """Aged 8 to 30. Four in five have a next visit, so that a week's clinic has about 300 of 10,000."""
    patient = Patient(
        birth_date=last_seen_on - timedelta(days=int(365 * rng.uniform(8, 30))),
        sex="F",
        surgeon=surgeon,
        diagnosis=Patient.Diagnosis.values[number % 3],
    )
    if rng.random() < 0.8:
        patient.follow_up_on, patient.follow_up_set_on = last_seen_on + VISITS_APART, last_seen_on
    copies.name(patient, number)
    return patient


def _add_evaluated(numbers: range, rng: np.random.Generator) -> list[Patient]:
    patients, surgeon = [], User.objects.get(username="surgeon")
    _, corners = draw_phantom({"T5": 15, "T12": -15, "L4": 8}, seed=0)
    spine = [Vertebra(level, points.round(1).tolist(), 0.9) for level, points in zip(LEVELS, corners, strict=True)]
    curves, vertebrae = find_curves(spine), [asdict(vertebra) for vertebra in spine]
    for number in numbers:
        last_seen_on = timezone.localdate() - timedelta(days=number % VISITS_APART.days)
        patient = _patient(number, rng, surgeon, last_seen_on)
        start_deg, deg_per_visit = rng.uniform(15, 40), rng.choice([0, 0, 0, 2])
        studies, films, measurements, tracked = [], [], [], []
        for visit in range(STUDIES_EACH):
            studies.append(Study(patient=patient, acquired_on=last_seen_on - VISITS_APART * (STUDIES_EACH - 1 - visit)))
            film = Radiograph(study=studies[-1], original="absent", posture="standing", in_brace=False, facing="front")
            stored = [
                FilmCurve.stored(curve)
                | {"angle_deg": round(start_deg + deg_per_visit * visit + rng.normal(0, 1.5), 1)}
                for curve in curves
            ]
            signed = timezone.now() if rng.random() < 0.97 else None
            measurements.append(
                Measurement(
                    radiograph=film,
                    version=1,
                    kind="automatic",
                    status="measured",
                    vertebrae=vertebrae,
                    curves=stored,
                    reviewed_at=signed,
                )
            )
            film.current_id = measurements[-1].pk
            films.append(film)
            tracked += [TrackedCurve(id=curve["id"], radiograph=film) for curve in stored]
        for rows in ([patient], studies, films, measurements, tracked):
            type(rows[0])._default_manager.bulk_create(rows)  # type: ignore[arg-type]
        if rng.random() < 0.2:
            Treatment.objects.create(patient=patient, kind=Treatment.Kind.BRACE, started_on=last_seen_on)
        reevaluate(patient.pk, "")
        patients.append(Patient.objects.get(pk=patient.pk))
    return patients


@writing()
def add_patients(numbers: range) -> None:
    rng = np.random.default_rng(numbers.start)
    originals = _add_evaluated(numbers[:EVALUATED], rng)
    for start in range(EVALUATED, len(numbers), EVALUATED):
        copies.add_copies(dict(zip(numbers[start:], originals, strict=False)), mask=int(rng.integers(1, 2**32)))
