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
from measurements.services.care import decisions, growth
from measurements.services.films import amending, review
from measurements.services.films.changing import refresh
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
    planned_on: str  # the next visit

    @classmethod
    def now(cls, patient: Patient) -> "Seen":
        """Ask before reading what the page shows: a change in between then makes the page stale, not wrong."""
        alerts = patient.alerts.live().order_by("pk").values_list("pk", "revision")
        films = Radiograph.objects.filter(study__patient=patient, voided_at=None).order_by("pk")
        facts = films.values_list("pk", "current", "study__acquired_on", "view", "posture", "in_brace")
        last = patient.decisions.last()
        return cls(
            evidence=hashlib.sha256(repr([*alerts, *facts]).encode()).hexdigest(),
            last_decision=str(last.pk) if last else "",
            planned_on=str(patient.follow_up_on or ""),
        )


@dataclass(frozen=True)
class Visit:
    kind: str
    next_visit_on: date | None
    note: str = ""
    film: Radiograph | None = None
    signs_film: bool = False
    facing: str = ""  # empty leaves the side as it is
    growth: Mapping[str, Any] = field(default_factory=dict)  # the values to change in today's entry

    @property
    def changes_film(self) -> bool:
        if self.film is None or self.film.current is None:
            return False
        is_to_be_signed = self.signs_film and not self.film.current.reviewed_at
        return is_to_be_signed or self.facing not in ("", self.film.facing)


def check_seen(patient: Patient, seen: Seen) -> None:
    present, last = Seen.now(patient), patient.decisions.last()
    if last and present.last_decision != seen.last_decision:
        raise Stale(
            f"{last.surgeon} recorded “{last.get_kind_display()}” on {day_text(last.decided_on)}, while this page "
            f"was open. {KEPT} Save again to add your decision after that one."
        )
    changes = []
    if present.evidence != seen.evidence:
        changes.append("New evidence has come since you opened this page.")
    if present.planned_on != seen.planned_on:
        plan = f"set to {day_text(patient.follow_up_on)}" if patient.follow_up_on else "cleared"
        changes.append(f"The next visit was {plan} while this page was open.")
    if changes:
        raise Stale(f"{' '.join(changes)} {KEPT} Check it, then save again.")


def _same_decision(patient: Patient, surgeon: User, visit: Visit) -> Decision | None:
    """The latest decision, if it says all this already and still holds."""
    last = patient.decisions.last()
    if last is None or last.decided_on != timezone.localdate() or patient.alerts.live().exists():
        return None
    next_visit_on = None if visit.kind == Decision.Kind.DISCHARGE else visit.next_visit_on
    is_same = (last.surgeon, last.kind, last.note) == (surgeon, visit.kind, visit.note)
    return last if is_same and last.next_visit_on == next_visit_on == patient.follow_up_on else None


def _finish_film(film: Radiograph, visit: Visit, surgeon: User) -> None:
    if visit.facing:
        amending.amend(film, surgeon, facing=visit.facing)
    if visit.signs_film and film.current:
        review.accept(film, film.current.version, surgeon)


@writing()
def record_visit(patient: Patient, surgeon: User, visit: Visit, seen: Seen) -> Decision:
    """All or nothing. It closes the alerts that the page showed; one that the side or signature raises stays."""
    require(surgeon, Permission.DECIDE)
    patient = still_unmerged(patient)
    if visit.film:
        refresh(visit.film)
    decision = _same_decision(patient, surgeon, visit)
    is_a_repeat = decision is not None and not visit.changes_film
    if not is_a_repeat:
        check_seen(patient, seen)
    if decision is None:
        shown = list(patient.alerts.live())
        decision = decisions.decide(patient, surgeon, visit.kind, visit.next_visit_on, visit.note, closing=shown)
    if visit.film and visit.changes_film:
        _finish_film(visit.film, visit, surgeon)
    if visit.growth:
        growth.change_day(patient, surgeon, timezone.localdate(), visit.growth)
    return decision
