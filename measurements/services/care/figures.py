"""The numbers of a curve or a parameter, as the values of `models.Columns`."""

import re
from datetime import date
from typing import Any

from measurements.models import Alert
from measurements.progression.evaluation import Evaluation
from measurements.progression.findings import REASON_NAMES, Reason
from measurements.progression.history import years_between
from measurements.progression.sentences import SHORTEST_FOR_A_RATE
from measurements.progression.tracking import TrackPoint
from measurements.progression.wording import series_text
from measurements.spine.geometry import whole_degrees

SPARK_POINTS = 8
LEVELS_AT_THE_END = re.compile(r" \w+–\w+$")


def _comparison(value: int, value_on: date, earlier: int, earlier_on: date) -> dict[str, Any]:
    change = value - earlier
    has_a_rate = value_on - earlier_on >= SHORTEST_FOR_A_RATE
    per_year = change / years_between(earlier_on, value_on) if has_a_rate else None
    return {"earlier": earlier, "earlier_on": earlier_on, "change": change, "per_year": per_year}


def _caveat(point: TrackPoint, evaluation: Evaluation) -> str:
    words = [series_text(point.film)]
    if evaluation.periods.of(point.film.day) != evaluation.periods.current:
        words.append("before surgery" if evaluation.periods.of(point.film.day) is not None else "day of surgery")
    if point.curve.is_doubted:
        words.append("in doubt")
    elif not point.film.reviewed:
        words.append("unreviewed")
    return ", ".join(filter(None, words))


def of_major_curve(evaluation: Evaluation) -> dict[str, Any]:
    """On the latest film, against the like one before."""
    if not evaluation.current_tracks:
        return {}
    track = evaluation.current_tracks[0]
    point = evaluation.latest_point(track)
    alike = [run for run in evaluation.runs[track] if run.series == point.film.series]
    spark = [[value.day.toordinal(), value.angle_deg, run.period] for run in alike for value in run.values]
    columns = {
        "name": track.name(point),
        "value": point.curve.shown_deg,
        "value_on": point.film.day,
        "caveat": _caveat(point, evaluation),
        "spark": spark[-SPARK_POINTS:],
    }
    if before := evaluation.value_before(track, point):
        columns |= _comparison(point.curve.shown_deg, point.film.day, before.angle_deg, before.day)
    return columns


def of_alert(alert: Alert, evaluation: Evaluation) -> dict[str, Any]:
    figures = alert.figures
    if figures is None:
        return {}
    value, value_on = whole_degrees(figures.now), date.fromisoformat(figures.now_on)
    film = next((film for film in evaluation.films if film.id == str(alert.film_id)), None)
    caveats = [series_text(film) if film else "", "in doubt" if figures.is_in_doubt else ""]
    reasons = [REASON_NAMES[Reason(reason)] for reason in alert.reasons]
    if alert.subject == Alert.Subject.CURVE:
        short_name = LEVELS_AT_THE_END.sub("", figures.name)
    else:  # its name starts with its one reason
        short_name, reasons = reasons[0], []
    if figures.peak is not None:
        reasons.append(f"after a peak of {whole_degrees(figures.peak)}{'°' if figures.unit == 'deg' else ' mm'}")
    columns = {
        "name": figures.name,
        "short_name": short_name,
        "unit": figures.unit,
        "value": value,
        "value_on": value_on,
        "caveat": ", ".join(filter(None, caveats)),
        "reason": ", ".join(reasons).capitalize(),
        "spark": figures.spark[-SPARK_POINTS:],
    }
    if figures.earlier is not None and figures.earlier_on:
        earlier_on = date.fromisoformat(figures.earlier_on)
        columns |= _comparison(value, value_on, whole_degrees(figures.earlier), earlier_on)
    return columns
