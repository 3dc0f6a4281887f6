"""Operations, braces and growth."""

from typing import Any

from django.utils import timezone

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from measurements.models import Growth, Patient, Treatment
from measurements.models.care import FUSION_LEVELS
from measurements.progression.wording import day_text
from measurements.services.alerts.evaluating import reevaluate
from measurements.services.intake.registry import still_unmerged
from measurements.services.writing import Conflict, Refusal, check_day, writing


def _check(treatment: Treatment) -> None:
    check_day(treatment.started_on, treatment.patient.birth_date, "started_on")
    if treatment.ended_on and treatment.ended_on < treatment.started_on:
        raise Refusal("A brace cannot end before it starts.", "ended_on")
    levels = [level for level, _ in FUSION_LEVELS]
    if bool(treatment.upper_level) != bool(treatment.lower_level):
        raise Refusal("Give both levels, or neither.", "lower_level")
    if treatment.upper_level and levels.index(treatment.upper_level) >= levels.index(treatment.lower_level):
        raise Refusal("The lower level must lie below the upper one.", "lower_level")
    twins = treatment.patient.treatments.filter(kind=treatment.kind, started_on=treatment.started_on, voided_at=None)
    if twins.exclude(pk=treatment.pk).exists():
        raise Conflict(f"The {treatment.kind} of {day_text(treatment.started_on)} is recorded already.", "started_on")


@writing()
def save(treatment: Treatment, actor: Actor) -> Treatment:
    """Record a new treatment, or changes to one."""
    treatment.patient, treatment.updated_at = still_unmerged(treatment.patient), timezone.now()
    _check(treatment)
    treatment.save()
    audit.changed(actor, f"saved {treatment.kind} {treatment.pk}", treatment.patient_id)
    reevaluate(treatment.patient_id, f"The {treatment.kind} of {day_text(treatment.started_on)} was recorded.")
    return treatment


@writing()
def void(treatment: Treatment, actor: Actor) -> None:
    treatment.refresh_from_db()
    treatment.amend(voided_at=timezone.now())
    audit.changed(actor, f"voided {treatment.kind} {treatment.pk}", treatment.patient_id)
    reevaluate(treatment.patient_id, f"The {treatment.kind} of {day_text(treatment.started_on)} was recorded in error.")


@writing()
def record_growth(patient: Patient, actor: Actor, **values: Any) -> None:
    """A day has one entry: recording it again corrects it, and recording nothing removes it."""
    patient, day = still_unmerged(patient), values.pop("measured_on")
    check_day(day, patient.birth_date, "measured_on")
    replaced, _ = patient.growth.filter(measured_on=day).delete()
    if any(value is not None for value in values.values()):
        Growth.objects.create(patient=patient, measured_on=day, **values)
    elif not replaced:
        raise Refusal("Give a Risser grade, a height or a weight.")
    audit.changed(actor, "recorded growth", patient.pk)
