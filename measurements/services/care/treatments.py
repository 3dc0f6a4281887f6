"""Operations and braces."""

from django.utils import timezone

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from cobbtrack.accounts.permissions import Permission, require
from measurements.models import Treatment
from measurements.models.care import FUSION_LEVELS
from measurements.progression.wording import day_text
from measurements.services.alerts.evaluating import reevaluate
from measurements.services.care.plans import check_planned_day
from measurements.services.care.saving import check_fields, save_audited
from measurements.services.intake.registry import still_unmerged
from measurements.services.writing import Conflict, Refusal, check_day, writing


def _require_permission(treatment: Treatment, actor: Actor) -> None:
    if treatment.kind == Treatment.Kind.OPERATION:
        require(actor, Permission.RECORD_OPERATIONS)


def _check(treatment: Treatment) -> None:
    check_fields(treatment)
    check_day(treatment.started_on, treatment.patient.birth_date, "started_on")
    if treatment.ended_on and treatment.ended_on < treatment.started_on:
        raise Refusal("A brace cannot end before it starts.", "ended_on")
    if treatment.ended_on:
        check_planned_day(treatment.ended_on, treatment.patient.birth_date, "ended_on")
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
    _require_permission(treatment, actor)
    if Treatment.objects.filter(pk=treatment.pk, voided_at__isnull=False).exists():
        raise Conflict(f"This {treatment.kind} has been removed as recorded in error. Record it anew if it is true.")
    treatment.patient = still_unmerged(treatment.patient)
    _check(treatment)
    save_audited(treatment, actor, treatment.kind)
    reevaluate(treatment.patient_id, f"The {treatment.kind} of {day_text(treatment.started_on)} was recorded.")
    return treatment


@writing()
def void(treatment: Treatment, actor: Actor) -> None:
    _require_permission(treatment, actor)
    treatment.refresh_from_db()
    if treatment.voided_at:
        return
    treatment.amend(voided_at=timezone.now())
    audit.changed(actor, f"voided {treatment.kind} {treatment.pk}", treatment.patient_id)
    reevaluate(treatment.patient_id, f"The {treatment.kind} of {day_text(treatment.started_on)} was recorded in error.")
