"""Applying the rules to each of a curve's films in turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from measurements.progression import urgency
from measurements.progression.findings import Finding, Priority, Reason
from measurements.progression.periods import Periods
from measurements.progression.policy import Policy
from measurements.progression.reversal import reverses
from measurements.progression.rules import RULES, Step, compared_with, is_larger_than_before_surgery
from measurements.progression.series import Run, Value
from measurements.progression.tracking import Track


@dataclass(frozen=True)
class Replay:
    runs: Mapping[Track, Sequence[Run]]
    periods: Periods
    birth_date: date
    policy: Policy

    def findings(self, track: Track) -> list[Finding]:
        """Every finding of one curve in the current period, oldest first."""
        findings: list[Finding] = []
        for run in self.runs[track]:
            if run.period == self.periods.current:
                findings += self._of_run(track, run)
        findings += self._where_it_runs_on(track, findings)
        reported: list[Finding] = []
        for finding in sorted(findings, key=lambda finding: finding.now.day):
            if not any(self._repeats_a_boundary(finding, earlier) for earlier in reported):
                reported.append(finding)
        return reported

    def _of_run(self, track: Track, run: Run) -> list[Finding]:
        findings = []
        has_reversed = False
        for now in run.measured:
            reversal = None if has_reversed else reverses(now, track, run, self.runs, self.policy)
            if reversal:
                findings.append(self._weighed_against_doubt(reversal))
                has_reversed = not now.is_doubted
            else:
                findings += self._growth(now, run)
        return findings

    def _where_it_runs_on(self, track: Track, known: Sequence[Finding]) -> list[Finding]:
        """What an operated curve's present extent shows, and its fixed levels do not."""
        said = {(finding.now.film.id, finding.reason, finding.priority) for finding in known}
        findings = []
        for run in self.runs[track]:
            if run.period == self.periods.current and track.operated_on:
                extended = run.at_present_extent()
                for now in extended.values:
                    if now.point and now.point.runs_on:
                        findings += self._growth(now, extended)
        return [finding for finding in findings if (finding.now.film.id, finding.reason, finding.priority) not in said]

    def _growth(self, now: Value, run: Run) -> list[Finding]:
        findings = []
        if across_surgery := is_larger_than_before_surgery(now, run, self.policy):
            findings.append(across_surgery)
        if earlier := compared_with(now, run):
            step = Step(now, earlier, self.periods)
            for rule in RULES:
                if finding := rule(step, self.policy):
                    findings.append(self._weighed_before_any_operation(finding, step))
        return [self._weighed_against_doubt(finding) for finding in findings]

    def _weighed_before_any_operation(self, finding: Finding, step: Step) -> Finding:
        if finding.priority is Priority.WATCH or self.periods.is_after_surgery(step.now.day):
            return finding
        is_urgent = urgency.is_urgent_before_any_operation(finding, step, self.birth_date, self.policy)
        return finding if is_urgent else urgency.as_watch(finding)

    def _weighed_against_doubt(self, finding: Finding) -> Finding:
        return finding if urgency.outweighs_its_doubt(finding, self.policy) else urgency.as_watch(finding)

    def _repeats_a_boundary(self, finding: Finding, earlier: Finding) -> bool:
        """A boundary is reported once, unless crossing it again is the first to be sound or urgent."""
        return (
            finding.reason is Reason.BOUNDARY
            and earlier.reason is Reason.BOUNDARY
            and self.policy.band(finding.now.angle_deg) == self.policy.band(earlier.now.angle_deg)
            and not earlier.now.is_doubted
            and (earlier.priority is Priority.HIGH or finding.priority is Priority.WATCH)
        )
