"""What every change to a filed film ends in."""

from collections.abc import Iterator
from contextlib import contextmanager

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from measurements.models import Radiograph, Study
from measurements.progression.wording import day_text
from measurements.services.alerts.evaluating import reevaluate
from measurements.services.outbound import events
from measurements.services.writing import writing


@contextmanager
def changing(film: Radiograph, actor: Actor, deed: str, detail: str = "") -> Iterator[None]:
    """`deed` goes into the audit trail; with `detail`, it also tells why an alert was withdrawn."""
    with writing():
        film.refresh_from_db()
        film.study = Study.objects.get(pk=film.study_id)
        before, day, reported = film.study.patient_id, film.study.acquired_on, film.reported_facts
        yield
        if film.curves and film.current and film.current.reviewed_at and film.reported_facts != reported:
            events.report_to_pacs(film.current)
        concerned = {before, film.study.patient_id}
        audit.changed(actor, f"radiograph {film.pk} {deed}", *concerned)
        for patient_id in concerned:
            reevaluate(patient_id, f"The film of {day_text(day)} {deed}{detail}.")
