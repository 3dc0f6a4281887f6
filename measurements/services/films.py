"""Putting a filed film right. Trends and alerts follow each change."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from django.utils import timezone

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from measurements.models import Patient, Radiograph, Study, TrackedCurve
from measurements.progression.series import period_of
from measurements.progression.wording import day_text
from measurements.services import events, filing, patients
from measurements.services.evaluating import reevaluate
from measurements.services.versions import touch
from measurements.services.writing import Conflict, Refusal, check_day, writing
from measurements.trends import trend_of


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


def _queued(**values: Any) -> dict[str, Any]:
    filing.wake_a_worker()
    return {"job": Radiograph.Job.QUEUED, "queued_at": timezone.now(), "attempts": 0, **values}


def _refile(film: Radiograph, patient: Patient, acquired_on: date) -> None:
    """Move the study with its only film; otherwise the film leaves it."""
    study = film.study
    check_day(acquired_on, patient.birth_date, "acquired_on")
    if study.radiographs.count() == 1:
        study.amend(patient=patient, acquired_on=acquired_on)
    else:
        study.amend()
        film.amend(study=filing.study_for(patient, acquired_on, study.dicom_uid, with_the_days_others=False))


def _refuse_a_second_copy(film: Radiograph, patient: Patient) -> None:
    others = Radiograph.objects.filter(study__patient=patient, sha256=film.sha256, voided_at=None).exclude(pk=film.pk)
    if film.sha256 and others.exists():
        raise Conflict(f"{patient.name} has this film already.")


def amend(
    film: Radiograph,
    actor: Actor,
    *,
    acquired_on: date,
    posture: str,
    in_brace: bool | None,
    facing: str,
    is_lateral: bool,
) -> None:
    with changing(film, actor, "had its date, posture, brace, side or view set"):
        matters = (
            film.counted_posture,
            bool(film.in_brace),
            film.facing or facing,
            film.study.acquired_on,
            film.is_lateral,
        )
        is_amended = matters != (posture or "standing", bool(in_brace), facing, acquired_on, is_lateral)
        values: dict[str, Any] = {"posture": posture, "in_brace": in_brace, "is_lateral": is_lateral}
        if film.original:
            values |= {"facing": facing, "is_facing_by_person": bool(facing)}
        if film.original and is_lateral != film.is_lateral:
            values |= _queued()
        if acquired_on != film.study.acquired_on:
            _refile(film, film.patient, acquired_on)
        touch(film, "amended", **values, is_amended=film.is_amended or is_amended)


def move(film: Radiograph, patient: Patient, actor: Actor) -> None:
    with changing(film, actor, "was moved to another patient"):
        patient = patients.still_unmerged(patient)
        if patient == film.patient:
            raise Refusal("The film is this patient's already.", "mrn")
        _refuse_a_second_copy(film, patient)
        _refile(film, patient, film.study.acquired_on)
        TrackedCurve.objects.filter(same_as__radiograph=film).update(same_as=None)
        film.tracked_curves.update(tracking_id=None, same_as=None, is_new=False)
        touch(film, "amended", is_reference=False, is_amended=True)


def void(film: Radiograph, reason: str, actor: Actor) -> None:
    with changing(film, actor, "was voided", f": {reason.rstrip('.')}"):
        touch(film, "voided", voided_at=timezone.now(), void_reason=reason)


def restore(film: Radiograph, actor: Actor) -> None:
    with changing(film, actor, "was restored"):
        _refuse_a_second_copy(film, film.patient)
        touch(film, "amended", voided_at=None, void_reason="", is_amended=True)


def measure_again(film: Radiograph, actor: Actor, quarter_turns: int = 0, invert: bool = False) -> None:
    """The turns are anticlockwise, from the picture as the site shows it now."""
    with changing(film, actor, "was queued to be measured again"):
        if not film.original:
            raise Refusal("Imported values have no film to measure.")
        way_up = film.asked_way_up
        if film.current and (quarter_turns or invert):
            way_up = [(film.current.quarter_turns + quarter_turns) % 4, film.current.is_inverted != invert]
        touch(film, None, **_queued(asked_way_up=way_up))


def set_reference(film: Radiograph, is_reference: bool, actor: Actor) -> None:
    with changing(film, actor, "became the reference" if is_reference else "is no longer the chosen reference"):
        trend = trend_of(film.patient)
        values = {value.id: value for value in trend.evaluation.films}
        chosen = values.get(str(film.pk))
        if is_reference:
            period = chosen and period_of(chosen.day, trend.evaluation.operations)
            if chosen is None or period is None or chosen.flagged or not chosen.is_compared:
                raise Refusal(
                    "A reference must be a standing or sitting film that is measured, "
                    "not flagged, and not from the day of surgery."
                )
            for other in values.values():
                if other.is_reference and (other.series, period_of(other.day, trend.evaluation.operations)) == (
                    chosen.series,
                    period,
                ):
                    trend.films[other.id].amend(is_reference=False)
        touch(film, None, is_reference=is_reference)


def relink(curve: TrackedCurve, same_as: TrackedCurve | None, is_new: bool, actor: Actor) -> None:
    """Say which curve this is; with neither `same_as` nor `is_new`, leave it to the tracking again."""
    film = curve.radiograph
    with changing(film, actor, "had a curve re-linked"):
        if same_as and (same_as.radiograph.patient != film.patient or same_as.radiograph == film):
            raise Refusal("A curve can only be linked to one on another film of the same patient.")
        TrackedCurve.objects.filter(same_as=curve).update(same_as=None)
        curve.amend(same_as=same_as, is_new=is_new)
