"""Dates, values and trends in a surgeon's words. They report change and never diagnose."""

from datetime import date

from measurements.progression.evaluation import Evaluation
from measurements.progression.history import DAYS_PER_YEAR, FilmValue
from measurements.progression.tracking import Track, TrackPoint


def day_text(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def interval_text(earlier: date, later: date) -> str:
    days = (later - earlier).days
    if days < 21:
        return counted(days, "day")
    if days < 60:
        return counted(round(days / 7), "week")
    if days < 715:
        return counted(round(12 * days / DAYS_PER_YEAR), "month")
    return counted(round(days / DAYS_PER_YEAR), "year")


def series_text(film: FilmValue) -> str:
    """Nothing for the usual film: standing and out of brace."""
    words = [] if film.posture == "standing" else [film.posture]
    if film.in_brace:
        words.append("in brace")
    return " ".join(words)


def _change_text(track: Track, point: TrackPoint, evaluation: Evaluation) -> str:
    film = point.film
    if previous := evaluation.value_before(track, point):
        change_deg = point.curve.shown_deg - previous.angle_deg
        direction = "up" if change_deg > 0 else "down"
        moved = f"{direction} {abs(change_deg)}°" if change_deg else "unchanged"
        return f"{moved} in {interval_text(previous.day, film.day)}"
    period = evaluation.periods.of(film.day)
    is_first = all(other.day >= film.day for other in evaluation.films if evaluation.periods.of(other.day) == period)
    return "first film after surgery" if period and is_first else ""


def headline(track: Track, evaluation: Evaluation) -> str:
    """For example "Right thoracic T5–T12, 38°, up 7° in 6 months, unreviewed"."""
    point = evaluation.latest_point(track)
    film, period = point.film, evaluation.periods.of(point.film.day)
    angle = f"{point.curve.shown_deg}° {series_text(film)}".strip()
    if period is None:
        parts = [f"{angle} on the day of surgery"]
    elif period < evaluation.periods.current:
        parts = [f"{angle} before surgery"]
    else:
        parts = [angle, _change_text(track, point, evaluation)]
    if point.runs_on:
        parts.append(f"runs on to {point.present_extent.shown_deg}° over {point.present_extent.levels}")
    if point.curve.is_doubted:
        parts.append("flagged for review")
    elif not film.reviewed:
        parts.append("unreviewed")
    return ", ".join([track.name(point), *filter(None, parts)])
