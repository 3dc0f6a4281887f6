"""An issued report as DICOM: a TID 1500 structured report, and its annotated picture."""

import uuid
from collections.abc import Sequence

import highdicom as hd
import numpy as np
from pydicom.dataset import Dataset
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from measurements.exchange.codes import COBB_ANGLE, REGIONS, SCOLIOSIS_XRAY, SIDE_UNCONFIRMED, UNITS
from measurements.exchange.dicom.heading import finished, headed, numbering, person_name, stored_header, uid_of
from measurements.imaging.dicom import MANUFACTURER
from measurements.imaging.film import stored_points, upright_size
from measurements.imaging.header import Header
from measurements.models import IssuedReport, Measurement, Radiograph
from measurements.models.films import View
from measurements.models.measurements import FilmCurve
from measurements.reports.pictures import annotated
from measurements.reports.summary import taken_text
from measurements.spine.calibration import SCALE_NAMES
from measurements.spine.parameters import ParameterValue

LOCAL_SCHEME = "99COBBTRACK"
DEVICE = uuid.UUID("6f1b7c1e-52a4-4c0b-9d0e-3a8f6c0bb7ac")
HYPHENS = str.maketrans("–−", "--")  # for viewers that show only ASCII
Group = hd.sr.MeasurementsAndQualitativeEvaluations


def _source(report: IssuedReport, film: Radiograph) -> tuple[Dataset, Header]:
    """What highdicom needs of the film, under the report's heading."""
    header, stored = stored_header(film)
    source = headed(report.heading)
    for keyword in ("SOPClassUID", "Modality", "Rows", "Columns"):
        setattr(source, keyword, stored.get(keyword))
    for keyword in ("StudyInstanceUID", "SeriesInstanceUID", "SOPInstanceUID"):
        setattr(source, keyword, stored.get(keyword) or uid_of(film.pk, keyword))
    return source, header


def _commented(group: Group, measurement: Measurement, curve: FilmCurve | None = None) -> Group:
    comment = " ".join([f"{taken_text(measurement.radiograph)}.", *measurement.notes_on(curve)])
    group[0].ContentSequence.append(hd.sr.TextContentItem(codes.DCM.Comment, comment, "CONTAINS"))
    return group


def _curve_facts(curve: FilmCurve) -> list[hd.sr.QualitativeEvaluation]:
    levels = [
        (Code("UPPER", LOCAL_SCHEME, "Upper end vertebra"), curve.upper),
        (Code("APEX", LOCAL_SCHEME, "Apical vertebra"), curve.apex),
        (Code("LOWER", LOCAL_SCHEME, "Lower end vertebra"), curve.lower),
    ]
    facts = [(name, getattr(codes.SCT, f"{level}Vertebra")) for name, level in levels if level]
    if curve.side:
        facts.append((Code("CONVEXITY", LOCAL_SCHEME, "Side of convexity"), getattr(codes.SCT, curve.side.title())))
    return [hd.sr.QualitativeEvaluation(name, value) for name, value in facts]


def _tracking(curve: FilmCurve, report: IssuedReport) -> hd.sr.TrackingIdentifier:
    tracking_id = uuid.UUID(report.incidentals["tracking_ids"][curve.id])
    return hd.sr.TrackingIdentifier(uid_of(tracking_id), curve.name.translate(HYPHENS))


def _curve_group(
    curve: FilmCurve, report: IssuedReport, measurement: Measurement, source: Dataset, header: Header
) -> Group:
    image = hd.sr.SourceImageForRegion.from_source_image(source)
    # The film may have been measured at another aspect than its header's, if that was in doubt.
    turns, measured_size = measurement.quarter_turns, (measurement.width_px, measurement.height_px)
    upright = np.array([curve.upper_line, curve.lower_line]) / measured_size * upright_size(header, turns)
    lines = stored_points(upright, header, turns)
    polylines = [
        hd.sr.CoordinatesForMeasurement("POLYLINE", line, image)
        for line in lines.clip(0, (header.columns, header.rows))
    ]
    group = Group(
        _tracking(curve, report),
        finding_sites=[hd.sr.FindingSite(REGIONS[curve.region])],
        measurements=[hd.sr.Measurement(COBB_ANGLE, curve.angle_deg, UNITS["deg"], referenced_coordinates=polylines)],
        qualitative_evaluations=_curve_facts(curve),
    )
    return _commented(group, measurement, curve)


