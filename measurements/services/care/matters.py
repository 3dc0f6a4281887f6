"""What a patient needs from people."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from measurements.care import recall, risk
from measurements.care.course import Course
from measurements.models import Alert, Measurement, Radiograph, WorkItem
from measurements.progression.wording import day_text, interval_text
from measurements.services.care import figures
from measurements.spine.plausibility import suggests_bending
from measurements.trends import Trend

Kind = WorkItem.Kind


def open_question(film: Radiograph, trend: Trend) -> str:
    """What staff must confirm about a film, if anything."""
    if str(film.pk) in trend.evaluation.mirrored_film_ids:
        return "Every curve is on the other side than before, so it was matched as mirrored. Confirm the side."
    if not film.original:
        return ""
    if film.in_brace is None and film.header_hint == "in brace":
        return "The header suggests a brace. Confirm posture and brace."
    if not film.posture and film.header_hint not in ("", "standing", "in brace"):
        return f"The header suggests {film.header_hint}. Confirm the posture."
    if not film.posture and film.current and suggests_bending(film.current.spine):
        return "The spine leans as on a bending film. Confirm the posture."
    is_braced = any(treatment.is_brace_on(film.study.acquired_on) for treatment in trend.treatments)
    return (
        "The patient had a brace then. Confirm posture and brace."
        if is_braced and (film.in_brace is None or not film.posture)
        else ""
    )


def link_question(film: Radiograph, trend: Trend) -> str:
    """What a surgeon must say about a curve that may have grown unseen, if anything."""
    angles = [point.curve.shown_deg for point in trend.evaluation.unlinked if point.film.id == str(film.pk)]
    if not angles:
        return ""
    return (
        f"Its {max(angles)}° curve is larger than any at the visit before, and matches none of them. "
        "A surgeon should re-link it, or mark it as new."
    )


def _alert_item(alert: Alert, trend: Trend) -> WorkItem:
    item = WorkItem(
        text=alert.sentence, path=alert.get_absolute_url(), is_acknowledged=alert.state == Alert.State.ACKNOWLEDGED
    )
    if alert.reasons == ["overdue"]:
        item.kind = Kind.OVERDUE
        return item
    item.kind = Kind(alert.priority)
    for name, value in figures.of_alert(alert, trend).items():
        setattr(item, name, value)
    return item


def _film_tasks(film: Radiograph, trend: Trend) -> Iterator[tuple[Kind, str]]:
    if film.is_voided or film.view != "frontal" or film.job:
        return
    if not film.curves:
        yield Kind.FAILED, film.message
        return
    if film.status == Measurement.Status.NEEDS_REVIEW:
        yield Kind.FLAGGED, film.message
    elif film.review_status == "unreviewed":
        yield Kind.UNREVIEWED, "Waiting for sign-off."
    if question := link_question(film, trend) or open_question(film, trend):
        yield Kind.CONFIRM, question


def _film_items(trend: Trend) -> Iterator[WorkItem]:
    """One for each kind of task, on its oldest film."""
    tasks = defaultdict(list)
    for film in trend.films.values():
        for kind, text in _film_tasks(film, trend):
            tasks[kind].append((film, text))
    for kind, [(film, text), *others] in tasks.items():
        more = f" and {len(others)} more" if others else ""
        text = f"Film of {day_text(film.study.acquired_on)}{more}. {text}"
        yield WorkItem(kind=kind, text=text, path=film.get_absolute_url())


def _unseen_item(trend: Trend, course: Course) -> WorkItem:
    usual = recall.usual_next_visit(course, course.last_seen_on)
    text = (
        f"Not seen for {interval_text(course.last_seen_on, trend.today)}, and no visit is planned. "
        f"The usual next visit was {usual.reason}."
    )
    return WorkItem(kind=Kind.UNSEEN, text=text, path=trend.patient.get_absolute_url())


def rank(item: WorkItem) -> int:
    """0 is the worst. An acknowledged alert follows the open ones of its priority."""
    first_of_its_kind = 2 * Kind.values.index(item.kind)
    return first_of_its_kind + 1 if item.is_acknowledged else first_of_its_kind


def urgency_deg(item: WorkItem, trend: Trend, course: Course) -> float:
    """A curve's alert counts by that curve, and any other matter by the patient's major one."""
    if item.value is not None and item.unit == "deg":
        return risk.urgency_deg(course, trend.today, item.value, item.per_year or 0)
    return risk.urgency_deg(course, trend.today, course.major_deg or 0)


def matters_of(trend: Trend, alerts: Sequence[Alert], course: Course) -> list[WorkItem]:
    """Unsaved, the most urgent first."""
    items = [*(_alert_item(alert, trend) for alert in alerts), *_film_items(trend)]
    if recall.is_unseen(course, trend.today):
        items.append(_unseen_item(trend, course))
    items.sort(key=lambda item: urgency_deg(item, trend, course), reverse=True)
    items.sort(key=rank)
    for place, item in enumerate(items):
        item.patient, item.place = trend.patient, place
    return items
