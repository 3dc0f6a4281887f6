"""What a finding needs to stay `high`. One that falls short is a `watch`, never dropped."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from statistics import linear_regression, mean

from dateutil.relativedelta import relativedelta

from measurements.progression.findings import Finding, Priority, Reason, deg_per_year
from measurements.progression.policy import Policy
from measurements.progression.rules import Step
from measurements.progression.series import Value

ADULT_YEARS = 18


def outweighs_its_doubt(finding: Finding, policy: Policy) -> bool:
    if finding.now.film.may_be_no_spine or finding.earlier.film.may_be_no_spine:
        return False
    if not finding.is_in_doubt:
        return True
    return finding.reason is not Reason.REVERSAL and finding.rise_deg >= policy.doubted_progression_deg


def is_large_enough(finding: Finding, policy: Policy) -> bool:
    is_definite = finding.rise_deg >= policy.definite_progression_deg
    return finding.now.angle_deg >= (policy.definite_high_from_deg if is_definite else policy.high_from_deg)


def _fitted_rise_deg(values: Sequence[Value]) -> float:
    days = [(value.day - values[0].day).days for value in values]
    deg_per_day = linear_regression(days, [value.angle_deg for value in values]).slope
    return round(deg_per_day * days[-1], 6)


def is_more_than_one_low_reading(finding: Finding, step: Step, policy: Policy) -> bool:
    return (
        finding.rise_deg >= policy.definite_progression_deg
        or _fitted_rise_deg([*step.earlier, step.now]) >= policy.fitted_rise_deg
        or step.now.angle_deg - mean(value.angle_deg for value in step.earlier) >= policy.over_mean_deg
    )


def is_more_than_adult_drift(step: Step, birth_date: date, policy: Policy) -> bool:
    if relativedelta(step.reference.day, birth_date).years < ADULT_YEARS:
        return True
    return any(
        step.rise_deg(value) >= policy.progression_deg and deg_per_year(value, step.now) >= policy.adult_deg_per_year
        for value in step.earlier
    )


def is_urgent_before_any_operation(finding: Finding, step: Step, birth_date: date, policy: Policy) -> bool:
    return (
        is_large_enough(finding, policy)
        and is_more_than_one_low_reading(finding, step, policy)
        and is_more_than_adult_drift(step, birth_date, policy)
    )


def as_watch(finding: Finding) -> Finding:
    return replace(finding, priority=Priority.WATCH)
