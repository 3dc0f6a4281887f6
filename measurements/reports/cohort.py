"""Every value of every patient, as CSV. Its first eleven columns are those of a history import."""

from collections.abc import Iterator

from defusedcsv import csv

from measurements.models import Patient, Radiograph, Treatment

HISTORY_COLUMNS = (
    "mrn",
    "name",
    "birth_date",
    "sex",
    "date",
    "event",
    "region",
    "side",
    "angle",
    "posture",
    "in_brace",
)


class _Echo:
    def write(self, line: str) -> str:
        return line


def _identity(patient: Patient) -> list[object]:
    return [patient.mrn, patient.name, patient.birth_date, patient.sex]


def cohort_csv() -> Iterator[str]:
    writer = csv.writer(_Echo())
    # The byte-order mark makes Excel read UTF-8.
    yield "\ufeff" + writer.writerow([*HISTORY_COLUMNS, "upper", "apex", "lower", "status", "review"])
    films = (
        Radiograph.objects.filter(voided_at=None)
        .select_related("study__patient", "current")
        .defer("current__vertebrae")
    )
    for film in films.order_by("study__patient__mrn", "study__acquired_on").iterator(500):
        brace = {True: "yes", False: "no", None: ""}[film.in_brace]
        for curve in film.curves:
            values = [
                curve.region,
                curve.side,
                curve.angle_deg,
                film.posture,
                brace,
                curve.upper,
                curve.apex,
                curve.lower,
            ]
            yield writer.writerow(
                [*_identity(film.patient), film.study.acquired_on, "film", *values, film.status, film.review_status]
            )
    operations = Treatment.objects.filter(kind=Treatment.Kind.OPERATION, voided_at=None).select_related("patient")
    for operation in operations.order_by("patient__mrn", "started_on").iterator(500):
        yield writer.writerow([*_identity(operation.patient), operation.started_on, "surgery", *[""] * 10])
