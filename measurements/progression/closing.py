"""What is still news once a surgeon has closed an alert: a further rise, a higher band, or the first `high`."""

from collections.abc import Sequence
from dataclasses import dataclass

from measurements.progression.findings import Finding, ParameterFinding, Priority, Reason
from measurements.progression.history import ClosedFinding
from measurements.progression.policy import Policy
from measurements.progression.tracking import Track


@dataclass(frozen=True)
class Decided:
    """A closed finding that still stands, with what the rules make of its film today."""

    closed: ClosedFinding
    finding: Finding

    @property
    def angle_deg(self) -> int:
        """A value that has since been corrected downwards sets the lower bar."""
        return min(int(self.closed.amount), self.finding.now.angle_deg)

    def bears_on(self, other: Finding) -> bool:
        own = self.finding.now
        if own.film.series != other.now.film.series:
            return False
        if other.reason is Reason.REVERSAL and self.finding.reason is not Reason.REVERSAL:
            return False
        # A value that nobody believes must not hide real growth on other films.
        if self.closed.is_disowned:
            return own.day == other.now.day
        if own.is_doubted:
            return own.day == other.now.day or other.now.is_doubted
        return True

    def took_as_urgent(self, other: Finding) -> bool:
        is_unchanged = self.finding.now.angle_deg <= self.closed.amount
        was_seen = other.now.day <= self.finding.now.day and other.earlier.film.id not in self.closed.unseen_film_ids
        if self.closed.is_settled and is_unchanged and was_seen:
            return True
        return self.closed.priority == Priority.HIGH and self.finding.priority is Priority.HIGH


def _decided(track: Track, findings: Sequence[Finding], closed: Sequence[ClosedFinding]) -> list[Decided]:
    films = {point.curve.id: point.film for point in track.points}
    decided = []
    for one in closed:
        film = films.get(one.value_id)
        for finding in findings:
            is_of_that_visit = film and film.is_alike_on_the_day(finding.now.film)
            if is_of_that_visit and (finding.reason is Reason.REVERSAL) == (one.reason == Reason.REVERSAL):
                decided.append(Decided(one, finding))
    return decided


def _is_news(finding: Finding, decided: Sequence[Decided], policy: Policy) -> bool:
    bearing = [one for one in decided if one.bears_on(finding)]
    if not bearing:
        return True
    highest_deg = max(one.angle_deg for one in bearing)
    is_first_high = finding.priority is Priority.HIGH and not any(one.took_as_urgent(finding) for one in bearing)
    return (
        is_first_high
        or finding.now.angle_deg - highest_deg >= policy.progression_deg
        or policy.band(finding.now.angle_deg) > policy.band(highest_deg)
    )


def still_open(
    track: Track, findings: Sequence[Finding], closed: Sequence[ClosedFinding], policy: Policy
) -> list[Finding]:
    """All the findings of each film that has news."""
    decided = _decided(track, findings, closed)
    film_ids = {finding.now.film.id for finding in findings if _is_news(finding, decided, policy)}
    return [finding for finding in findings if finding.now.film.id in film_ids]


def _covers(closed: ClosedFinding, decided: ParameterFinding, finding: ParameterFinding) -> bool:
    is_same_film = decided.now.film.id == finding.now.film.id
    if not is_same_film and (closed.is_disowned or decided.now.film.flagged):
        return False
    was_urgent = closed.priority == Priority.HIGH or (is_same_film and closed.is_settled)
    if finding.priority is Priority.HIGH and not was_urgent:
        return False
    # A ruler or a placed point can change what is measured, so each film is set against its own size today.
    now_there = decided.now.film.parameters.get(finding.now.parameter.code)
    return now_there is not None and finding.now.amount - abs(now_there.value) < finding.further


def parameter_findings_still_open(
    findings: Sequence[ParameterFinding], closed: Sequence[ClosedFinding]
) -> list[ParameterFinding]:
    """The findings are of one reason."""
    by_film = {finding.now.film.id: finding for finding in findings}
    decided = [
        (one, by_film[one.value_id])
        for one in closed
        if one.value_id in by_film and one.reason == by_film[one.value_id].reason
    ]
    return [finding for finding in findings if not any(_covers(one, its, finding) for one, its in decided)]
