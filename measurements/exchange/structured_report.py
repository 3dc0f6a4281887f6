"""A measurement as DICOM: a TID 1500 structured report, and its annotated picture."""

import re
import uuid
from importlib.metadata import version
from typing import Any

import highdicom as hd
import numpy as np
from pydicom.dataset import Dataset
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from measurements.imaging.dicom import MANUFACTURER, read_dataset
from measurements.imaging.film import read_header, stored_points
from measurements.imaging.header import Header
from measurements.models import Measurement, Radiograph
from measurements.models.measurements import FilmCurve
from measurements.reports.pictures import annotated
from measurements.reports.summary import taken_text

COBB_ANGLE = codes.SCT.CobbAngle
SCOLIOSIS_XRAY = Code("24930-0", "LN", "XR Spine Views for scoliosis")
LOCAL_SCHEME = "99COBBTRACK"
REGIONS = {
    "thoracic": codes.SCT.ThoracicSpine,
    "thoracolumbar": codes.SCT.ThoracoLumbarSpine,
    "lumbar": codes.SCT.LumbarSpine,
}
DEVICE = uuid.UUID("6f1b7c1e-52a4-4c0b-9d0e-3a8f6c0bb7ac")
OF_THE_IMAGE = ("SOPClassUID", "Modality", "Rows", "Columns")
OF_THE_ORDER = ("AccessionNumber", "StudyID", "ReferringPhysicianName")


def _uid(namespace: uuid.UUID, name: str = "") -> hd.UID:
    return hd.UID.from_uuid(str(uuid.uuid5(namespace, name) if name else namespace))


def _person_name(name: str) -> str:
    given, _, family = " ".join(name.translate(dict.fromkeys(map(ord, "^=\\"), " ")).split()).rpartition(" ")
    return f"{family}^{given}".encode()[:64].decode(errors="ignore")


def _is_the_patients_own(header: Header, film: Radiograph) -> bool:
    return (header.mrn.upper(), header.birth_date) == (film.patient.mrn.upper(), film.patient.birth_date)


def _source(measurement: Measurement) -> tuple[Dataset, Header]:
    """What highdicom needs of the film's header, under the clinic's identity for the patient.

    Nothing else is copied: on a moved film or an outside disc, the rest may be about someone else.
    """
    film, patient, source = measurement.radiograph, measurement.radiograph.patient, Dataset()
    with film.original.open("rb") as file:
        header, stored = read_header(file), read_dataset(file)
    is_own = _is_the_patients_own(header, film)
    source.SpecificCharacterSet = "ISO_IR 192"
    for keyword in OF_THE_IMAGE:
        setattr(source, keyword, stored.get(keyword))
    for keyword in ("StudyInstanceUID", "SeriesInstanceUID", "SOPInstanceUID"):
        setattr(source, keyword, stored.get(keyword) or _uid(film.pk, keyword))
    for keyword in OF_THE_ORDER:
        setattr(source, keyword, str(stored.get(keyword) or "") * is_own)
    source.PatientName = (is_own and str(stored.get("PatientName") or "")) or _person_name(patient.name)
    source.PatientID, source.PatientBirthDate, source.PatientSex = (
        patient.mrn,
        f"{patient.birth_date:%Y%m%d}",
        patient.sex,
    )
    time = re.match(r"([01]\d|2[0-3])([0-5]\d){0,2}", str(stored.get("StudyTime") or "").replace(":", ""))
    source.StudyDate, source.StudyTime = f"{film.study.acquired_on:%Y%m%d}", time[0] if time and is_own else ""
    return source, header


def _placed(instance: Dataset, header: Header, film: Radiograph) -> Dataset:
    """A PACS files by study UID, so a film that names someone else gets a study of its own."""
    if not _is_the_patients_own(header, film):
        instance.StudyInstanceUID = _uid(film.study_id, str(film.study.patient_id))
    return instance


def _instance(measurement: Measurement, kind: str, series_number: int) -> dict[str, Any]:
    """A retry sends the same instance; a sign-off or a change to the film makes a new one."""
    film = measurement.radiograph
    state = " ".join(map(str, [kind, *film.reported_facts]))
    return {
        "series_instance_uid": _uid(film.pk, kind),
        "series_number": series_number,
        "sop_instance_uid": _uid(measurement.pk, state),
        "instance_number": measurement.version,
        "manufacturer": MANUFACTURER,
        "software_versions": version("cobbtrack"),
        "specific_character_set": "ISO_IR 192",
    }


