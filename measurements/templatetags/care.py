"""The care column of the patient's page."""

from dataclasses import dataclass
from typing import Any

from django import template

from measurements.care import recall
from measurements.care.maturity import height_velocity_on
from measurements.care.plans import plan_needed
from measurements.courses import course_of
from measurements.models import Growth, Treatment
from measurements.progression.outcomes import Effect, Outcome, outcomes
from measurements.trends import Trend

register = template.Library()
GROWTH_SHOWN = 3


@dataclass(frozen=True)
class TreatmentLine:
    treatment: Treatment
    wear: list[Growth]  # a brace's entries with worn hours, newest first
    correction: Outcome | None  # of the major curve, on the first film in a brace


def _first_in_brace(trend: Trend) -> Outcome | None:
    """Of the curve that was largest before it."""
    found = [outcome for track in trend.tracks for outcome in outcomes(track, trend.evaluation)]
    first = [outcome for outcome in found if outcome.effect is Effect.FIRST_IN_BRACE]
    first_day = min((outcome.after.day for outcome in first), default=None)
    on_that_day = [outcome for outcome in first if outcome.after.day == first_day]
    return max(on_that_day, key=lambda outcome: outcome.before.angle_deg, default=None)


def _treatment_lines(trend: Trend, entries: list[Growth]) -> list[TreatmentLine]:
    worn, first = [entry for entry in entries if entry.brace_worn_hours is not None], _first_in_brace(trend)
    return [
        TreatmentLine(
            treatment,
            wear=[entry for entry in worn if treatment.is_brace_on(entry.measured_on)],
            correction=first if first and treatment.is_brace_on(first.after.day) else None,
        )
        for treatment in reversed(trend.treatments)
    ]


@register.inclusion_tag("patients/care.html", takes_context=True)
def care_of(context: template.RequestContext, trend: Trend) -> dict[str, Any]:
    patient, today, course = trend.patient, trend.today, course_of(trend)
    entries = list(patient.growth.reverse())
    return {
        "may": context["may"],
        "patient": patient,
        "has_no_next_visit": recall.has_no_next_visit(course, today),
        "usual": recall.usual_next_visit(course, course.last_seen_on),
        "plan_need": plan_needed(course, today),
        "maturity": course.maturity(today),
        "velocity": height_velocity_on(today, course.growth),
        "is_in_spurt": recall.is_in_growth_spurt(course, today),
        "recent_growth": entries[:GROWTH_SHOWN],
        "earlier_growth": entries[GROWTH_SHOWN:],
        "treatments": _treatment_lines(trend, entries),
        "decisions": patient.decisions.select_related("surgeon").reverse(),
    }
