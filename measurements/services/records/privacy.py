"""Everything held about one patient: handed over, or erased."""

import json
import shutil
import zipfile
from typing import IO

from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import Q, QuerySet

from cobbtrack.accounts import audit
from cobbtrack.accounts.models import AuditEvent, User
from measurements.models import Arrival, Delivery, Measurement, Patient, Radiograph, TrackedCurve
from measurements.reports.pdf import patient_pdf
from measurements.services.intake.registry import could_be
from measurements.services.records.stored_files import file_names
from measurements.services.writing import writing
from measurements.trends import trend_of


def _holdings(patient: Patient) -> dict[str, QuerySet]:
    records = Patient.objects.filter(Q(pk=patient.pk) | Q(merged_into=patient))
    theirs = Q(patient=patient)
    for record in records:
        theirs |= Q(mrn__iexact=record.mrn, birth_date=record.birth_date)
    return {
        "patient": records,
        "studies": patient.studies.all(),
        "radiographs": Radiograph.objects.filter(study__patient=patient),
        "measurements": Measurement.objects.filter(radiograph__study__patient=patient),
        "curves": TrackedCurve.objects.filter(radiograph__study__patient=patient),
        "treatments": patient.treatments.all(),
        "growth": patient.growth.all(),
        "imported_rows": patient.imported_rows.all(),
        "alerts": patient.alerts.all(),
        "waiting_films": Arrival.objects.filter(theirs),
    }


def export(patient: Patient, file: IO[bytes], administrator: User) -> None:
    audit.downloaded(administrator, "exported the whole record", patient.pk)
    holdings = _holdings(patient)
    # A held or voided film may be someone else's, so its files stay behind.
    voided = file_names(holdings["radiographs"].exclude(voided_at=None))
    voided |= file_names(holdings["measurements"].exclude(radiograph__voided_at=None))
    holdings["waiting_films"] = holdings["waiting_films"].filter(held_because="")
    holdings["audit_trail"] = AuditEvent.objects.filter(patient_id__in=holdings["patient"].values("pk"))
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(
            "record.json",
            json.dumps({name: list(rows.values()) for name, rows in holdings.items()}, default=str, indent=1),
        )
        archive.writestr("report.pdf", patient_pdf(trend_of(patient)))
        for name in sorted({name for rows in holdings.values() for name in file_names(rows)} - voided):
            with default_storage.open(name) as source, archive.open(name, "w", force_zip64=True) as member:
                shutil.copyfileobj(source, member)


def _empty_the_journal() -> None:
    """SQLite overwrites deleted rows, but their old pages stay in its write-ahead log until this."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@writing()
def erase(patient: Patient, administrator: User) -> None:
    holdings = _holdings(patient)
    ids = list(holdings["patient"].values_list("pk", flat=True))
    # A film that was chosen for this patient, but whose header names another, is not theirs to take along.
    strangers = [arrival.pk for arrival in patient.arrivals.all() if not could_be(arrival, patient)]
    Arrival.objects.filter(pk__in=strangers).update(patient=None, held_because="")
    Arrival.objects.filter(held_because__contains=patient.identity).update(
        held_because="It was also added for a patient who has since been erased."
    )
    names = {name for rows in holdings.values() for name in file_names(rows)}
    Delivery.objects.filter(patient__in=ids).delete()
    holdings["waiting_films"].delete()
    Patient.objects.filter(pk__in=ids).delete()
    audit.changed(administrator, "erased the patient", *ids)
    transaction.on_commit(_empty_the_journal)
    # Before the commit: if this fails, the record is still there to be erased again.
    for name in names:
        default_storage.delete(name)
