"""Fetching earlier films in the background. The archive sends them to the receiver, and so through the one way in."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.db.models import F
from django.utils import timezone

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from measurements.exchange.dicom import pacs
from measurements.models import Fetch, Patient
from measurements.services.archive import priors
from measurements.services.archive.priors import Prior
from measurements.services.background import jobs
from measurements.services.intake.filing import Outcome
from measurements.services.intake.registry import still_unmerged
from measurements.services.writing import Conflict, writing

SEARCH_ANSWER_WITHIN_S = 30
MOVE_ANSWER_WITHIN_S = 120  # an archive may say nothing until it has sent a whole series
FETCH_WITHIN_S = 3600
UNDER_WAY = (Fetch.State.QUEUED, Fetch.State.RUNNING)


@writing()
def ask(patient: Patient, actor: Actor, study_uids: Sequence[str] = ()) -> Fetch:
    """With no UIDs, for every spine radiograph. Asking again for what is under way makes no second fetch."""
    if not settings.PACS:
        raise Conflict("No PACS is set. The operator names one in COBBTRACK_PACS.")
    patient, uids = still_unmerged(patient), sorted(set(study_uids))
    asked = next((each for each in patient.fetches.filter(state__in=UNDER_WAY) if each.study_uids == uids), None)
    if asked is None:
        asked = Fetch.objects.create(patient=patient, study_uids=uids)
        audit.changed(actor, "asked the PACS for earlier films", patient.pk)
    asked.amend(problem="")
    fetch.enqueue(asked.pk, peer="pacs fetch")
    return asked


def latest(patient: Patient) -> Fetch | None:
    return patient.fetches.order_by("created_at").last()


def count_film(study_uid: str, outcome: Outcome) -> None:
    """The receiver tells of each film that it has taken, asked for or not."""
    counts = {"films_received": F("films_received") + 1}
    if outcome.kind == "filed":
        counts["films_filed"] = F("films_filed") + 1
    elif outcome.kind in ("waiting", "held"):
        counts["films_waiting"] = F("films_waiting") + 1
    if study_uid:
        Fetch.objects.filter(state=Fetch.State.RUNNING, study_under_way=study_uid).update(**counts)


def _note(asked: Fetch, **values: Any) -> None:
    """By an update, which does nothing if the patient has been erased meanwhile."""
    Fetch.objects.filter(pk=asked.pk).update(**values, updated_at=timezone.now())


def _films_received(asked: Fetch) -> int:
    return Fetch.objects.filter(pk=asked.pk).values_list("films_received", flat=True).first() or 0


def _move(asked: Fetch, level: str, **keys: str) -> None:
    received = _films_received(asked)
    with pacs.connected(pacs.MOVE, patience_s=MOVE_ANSWER_WITHIN_S) as association:
        pacs.move(association, level, **keys)
    if _films_received(asked) == received:
        raise pacs.ArchiveRefusal(
            f"the PACS reported success, but no film arrived: check the address that it has for {settings.AE_TITLE}"
        )


def _fetch_study(asked: Fetch, prior: Prior) -> list[pacs.ArchiveError]:
    """Series by series, which leaves our own reports and any scans behind. One that fails holds up no other."""
    _note(asked, study_under_way=prior.study.uid)
    moves = [("SERIES", {"SeriesInstanceUID": series.uid}) for series in prior.lacking]
    problems = []
    for level, keys in moves or [("STUDY", {})]:
        try:
            _move(asked, level, StudyInstanceUID=prior.study.uid, **keys)
        except pacs.ArchiveError as problem:
            problems.append(problem)
    counter = "studies_failed" if problems else "studies_fetched"
    _note(asked, **{counter: F(counter) + 1})
    return problems


def _fetch_all(asked: Fetch) -> list[pacs.ArchiveError]:
    """The archive is asked again whose each study is: a UID that was posted is not taken on trust."""
    found = priors.find(asked.patient.surviving, SEARCH_ANSWER_WITHIN_S, FETCH_WITHIN_S).own
    if asked.study_uids:
        wanted = [prior for prior in found if prior.can_be_fetched and prior.study.uid in asked.study_uids]
    else:
        wanted = [prior for prior in found if prior.is_wanted]
    unknown = set(asked.study_uids) - {prior.study.uid for prior in found}
    _note(asked, studies_wanted=len(wanted) + len(unknown), studies_fetched=0, studies_failed=len(unknown))
    problems: list[pacs.ArchiveError] = []
    if unknown:
        problems.append(pacs.ArchiveRefusal("the PACS does not list every chosen study as this patient's"))
    for prior in wanted:
        if Fetch.objects.filter(pk=asked.pk).exists():  # an erasure ends it
            problems += _fetch_study(asked, prior)
    return problems


def _give_up(run: jobs.Run) -> None:
    Fetch.objects.filter(pk=run.subject).update(
        state=Fetch.State.FAILED, problem=run.problem, updated_at=timezone.now()
    )


@jobs.kind("fetch", jobs.Lane.PEERS, limit_s=FETCH_WITHIN_S, attempts=3, give_up=_give_up)
def fetch(run: jobs.Run) -> None:
    """Silence is tried again by itself. A refusal would only be repeated, so it waits for a person."""
    asked = Fetch.objects.filter(pk=run.subject, state__in=UNDER_WAY).first()
    if asked is None:
        return
    _note(asked, state=Fetch.State.RUNNING, problem="", studies_wanted=None)
    try:
        problems = _fetch_all(asked)
    except pacs.ArchiveError as error:
        problems = [error]
    problem = "; ".join(dict.fromkeys(map(str, problems)))
    if not all(isinstance(each, pacs.ArchiveRefusal) for each in problems):
        _note(asked, state=Fetch.State.QUEUED, problem=problem)
        raise jobs.Failure(problem)
    _note(asked, state=Fetch.State.FAILED if problems else Fetch.State.DONE, problem=problem, study_under_way="")
