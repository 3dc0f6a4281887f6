"""Rows as FHIR R4 resources."""

from typing import Any

from django.conf import settings

from measurements.exchange.structured_report import COBB_ANGLE, REGIONS, SCOLIOSIS_XRAY
from measurements.models import Alert, Patient, Radiograph, Study, TrackedCurve, Treatment
from measurements.models.base import Record
from measurements.reports.summary import taken_text

Resource = dict[str, Any]
SNOMED, LOINC, UCUM = "http://snomed.info/sct", "http://loinc.org", "http://unitsofmeasure.org"
HL7 = "http://terminology.hl7.org/CodeSystem"
LOCAL = "urn:cobbtrack"
GENDERS = {"F": "female", "M": "male", "O": "other"}


def mrn_system() -> str:
    return f"{settings.SITE_URL}/fhir/mrn"


def _concept(system: str, code: str, display: str | None = None) -> Resource:
    return {"coding": [{"system": system, "code": code, "display": display}]}


def _to(kind: str, pk: object) -> Resource:
    return {"reference": f"{kind}/{pk}"}


def _pruned(value: Any) -> Any:
    """FHIR allows no nulls, empty strings or empty lists."""
    if isinstance(value, dict):
        return {key: kept for key, item in value.items() if (kept := _pruned(item)) not in (None, "", [], {})}
    return [_pruned(item) for item in value if item] if isinstance(value, list) else value


def _resource(kind: str, row: Record, **elements: Any) -> Resource:
    return dict(
        _pruned(
            {"resourceType": kind, "id": str(row.pk), "meta": {"lastUpdated": row.updated_at.isoformat()}, **elements}
        )
    )


def patient_resource(patient: Patient) -> Resource:
    return _resource(
        "Patient",
        patient,
        identifier=[{"type": _concept(f"{HL7}/v2-0203", "MR"), "system": mrn_system(), "value": patient.mrn}],
        active=patient.merged_into_id is None,
        name=[{"text": patient.name}],
        gender=GENDERS[patient.sex],
        birthDate=patient.birth_date.isoformat(),
        link=[patient.merged_into_id and {"other": _to("Patient", patient.merged_into_id), "type": "replaced-by"}],
    )


def _film_status(film: Radiograph) -> str:
    if film.review_status == "unreviewed":
        return "preliminary"
    return "amended" if film.is_amended else "final"


def observation(tracked: TrackedCurve) -> Resource:
    film = tracked.radiograph
    common = {
        "category": [_concept(f"{HL7}/observation-category", "imaging")],
        "code": _concept(SNOMED, COBB_ANGLE.value, COBB_ANGLE.meaning),
        "subject": _to("Patient", film.study.patient_id),
        "effectiveDateTime": film.study.acquired_on.isoformat(),
    }
    curve = next((curve for curve in film.curves if curve.id == str(tracked.pk)), None)
    if curve is None or film.current is None:  # voided, or removed by a correction
        return _resource("Observation", tracked, status="entered-in-error", **common)
    facts = {
        "upper-end-vertebra": curve.upper,
        "apex": curve.apex,
        "lower-end-vertebra": curve.lower,
        "convex-side": curve.side,
        "posture": film.posture,
        "brace": {True: "in-brace", False: "out-of-brace", None: None}[film.in_brace],
        "tracking-id": tracked.tracking_id and str(tracked.tracking_id),
    }
    region = REGIONS[curve.region]
    return _resource(
        "Observation",
        tracked,
        status=_film_status(film),
        **common,
        issued=film.current.created_at.isoformat(),
        performer=[film.current.reviewed_by and {"display": str(film.current.reviewed_by)}],
        valueQuantity={"value": curve.angle_deg, "unit": "degree", "system": UCUM, "code": "deg"},
        note=[film.current.flag_note and {"text": film.current.flag_note}],
        bodySite={**_concept(SNOMED, region.value), "text": curve.name},
        component=[
            value and {"code": _concept(f"{LOCAL}:component", name), "valueString": value}
            for name, value in facts.items()
        ],
    )


def diagnostic_report(study: Study) -> Resource:
    films = [film for film in study.radiographs.all() if not film.is_voided]
    frontal = [film for film in films if not film.is_lateral]
    statuses = {_film_status(film) if film.curves else "registered" for film in frontal}
    if not statuses or statuses == {"registered"}:
        status = "registered" if films else "entered-in-error"
    else:
        status = next((name for name in ("preliminary", "registered", "amended") if name in statuses), "final").replace(
            "registered", "partial"
        )
    findings = [
        f"{taken_text(film)}: {'; '.join(f'{curve.name} {curve.shown_deg}°' for curve in film.curves)}."
        for film in frontal
        if film.curves
    ]
    return _resource(
        "DiagnosticReport",
        study,
        status=status,
        category=[_concept(f"{HL7}/v2-0074", "RAD")],
        code=_concept(LOINC, SCOLIOSIS_XRAY.value),
        subject=_to("Patient", study.patient_id),
        effectiveDateTime=study.acquired_on.isoformat(),
        result=[_to("Observation", curve.id) for film in frontal for curve in film.curves],
        conclusion=" ".join(findings + [film.message for film in films if film.status != "measured" and film.message]),
    )


def procedure(operation: Treatment) -> Resource:
    return _resource(
        "Procedure",
        operation,
        status="entered-in-error" if operation.voided_at else "completed",
        code={**_concept(f"{LOCAL}:procedure", operation.procedure or "other"), "text": str(operation)},
        subject=_to("Patient", operation.patient_id),
        performedDateTime=operation.started_on.isoformat(),
        note=[operation.note and {"text": operation.note}],
    )


def flag(alert: Alert) -> Resource:
    priority = _concept(
        "http://hl7.org/fhir/flag-priority-code", "PH" if alert.priority == Alert.Priority.HIGH else "PL"
    )
    return _resource(
        "Flag",
        alert,
        extension=[{"url": "http://hl7.org/fhir/StructureDefinition/flag-priority", "valueCodeableConcept": priority}],
        status="inactive" if alert.ended_at else "active",
        category=[_concept(f"{HL7}/flag-category", "clinical")],
        code={
            "coding": [{"system": f"{LOCAL}:alert-reason", "code": reason} for reason in alert.reasons],
            "text": alert.sentence,
        },
        subject=_to("Patient", alert.patient_id),
        period={"start": alert.created_at.isoformat(), "end": alert.ended_at and alert.ended_at.isoformat()},
    )
