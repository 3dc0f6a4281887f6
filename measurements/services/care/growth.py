"""Maturity, size and brace wear. A day has one entry."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from measurements.models import Growth, Patient
from measurements.progression.wording import day_text
from measurements.services.alerts.evaluating import reevaluate
from measurements.services.care.saving import check_fields, save_audited
from measurements.services.intake.registry import still_unmerged
from measurements.services.writing import Conflict, Refusal, check_day, writing


def _entry_on(patient: Patient, day: date) -> Growth:
    patient = still_unmerged(patient)
    return patient.growth.filter(measured_on=day).last() or Growth(patient=patient, measured_on=day)


def _save(entry: Growth, actor: Actor) -> Growth:
    check_day(entry.measured_on, entry.patient.birth_date, "measured_on")
    check_fields(entry)
    if not entry.noted:
        raise Refusal("Give at least one value.")
    save_audited(entry, actor, "growth entry")
    reevaluate(entry.patient_id, f"The growth of {day_text(entry.measured_on)} was recorded.")
    return entry


@writing()
def record_growth(patient: Patient, actor: Actor, measured_on: date, **values: Any) -> Growth:
    """Add these values to the day's entry. One that is None or empty leaves what is there."""
    entry = _entry_on(patient, measured_on)
    for name, value in values.items():
        if value not in (None, ""):
            setattr(entry, name, value)
    return _save(entry, actor)


@writing()
def change_day(patient: Patient, actor: Actor, measured_on: date, changes: Mapping[str, Any]) -> None:
    """Set these values, emptied ones too. An entry that is left with none goes."""
    entry = _entry_on(patient, measured_on)
    for name, value in changes.items():
        setattr(entry, name, value)
    if entry.noted:
        _save(entry, actor)
    else:
        remove(entry, actor)


@writing()
def correct(entry: Growth, actor: Actor) -> Growth:
    """Save an entry as it has been edited, emptied values too."""
    entry.patient = still_unmerged(entry.patient)
    if entry.patient.growth.filter(measured_on=entry.measured_on).exclude(pk=entry.pk).exists():
        raise Conflict(f"{day_text(entry.measured_on)} has an entry already. Edit that one.", "measured_on")
    return _save(entry, actor)


@writing()
def remove(entry: Growth, actor: Actor) -> None:
    stored = Growth.objects.filter(pk=entry.pk).first()
    if stored is None:
        return
    removed = audit.Change(day_text(stored.measured_on), ", ".join(stored.noted), None)
    audit.changed(actor, "removed a growth entry", entry.patient_id, changes=[removed])
    stored.delete()
    reevaluate(entry.patient_id, f"The growth of {day_text(entry.measured_on)} was recorded in error.")
