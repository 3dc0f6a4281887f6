"""A visit saved whole, from a page that may have been open for a while."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from django.utils import timezone

from cobbtrack.accounts.models import User
from cobbtrack.accounts.permissions import Permission, require
from measurements.models import Decision, Patient, Radiograph
from measurements.progression.wording import day_text
from measurements.services.care import decisions
from measurements.services.care.growth import record_growth
from measurements.services.films import amending, review
from measurements.services.intake.registry import still_unmerged
from measurements.services.writing import Conflict, writing

KEPT = "Nothing was saved, and what you typed is kept."


class Stale(Conflict):
    """The page no longer showed all that there is to decide on."""


@dataclass(frozen=True)
class Seen:
    """What a page showed, so that nobody decides on evidence that they have not seen."""

    evidence: str
    last_decision: str

    @classmethod
    def now(cls, patient: Patient) -> "Seen":
        """Ask before reading what the page shows: a change in between then makes the page stale, not wrong."""
        alerts = patient.alerts.live().order_by("pk").values_list("pk", "revision")
        films = Radiograph.objects.filter(study__patient=patient, voided_at=None).order_by("pk")
        facts = films.values_list("pk", "current", "study__acquired_on", "view", "posture", "in_brace")
        last = patient.decisions.last()
        return cls(hashlib.sha256(repr([*alerts, *facts]).encode()).hexdigest(), str(last.pk) if last else "")


@dataclass(frozen=True)
class Visit:
    kind: str
    next_visit_on: date | None
    note: str = ""
    film: Radiograph | None = None
    signs_film: bool = False
    facing: str = ""  # empty leaves the side as it is
    growth: Mapping[str, Any] = field(default_factory=dict)


def check_seen(patient: Patient, seen: Seen) -> None:
    present, last = Seen.now(patient), patient.decisions.last()
    if last and present.last_decision != seen.last_decision:
        raise Stale(
            f"{last.surgeon} recorded “{last.get_kind_display()}” on {day_text(last.decided_on)}, while this page "
            f"was open. {KEPT} Save again to add your decision after that one."
        )
    if present.evidence != seen.evidence:
        raise Stale(f"New evidence has come since you opened this page. {KEPT} Read it, then save again.")


def _saved_already(patient: Patient, surgeon: User, visit: Visit, seen: Seen) -> Decision | None:
    """The decision that this very page has recorded, as after a double click or a lost answer."""
    last = patient.decisions.last()
    if last is None or str(last.pk) == seen.last_decision or last.surgeon != surgeon:
        return None
    is_same_date = last.kind == Decision.Kind.DISCHARGE or last.next_visit_on == visit.next_visit_on
    return last if (last.kind, last.note) == (visit.kind, visit.note) and is_same_date else None


def _finish_film(visit: Visit, surgeon: User) -> None:
    film = visit.film
    if film is None or film.current is None:
        return
    if visit.facing and visit.facing != film.facing:
        amending.amend(film, surgeon, facing=visit.facing)
    if visit.signs_film and not film.current.reviewed_at:
        review.accept(film, film.current.version, surgeon)


@writing()
def record_visit(patient: Patient, surgeon: User, visit: Visit, seen: Seen) -> Decision:
    """All or nothing. It closes the alerts that the page showed; one that the side or signature raises stays."""
    require(surgeon, Permission.DECIDE)
    patient = still_unmerged(patient)
    decision = _saved_already(patient, surgeon, visit, seen)
    if decision is None:
        check_seen(patient, seen)
        shown = list(patient.alerts.live())
        decision = decisions.decide(patient, surgeon, visit.kind, visit.next_visit_on, visit.note, closing=shown)
        _finish_film(visit, surgeon)
    if any(value not in (None, "") for value in visit.growth.values()):
        record_growth(patient, surgeon, timezone.localdate(), **visit.growth)
    return decision
