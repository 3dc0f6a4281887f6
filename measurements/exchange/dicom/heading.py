"""The attributes that place our objects under a patient and a study in an archive."""

import re
import uuid
from datetime import datetime
from importlib.metadata import version
from typing import Any

import highdicom as hd
from django.utils import timezone
from pydicom.dataset import Dataset

from measurements.imaging import tags
from measurements.imaging.dicom import MANUFACTURER, read_dataset
from measurements.imaging.film import read_header
from measurements.imaging.header import Header
from measurements.models import FormerIdentity, IssuedReport, Patient, Radiograph

Heading = dict[str, str]
UTF_8 = "ISO_IR 192"
OF_THE_ORDER = ("AccessionNumber", "StudyID", "ReferringPhysicianName")
SERIES_NUMBERS = {"report": 9001, "picture": 9002, "withdrawal": 9003}
FILMS_ASKED_FOR_THE_ISSUER = 5


def uid_of(namespace: uuid.UUID, name: str = "") -> hd.UID:
    return hd.UID.from_uuid(str(uuid.uuid5(namespace, name) if name else namespace))


def person_name(name: str) -> str:
    given, _, family = " ".join(re.sub(r"[\^=\\]", " ", name).split()).rpartition(" ")
    return f"{family}^{given}".encode()[:64].decode(errors="ignore")


def stored_header(film: Radiograph) -> tuple[Header, Dataset]:
    with film.original.open("rb") as file:
        return read_header(file), read_dataset(file)


def _bears_a_number_of_ours(header: Header) -> bool:
    if header.birth_date is None:
        return False
    bearers = (Patient.objects.numbered(header.mrn), FormerIdentity.objects.filter(mrn__iexact=header.mrn))
    return any(rows.filter(birth_date=header.birth_date).exists() for rows in bearers)


def _issuer(film: Radiograph) -> str:
    """Who issues the clinic's numbers, by the first film that bears one. An outside disc names another issuer."""
    others = Radiograph.objects.filter(study__patient=film.patient, file_format="DICOM").exclude(pk=film.pk)
    for witness in [film, *others.order_by("-study__acquired_on")[:FILMS_ASKED_FOR_THE_ISSUER]]:
        header, _ = stored_header(witness)
        if _bears_a_number_of_ours(header):
            return header.mrn_issuer
    return ""


def _of_the_films_study(film: Radiograph, stored: Dataset) -> Heading:
    time = re.match(r"([01]\d|2[0-3])([0-5]\d){0,2}", tags.text(stored, "StudyTime").replace(":", ""))
    return {
        "PatientName": tags.text(stored, "PatientName") or person_name(film.patient.name),
        "IssuerOfPatientID": tags.text(stored, "IssuerOfPatientID"),
        "StudyInstanceUID": tags.text(stored, "StudyInstanceUID"),
        "StudyTime": time[0] if time else "",
        **{keyword: tags.text(stored, keyword) for keyword in OF_THE_ORDER},
    }


def _of_a_new_study(film: Radiograph) -> Heading:
    """Nothing is copied: on a moved film or an outside disc, the header may be about someone else."""
    patient, issuer = film.patient, _issuer(film)
    identity = f"{patient.pk} {patient.mrn} {issuer} {patient.name} {patient.birth_date} {patient.sex}"
    return {
        "PatientName": person_name(patient.name),
        "IssuerOfPatientID": issuer,
        "StudyInstanceUID": str(uid_of(film.study_id, f"{identity} {film.study.acquired_on}")),
        "StudyTime": "",
        **dict.fromkeys(OF_THE_ORDER, ""),
    }


def heading_for(film: Radiograph) -> Heading:
    """An archive files by study UID, so a film whose header names someone else gets a study of its own."""
    patient = film.patient
    header, stored = stored_header(film)
    is_own = header.mrn.upper() == patient.mrn.upper() and header.birth_date == patient.birth_date
    return {
        "PatientID": patient.mrn,
        "PatientBirthDate": f"{patient.birth_date:%Y%m%d}",
        "PatientSex": patient.sex if patient.sex in ("F", "M", "O") else "",
        "StudyDate": f"{film.study.acquired_on:%Y%m%d}",
        **(_of_the_films_study(film, stored) if is_own and header.study_uid else _of_a_new_study(film)),
    }


def headed(heading: Heading) -> Dataset:
    dataset = Dataset()
    dataset.SpecificCharacterSet = UTF_8
    for keyword, value in heading.items():
        setattr(dataset, keyword, value)
    return dataset


def numbering(report: IssuedReport, kind: str) -> dict[str, Any]:
    """highdicom's arguments for one of an edition's objects. Each has a series to itself."""
    return {
        "series_instance_uid": uid_of(report.pk, f"{kind} series"),
        "series_number": SERIES_NUMBERS[kind],
        "sop_instance_uid": uid_of(report.pk, kind),
        "instance_number": 1,
        "manufacturer": MANUFACTURER,
        "software_versions": report.incidentals.get("software", version("cobbtrack")),
        "specific_character_set": UTF_8,
    }


def finished(instance: Dataset, report: IssuedReport, made_at: datetime) -> Dataset:
    """Placed by the report's heading, and dated so that a second copy is the same: highdicom writes the present."""
    instance.StudyInstanceUID = report.heading["StudyInstanceUID"]
    instance.pop("IssuerOfPatientID", None)
    if report.heading["IssuerOfPatientID"]:
        instance.IssuerOfPatientID = report.heading["IssuerOfPatientID"]
    moment = timezone.localtime(made_at)
    for prefix in ("Content", "InstanceCreation", "Series"):
        setattr(instance, f"{prefix}Date", f"{moment:%Y%m%d}")
        setattr(instance, f"{prefix}Time", f"{moment:%H%M%S}")
    for keyword in ("ContributingEquipmentSequence", "DateOfSecondaryCapture", "TimeOfSecondaryCapture"):
        instance.pop(keyword, None)  # optional, and each holds the present time too
    return instance
