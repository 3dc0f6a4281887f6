"""Which FHIR resources are served, and the search parameters of each."""

import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from dateutil.parser import isoparse
from dateutil.relativedelta import relativedelta
from django.db.models import Prefetch, Q, QuerySet
from django.utils import timezone

from measurements.api.filters import within_reason
from measurements.exchange import fhir
from measurements.exchange.structured_report import COBB_ANGLE, SCOLIOSIS_XRAY
from measurements.models import Alert, Patient, Radiograph, Study, TrackedCurve, Treatment
from measurements.models.patients import PatientQuerySet

NOTHING, EVERYTHING = Q(pk__in=[]), Q(pk__isnull=False)
PRECISIONS = {4: relativedelta(years=1), 7: relativedelta(months=1), 10: relativedelta(days=1)}


@dataclass(frozen=True)
class Parameter:
    type: str
    match: Callable[[str], Q]  # raises ValueError for a value that it cannot read


def _among(field: str, patients: PatientQuerySet) -> Q:
    """A merged patient is still a Patient of their own, but their records are the survivor's."""
    return Q(pk__in=patients) if field == "pk" else Q(**{f"{field}__in": patients.survivors()})


def _reference(field: str, type: str = "reference") -> Parameter:
    def match(value: str) -> Q:
        try:
            pk = uuid.UUID(value.rpartition("Patient/")[2])
            return Q(pk=pk) if field == "pk" else _among(field, Patient.objects.filter(pk=pk))
        except ValueError:
            return NOTHING

    return Parameter(type, match)


def _code(system: str, code: str) -> Parameter:
    return Parameter(
        "token", lambda value: EVERYTHING if value in (code, f"{system}|{code}", f"{system}|") else NOTHING
    )


def _identifier(field: str) -> Parameter:
    def match(value: str) -> Q:
        system, _, mrn = value.rpartition("|")
        return _among(field, Patient.objects.numbered(mrn)) if system in ("", fhir.mrn_system()) else NOTHING

    return Parameter("token", match)


def _date(field: str, is_instant: bool = False) -> Parameter:
    """A value stands for the whole span of its precision: 2025 is all of that year."""

    def match(value: str) -> Q:
        prefix, text = (value[:2], value[2:]) if value[:2].isalpha() else ("eq", value)
        if not re.match(r"\d{4}(-\d\d(-\d\d(T.+)?)?)?$", text):
            raise ValueError
        moment = isoparse(text.replace(" ", "+"))  # an unescaped + arrives as a space
        moment = within_reason(moment if moment.tzinfo else timezone.make_aware(moment))
        start: date | datetime = moment if is_instant else moment.date()
        end = start + PRECISIONS.get(len(text), relativedelta(seconds=1) if is_instant else PRECISIONS[10])
        before, after = Q(**{f"{field}__lt": start}), Q(**{f"{field}__gte": end})
        spans = {
            "eq": ~before & ~after,
            "ne": before | after,
            "lt": before,
            "eb": before,
            "le": ~after,
            "gt": after,
            "sa": after,
            "ge": ~before,
        }
        if prefix not in spans:
            raise ValueError
        return spans[prefix]

    return Parameter("date", match)


@dataclass(frozen=True)
class Served:
    rows: QuerySet
    render: Callable[[Any], fhir.Resource]
    patient_field: str
    date_field: str
    extra: dict[str, Parameter]

    @property
    def parameters(self) -> dict[str, Parameter]:
        shared = {"_id": _reference("pk", "token"), "_lastUpdated": _date("updated_at", is_instant=True)}
        if self.patient_field != "pk":
            patient, identifier = _reference(self.patient_field), _identifier(self.patient_field)
            shared |= {
                "patient": patient,
                "subject": patient,
                "patient.identifier": identifier,
                "subject.identifier": identifier,
            }
            shared["date"] = _date(self.date_field, is_instant=self.date_field == "created_at")
        return shared | self.extra


_films = Prefetch("radiographs", Radiograph.objects.select_related("current").order_by("created_at"))
_flag_status = Parameter(
    "token", lambda value: {"active": Q(ended_at=None), "inactive": ~Q(ended_at=None)}.get(value, NOTHING)
)
SERVED = {
    "Patient": Served(
        Patient.objects.all(),
        fhir.patient_resource,
        "pk",
        "birth_date",
        {"identifier": _identifier("pk"), "birthdate": _date("birth_date")},
    ),
    "Observation": Served(
        TrackedCurve.objects.select_related("radiograph__study", "radiograph__current__reviewed_by"),
        fhir.observation,
        "radiograph__study__patient_id",
        "radiograph__study__acquired_on",
        {
            "code": _code(fhir.SNOMED, COBB_ANGLE.value),
            "category": _code(f"{fhir.HL7}/observation-category", "imaging"),
        },
    ),
    "DiagnosticReport": Served(
        Study.objects.prefetch_related(_films),
        fhir.diagnostic_report,
        "patient_id",
        "acquired_on",
        {"code": _code(fhir.LOINC, SCOLIOSIS_XRAY.value), "category": _code(f"{fhir.HL7}/v2-0074", "RAD")},
    ),
    "Procedure": Served(
        Treatment.objects.filter(kind=Treatment.Kind.OPERATION), fhir.procedure, "patient_id", "started_on", {}
    ),
    "Flag": Served(Alert.objects.all(), fhir.flag, "patient_id", "created_at", {"status": _flag_status}),
}