def _parameter(
    value: ParameterValue, curves: dict[str, hd.sr.TrackingIdentifier], source: Dataset
) -> hd.sr.Measurement:
    """A length's method is the source of its scale."""
    parameter = hd.sr.Measurement(
        Code(value.code, LOCAL_SCHEME, value.parameter.name.translate(HYPHENS)),
        value.value,
        UNITS[value.unit],
        tracking_identifier=curves[value.curve_id] if value.curve_id else None,
        method=Code(value.scale, LOCAL_SCHEME, f"Scale: {SCALE_NAMES[value.scale]}") if value.scale else None,
        referenced_images=[hd.sr.SourceImageForMeasurement.from_source_image(source)],
    )
    remarks = [(Code("LEVELS", LOCAL_SCHEME, "Levels"), value.levels.translate(HYPHENS))] if value.levels else []
    if value.is_side_unconfirmed:
        remarks.append((codes.DCM.Comment, SIDE_UNCONFIRMED))
    for name, text in remarks:
        parameter[0].ContentSequence.append(hd.sr.TextContentItem(name, text, "HAS PROPERTIES"))
    return parameter


def _alignment_group(
    report: IssuedReport, measurement: Measurement, parameters: Sequence[ParameterValue], source: Dataset
) -> Group:
    curves = {curve.id: _tracking(curve, report) for curve in measurement.curves_seen(measurement.radiograph.facing)}
    group = Group(
        hd.sr.TrackingIdentifier(uid_of(report.patient_id, f"{measurement.radiograph.view} alignment"), "Alignment"),
        measurements=[_parameter(value, curves, source) for value in parameters],
    )
    return _commented(group, measurement)


def _content(
    report: IssuedReport,
    measurement: Measurement,
    parameters: Sequence[ParameterValue],
    source: Dataset,
    header: Header,
) -> hd.sr.MeasurementReport:
    curves = [
        _curve_group(curve, report, measurement, source, header)
        for curve in measurement.curves_seen(measurement.radiograph.facing)
    ]
    alignment = [_alignment_group(report, measurement, parameters, source)] if parameters else []
    device = hd.sr.DeviceObserverIdentifyingAttributes(uid_of(DEVICE), name=MANUFACTURER)
    content = hd.sr.MeasurementReport(
        hd.sr.ObservationContext(observer_device_context=hd.sr.ObserverContext(codes.DCM.Device, device)),
        SCOLIOSIS_XRAY,
        imaging_measurements=curves or alignment,
        title=codes.DCM.ImagingMeasurementReport,
    )
    if curves and alignment:  # apart, so that whoever takes each group for a curve reads no tilt as a Cobb angle
        derived = hd.sr.ContainerContentItem(codes.DCM.DerivedImagingMeasurements, relationship_type="CONTAINS")
        derived.ContentSequence = alignment[0]
        content[0].ContentSequence.append(derived)
    return content


def structured_report(report: IssuedReport, measurement: Measurement, parameters: Sequence[ParameterValue]) -> Dataset:
    source, header = _source(report, measurement.radiograph)
    surgeon = report.incidentals["signed_by"]
    subject = "Cobb angles" if measurement.curves else "Spinal alignment"
    document = hd.sr.ComprehensiveSR(
        evidence=[source],
        content=_content(report, measurement, parameters, source, header),
        is_complete=True,
        is_final=bool(surgeon),
        is_verified=bool(surgeon),
        verifying_observer_name=person_name(surgeon) if surgeon else None,
        verifying_organization=MANUFACTURER if surgeon else None,
        series_description=f"{subject} (not a cleared medical device)",
        coding_schemes=[hd.coding_schemes.CodingSchemeIdentificationItem(LOCAL_SCHEME, name="CobbTrack local codes")],
        **numbering(report, "report"),
    )
    if surgeon:  # highdicom writes the present time
        document.VerifyingObserverSequence[0].VerificationDateTime = f"{measurement.reviewed_at:%Y%m%d%H%M%S%z}"
    return finished(document, report, report.created_at)


def annotated_capture(report: IssuedReport, measurement: Measurement) -> Dataset:
    film = measurement.radiograph
    source, _ = _source(report, film)
    capture = hd.sc.SCImage.from_ref_dataset(
        source,
        pixel_array=np.asarray(annotated(measurement)),
        photometric_interpretation="RGB",
        bits_allocated=8,
        coordinate_system="PATIENT",
        patient_orientation=("R" if film.facing == Radiograph.Facing.BEHIND else "L", "F"),
        series_description="Cobb angles, annotated" if film.view == View.FRONTAL else "Spinal alignment, annotated",
        **numbering(report, "picture"),
    )
    capture.BodyPartExamined = "SPINE"
    if not film.facing or film.view != View.FRONTAL:
        capture.PatientOrientation = []
    return finished(capture, report, report.created_at)
