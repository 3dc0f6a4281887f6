"""Joining two records of one patient."""

from datetime import date

from django.utils import timezone

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from measurements.models import Alert, Patient, Radiograph, Treatment
from measurements.services.alerts.evaluating import reevaluate
from measurements.services.films.versions import touch
from measurements.services.intake.registry import still_unmerged
from measurements.services.outbound import events
from measurements.services.writing import Refusal, writing


@writing()
def merge(duplicate: Patient, kept: Patient, actor: Actor) -> None:
    duplicate, kept = still_unmerged(duplicate), still_unmerged(kept)
    if duplicate == kept:
        raise Refusal("These are one record already.")
    now, cause = timezone.now(), "Two records of this patient were merged."
    if duplicate.birth_date != kept.birth_date:
        raise Refusal(
            f"{duplicate.identity} and {kept.identity} have different birth dates. "
            "If they are one person, correct the wrong date first."
        )
    # The plan that was made last stands.
    if duplicate.follow_up_on and (
        not kept.follow_up_on or (duplicate.follow_up_set_on or date.min) > (kept.follow_up_set_on or date.min)
    ):
        kept.amend(follow_up_on=duplicate.follow_up_on, follow_up_set_on=duplicate.follow_up_set_on)
    films = list(Radiograph.objects.filter(study__patient=duplicate))
    known = kept.treatments.filter(voided_at=None)
    for treatment in duplicate.treatments.filter(voided_at=None, kind=Treatment.Kind.OPERATION):
        if known.filter(kind=treatment.kind, started_on=treatment.started_on).exists():
            treatment.amend(voided_at=now)
    for alert in duplicate.alerts.filter(tracking_id=duplicate.pk, ended_at=None):
        alert.amend(state=Alert.State.WITHDRAWN, ended_at=now, withdrawn_because=cause)
        events.alert_event("withdrawn", alert)
    moved_alerts = list(Alert.objects.live().filter(patient=duplicate).values_list("pk", flat=True))
    for rows in (duplicate.studies, duplicate.treatments, duplicate.growth, duplicate.alerts):
        rows.update(patient=kept, updated_at=now)
    duplicate.arrivals.update(patient=kept)
    duplicate.imported_rows.update(patient=kept)
    duplicate.duplicates.update(merged_into=kept, updated_at=now)
    duplicate.amend(merged_into=kept, follow_up_on=None)
    kept.amend(surgeon=kept.surgeon or duplicate.surgeon)
    for alert in Alert.objects.filter(pk__in=moved_alerts):
        events.alert_event("updated", alert)
    for film in films:
        touch(film, "amended", is_amended=True)
    audit.changed(actor, f"merged patient {duplicate.pk} into {kept.pk}", duplicate.pk, kept.pk)
    for patient in (duplicate, kept):
        reevaluate(patient.pk, cause)
