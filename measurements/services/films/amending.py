"""Putting a filed film right. Trends and alerts follow each change."""

from datetime import date
from typing import Any

from django.utils import timezone

from cobbtrack.accounts.audit import Actor
from measurements.models import Patient, Radiograph, TrackedCurve
from measurements.services.films import measuring
from measurements.services.films.changing import changing
from measurements.services.films.versions import touch
from measurements.services.intake import filing, registry
from measurements.services.writing import Conflict, Refusal, check_day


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
        values: dict[str, Any] = {
            "posture": posture,
            "in_brace": in_brace,
            "view": "lateral" if is_lateral else "frontal",
        }
        if film.original:
            values |= {"facing": facing, "is_facing_by_person": bool(facing)}
        if film.original and is_lateral != film.is_lateral:
            measuring.queue(film)
        if acquired_on != film.study.acquired_on:
            _refile(film, film.patient, acquired_on)
        touch(film, "amended", **values, is_amended=film.is_amended or is_amended)


def move(film: Radiograph, patient: Patient, actor: Actor) -> None:
    with changing(film, actor, "was moved to another patient"):
        patient = registry.still_unmerged(patient)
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
        measuring.queue(film)
        touch(film, None, asked_way_up=way_up)
