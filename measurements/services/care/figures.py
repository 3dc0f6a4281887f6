"""The numbers of a curve or a parameter, as the columns of `models.Columns`."""

from typing import Any

from measurements.models import Alert
from measurements.progression.wording import current_tracks, latest_point, run_with
from measurements.trends import Trend

SPARK_POINTS = 8


def of_major_curve(trend: Trend) -> dict[str, Any]:
    tracks = current_tracks(trend.evaluation)
    if not tracks:
        return {}
    point = latest_point(tracks[0], trend.evaluation)
    runs = (run for run in trend.evaluation.runs[tracks[0]] if run.series == point.film.series)
    spark = [[v.film.day.toordinal(), v.angle_deg, run.period] for run in runs for v in run.values if v.point]
    figures = {
        "name": tracks[0].name(point),
        "value": point.curve.shown_deg,
        "value_on": point.film.day,
        "spark": spark[-SPARK_POINTS:],
    }
    run = run_with(point, tracks[0], trend.evaluation)
    before = [value for value in run.sound if value.film.day < point.film.day] if run else []
    if before:
        figures |= {
            "earlier": before[-1].angle_deg,
            "earlier_on": before[-1].film.day,
            "change": point.curve.shown_deg - before[-1].angle_deg,
        }
    return figures


def of_alert(alert: Alert, trend: Trend) -> dict[str, Any]:
    finding = alert.findings[0]
    return {"value": finding["angle"], "value_on": finding["acquired_on"], "earlier": finding["earlier_angle"]}