def _curve_group(
    curve: FilmCurve, measurement: Measurement, source: Dataset, header: Header
) -> hd.sr.MeasurementsAndQualitativeEvaluations:
    image = hd.sr.SourceImageForRegion.from_source_image(source)
    lines = stored_points(np.array([curve.upper_line, curve.lower_line], float), header, measurement.quarter_turns)
    angle = hd.sr.Measurement(
        COBB_ANGLE,
        curve.angle_deg,
        Code("deg", "UCUM", "degree"),
        referenced_coordinates=[
            hd.sr.CoordinatesForMeasurement("POLYLINE", line, image)
            for line in lines.clip(0, (header.columns, header.rows))
        ],
    )
    facts = [
        (Code(key, LOCAL_SCHEME, meaning), getattr(codes.SCT, f"{level}Vertebra"))
        for key, meaning, level in (
            ("UPPER", "Upper end vertebra", curve.upper),
            ("APEX", "Apical vertebra", curve.apex),
            ("LOWER", "Lower end vertebra", curve.lower),
        )
    ]
    if curve.side:
        facts.append((Code("CONVEXITY", LOCAL_SCHEME, "Side of convexity"), getattr(codes.SCT, curve.side.title())))
    tracked = measurement.radiograph.tracked_curves.filter(pk=curve.id).first()
    group = hd.sr.MeasurementsAndQualitativeEvaluations(
        hd.sr.TrackingIdentifier(
            _uid((tracked and tracked.tracking_id) or uuid.UUID(curve.id)), curve.name.replace("–", "-")
        ),
        finding_sites=[hd.sr.FindingSite(REGIONS[curve.region])],
        measurements=[angle],
        qualitative_evaluations=[hd.sr.QualitativeEvaluation(name, value) for name, value in facts],
    )
    comment = f"{taken_text(measurement.radiograph)}. {measurement.flag_note}".strip()
    group[0].ContentSequence.append(hd.sr.TextContentItem(codes.DCM.Comment, comment, "CONTAINS"))
    return group


def structured_report(measurement: Measurement) -> Dataset:
    """For a measurement of a DICOM film that has curves."""
    source, header = _source(measurement)
    device = hd.sr.DeviceObserverIdentifyingAttributes(_uid(DEVICE), name=MANUFACTURER)
    report = hd.sr.MeasurementReport(
        hd.sr.ObservationContext(observer_device_context=hd.sr.ObserverContext(codes.DCM.Device, device)),
        SCOLIOSIS_XRAY,
        imaging_measurements=[
            _curve_group(c, measurement, source, header) for c in measurement.curves_seen(measurement.radiograph.facing)
        ],
        title=codes.DCM.ImagingMeasurementReport,
    )
    surgeon = measurement.reviewed_by
    signed: dict[str, Any] = (
        {"verifying_observer_name": _person_name(str(surgeon)), "verifying_organization": MANUFACTURER}
        if surgeon
        else {}
    )
    document = hd.sr.ComprehensiveSR(
        evidence=[source],
        content=report,
        is_complete=True,
        is_final=bool(surgeon),
        is_verified=bool(surgeon),
        series_description="Cobb angles (not a cleared medical device)",
        coding_schemes=[hd.coding_schemes.CodingSchemeIdentificationItem(LOCAL_SCHEME, name="CobbTrack local codes")],
        **signed,
        **_instance(measurement, "report", 9001),
    )
    if measurement.reviewed_at:  # highdicom writes the present time
        document.VerifyingObserverSequence[0].VerificationDateTime = f"{measurement.reviewed_at:%Y%m%d%H%M%S%z}"
    return _placed(document, header, measurement.radiograph)


def annotated_capture(measurement: Measurement) -> Dataset:
    source, header = _source(measurement)
    capture = hd.sc.SCImage.from_ref_dataset(
        source,
        pixel_array=np.asarray(annotated(measurement)),
        photometric_interpretation="RGB",
        bits_allocated=8,
        coordinate_system="PATIENT",
        patient_orientation=("R" if measurement.radiograph.facing == "behind" else "L", "F"),
        series_description="Cobb angles, annotated",
        **_instance(measurement, "picture", 9002),
    )
    capture.BodyPartExamined = "SPINE"
    if not measurement.radiograph.facing:
        capture.PatientOrientation = []
    return _placed(capture, header, measurement.radiograph)
