"""Release 0.1.0 served each curve as an Observation, and kept no record of its reports but the delivery log."""

import uuid
from itertools import islice
from typing import Any

import pydicom
from django.apps.registry import Apps
from django.db import migrations

REPORT_CLASS, PICTURE_CLASS = "1.2.840.10008.5.1.4.1.1.88.33", "1.2.840.10008.5.1.4.1.1.7"


def _observation(apps: Apps, curve: Any) -> Any:
    film = curve.radiograph
    counts = film.current and film.view == "frontal" and not film.voided_at
    angles = {stored["id"]: stored["angle_deg"] for stored in film.current.curves} if counts else {}
    return apps.get_model("measurements", "Observation")(
        id=curve.pk,
        created_at=curve.created_at,
        updated_at=curve.updated_at,
        patient_id=film.study.patient_id,
        radiograph=film,
        curve=curve,
        code="cobb_angle",
        acquired_on=film.study.acquired_on,
        value=angles.get(str(curve.pk)),
    )


def list_observations(apps: Apps, schema_editor: Any) -> None:
    curves = apps.get_model("measurements", "TrackedCurve").objects
    remaining = curves.select_related("radiograph__study", "radiograph__current").iterator()
    while batch := list(islice(remaining, 1000)):
        apps.get_model("measurements", "Observation").objects.bulk_create(_observation(apps, curve) for curve in batch)


def _uid(namespace: uuid.UUID, name: str) -> str:
    return f"2.25.{uuid.uuid5(namespace, name).int}"


def _stored_header(film: Any) -> pydicom.Dataset:
    try:
        with film.original.open("rb") as file:
            file.seek(4 if file.read(4) == b"DICM" else 0)
            return pydicom.dcmread(file, force=True, stop_before_pixels=True)
    except FileNotFoundError:
        return pydicom.Dataset()


def _facts(film: Any, patient: Any) -> dict[str, Any]:
    return {
        "patient": str(patient.pk),
        "mrn": patient.mrn,
        "birth_date": str(patient.birth_date),
        "acquired_on": str(film.study.acquired_on),
        "view": "frontal",
        "facing": film.facing,
        "posture": film.posture,
        "in_brace": film.in_brace,
        "is_current": True,
    }


def _heading(apps: Apps, delivery: Any, film: Any) -> dict[str, str]:
    stored, patient = _stored_header(film), delivery.patient
    in_header = [str(stored.get(keyword) or "").strip() for keyword in ("PatientID", "PatientBirthDate")]
    mrn, born = patient.mrn, f"{patient.birth_date:%Y%m%d}"
    since = apps.get_model("accounts", "AuditEvent").objects.filter(patient_id=patient.pk, at__gt=delivery.created_at)
    if all(in_header) and since.filter(what__regex=r"^changed the patient's .*(mrn|birth_date)").exists():
        mrn, born = in_header  # the old values were not kept, but the film was filed under them
    is_own = [mrn.upper(), born] == [in_header[0].upper(), in_header[1]]
    given, _, family = patient.name.rpartition(" ")
    of_the_film = ("StudyTime", "AccessionNumber", "StudyID", "ReferringPhysicianName")
    heading = {
        "PatientID": mrn,
        "IssuerOfPatientID": "",
        "PatientName": f"{family}^{given}"[:64],
        "PatientBirthDate": born,
        "PatientSex": patient.sex,
        "StudyInstanceUID": _uid(film.study_id, str(patient.pk)),
        "StudyDate": f"{film.study.acquired_on:%Y%m%d}",
        **dict.fromkeys(of_the_film, ""),
    }
    if is_own:
        heading["StudyInstanceUID"] = _uid(film.pk, "StudyInstanceUID")
        copied = ("PatientName", "IssuerOfPatientID", "StudyInstanceUID", *of_the_film[1:])
        heading |= {keyword: str(stored.get(keyword)) for keyword in copied if stored.get(keyword)}
    return heading


def _sent(apps: Apps, delivery: Any, measurement: Any) -> dict[str, Any]:
    """Its UIDs came from the measurement, the patient and how the film was taken."""
    film, heading = measurement.radiograph, _heading(apps, delivery, measurement.radiograph)
    state = [delivery.patient_id, film.study.acquired_on, film.facing, film.posture, film.in_brace]
    objects = [
        {
            "sop_class": sop_class,
            "series": _uid(film.pk, kind),
            "instance": _uid(measurement.pk, " ".join(map(str, [kind, *state, measurement.reviewed_at]))),
        }
        for kind, sop_class in (("report", REPORT_CLASS), ("picture", PICTURE_CLASS))
    ]
    born = heading["PatientBirthDate"]
    named = {"mrn": heading["PatientID"], "birth_date": f"{born[:4]}-{born[4:6]}-{born[6:]}"}
    return {
        "facts": _facts(film, delivery.patient) | named,
        "heading": heading,
        "sent_objects": objects,
        "sent_at": delivery.updated_at,
    }


def _still_to_send(delivery: Any, measurement: Any) -> dict[str, Any]:
    film = measurement.radiograph
    incidentals = {
        "signed_by": measurement.reviewed_by.name or measurement.reviewed_by.username,
        "tracking_ids": {str(curve.pk): str(curve.tracking_id or curve.pk) for curve in film.tracked_curves.all()},
    }
    return {"facts": _facts(film, delivery.patient), "incidentals": incidentals}


def recall_reports(apps: Apps, schema_editor: Any) -> None:
    """The evaluation that follows an upgrade then withdraws those that are no longer true."""
    reports, measurements = (apps.get_model("measurements", name).objects for name in ("IssuedReport", "Measurement"))
    deliveries = apps.get_model("measurements", "Delivery").objects.filter(channel="pacs").exclude(patient=None)
    for delivery in deliveries.order_by("created_at"):
        measurement = measurements.filter(pk=delivery.payload["measurement"]).first()
        is_stored = any(attempt["outcome"] == "report and picture stored" for attempt in delivery.log)
        if measurement is None or (delivery.state == "delivered" and not is_stored):
            continue
        report, _ = reports.get_or_create(
            patient=delivery.patient,
            radiograph=measurement.radiograph,
            measurement=measurement,
            is_for_pacs=True,
            sent_at__isnull=not is_stored,
            defaults=_sent(apps, delivery, measurement) if is_stored else _still_to_send(delivery, measurement),
        )
        delivery.payload["report"] = str(report.pk)
        delivery.save(update_fields=["payload"])


class Migration(migrations.Migration):
    dependencies = [("measurements", "0005_decisions_of_closed_alerts")]

    operations = [
        migrations.RunPython(list_observations, migrations.RunPython.noop),
        migrations.RunPython(recall_reports, migrations.RunPython.noop),
    ]
