"""What a patient needs from people, as rows of the worklist."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from measurements.models import Alert, Measurement, Radiograph, WorkItem
from measurements.progression.wording import current_tracks, day_text, latest_point
from measurements.spine.plausibility import suggests_bending
from measurements.trends import Trend

SPARK_POINTS = 8
# Worst first.
BADGES = {
    "High": WorkItem.Kind.ALERT,
    "Watch": WorkItem.Kind.ALERT,
    "Flagged": WorkItem.Kind.REVIEW,
    "Unreviewed": WorkItem.Kind.REVIEW,
    "Not measured": WorkItem.Kind.FAILED,
    "To confirm": WorkItem.Kind.CONFIRM,
    "Overdue": WorkItem.Kind.OVERDUE,
}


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


def _film_tasks(film: Radiograph, trend: Trend) -> Iterator[tuple[str, str]]:
    if film.is_voided or film.is_lateral or film.job:
        return
    if not film.curves:
        yield "Not measured", film.message
        return
    if film.status == Measurement.Status.NEEDS_REVIEW:
        yield "Flagged", film.message
    elif film.review_status == "unreviewed":
        yield "Unreviewed", "Waiting for sign-off."
    if question := link_question(film, trend) or open_question(film, trend):
        yield "To confirm", question


def _item(trend: Trend, badge: str, is_acknowledged: bool = False, **values: Any) -> WorkItem:
    return WorkItem(
        patient=trend.patient,
        kind=BADGES[badge],
        badge=badge,
        rank=2 * list(BADGES).index(badge) + is_acknowledged,
        **values,
    )


def work_items(trend: Trend, alerts: list[Alert]) -> Iterator[WorkItem]:
    for alert in alerts:
        badge = "Overdue" if alert.reasons == ["overdue"] else alert.get_priority_display()
        since = trend.evaluation.overdue_since if badge == "Overdue" else alert.findings[0]["acquired_on"]
        yield _item(
            trend, badge, alert.state == Alert.State.ACKNOWLEDGED, since=since, text=alert.sentence, alert=alert
        )
    tasks = defaultdict(list)
    for film in trend.films.values():
        for badge, text in _film_tasks(film, trend):
            tasks[badge].append((film, text))
    for badge, [(film, text), *others] in tasks.items():
        more = f" and {len(others)} more" if others else ""
        yield _item(
            trend,
            badge,
            since=film.study.acquired_on,
            text=f"Film of {day_text(film.study.acquired_on)}{more}. {text}",
            film=film,
        )


def summary(trend: Trend) -> dict[str, Any]:
    """The headline, and the major curve's like-for-like values as [day number, degrees, period]."""
    tracks = current_tracks(trend.evaluation)
    if not tracks:
        return {}
    point = latest_point(tracks[0], trend.evaluation)
    runs = (run for run in trend.evaluation.runs[tracks[0]] if run.series == point.film.series)
    spark = [
        [value.film.day.toordinal(), value.angle_deg, run.period] for run in runs for value in run.values if value.point
    ]
    return {"headline": trend.headlines[0], "last_film_on": day_text(point.film.day), "spark": spark[-SPARK_POINTS:]}
