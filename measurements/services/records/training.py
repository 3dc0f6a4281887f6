"""The training set holds only crops that a surgeon has looked at, and let go out."""

from collections.abc import Collection
from typing import IO
from uuid import UUID

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from cobbtrack.accounts.permissions import Permission, require
from measurements.models import CropCheck, Measurement
from measurements.reports.training_set import write_training_set
from measurements.services.writing import Refusal, writing


@writing()
def check_crops(shown: Collection[UUID], going_out: Collection[UUID], actor: Actor) -> None:
    require(actor, Permission.EXPORT_COHORT)
    for measurement in Measurement.objects.filter(pk__in=shown).select_related("radiograph__study"):
        may_go_out = measurement.pk in going_out
        if not CropCheck.objects.filter(measurement=measurement, may_go_out=may_go_out).exists():
            CropCheck.objects.update_or_create(measurement=measurement, defaults={"may_go_out": may_go_out})
            film = measurement.radiograph
            deed = f"let film {film.pk} into" if may_go_out else f"left film {film.pk} out of"
            audit.changed(actor, f"{deed} the training set", film.study.patient_id)


def export(file: IO[bytes], actor: Actor) -> None:
    require(actor, Permission.EXPORT_COHORT)
    patient_ids = write_training_set(file)
    if not patient_ids:
        raise Refusal("No crop is checked and ticked, so there is nothing to download.")
    audit.downloaded(actor, "the training set", *patient_ids)
