"""Who has a curve at which treatment is usually discussed, and no word on it."""

from datetime import date
from enum import StrEnum

from measurements.care.course import Course

BRACING_FROM_DEG = 25
SURGERY_FROM_DEG = 45


class PlanNeed(StrEnum):
    NO_OPERATION = "no_operation"
    NO_BRACE = "no_brace"


def plan_needed(course: Course, today: date) -> PlanNeed | None:
    if course.is_discharged or course.major_deg is None or course.film_on is None:
        return None
    if course.decided_on and course.decided_on >= course.film_on:
        return None
    if course.operated_on and course.operated_on >= course.film_on:
        return None  # the operation was the plan for that film
    if course.major_deg >= SURGERY_FROM_DEG and course.is_under_18(today) and not course.operated_on:
        return PlanNeed.NO_OPERATION
    if course.major_deg >= BRACING_FROM_DEG and course.is_growing(today) and not course.is_braced(today):
        return PlanNeed.NO_BRACE
    return None
