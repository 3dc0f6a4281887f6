"""Confirming a patient's Lenke type."""

from typing import Any

from cobbtrack.accounts import audit
from cobbtrack.accounts.models import User
from cobbtrack.accounts.permissions import Permission, require
from measurements.models import LenkeType, Patient
from measurements.services.intake.registry import still_unmerged
from measurements.services.writing import writing


@writing()
def confirm_lenke_type(patient: Patient, surgeon: User, **chosen: Any) -> None:
    require(surgeon, Permission.DECIDE)
    patient = still_unmerged(patient)
    old, new = LenkeType.objects.filter(patient=patient).first(), LenkeType(patient=patient, surgeon=surgeon, **chosen)
    if old and str(old) == str(new):
        return
    changes = [audit.Change("Lenke type", str(old) if old else None, str(new))]
    if old:
        old.amend(surgeon=surgeon, **chosen)
    else:
        new.save()
    patient.amend()
    audit.changed(surgeon, "confirmed the Lenke type", patient.pk, changes=changes)
