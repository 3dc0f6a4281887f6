"""The trend as a Plotly figure. It is built as plain data, which is far quicker than Plotly's classes."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import pairwise
from operator import itemgetter
from typing import Any

from measurements.models import Alert, Treatment
from measurements.progression.history import STANDING
from measurements.progression.policy import BAND_NAMES, Policy
from measurements.progression.series import Run
from measurements.progression.tracking import Track
from measurements.progression.wording import day_text, series_text
from measurements.trends import Trend, TrendRow

Part = dict[str, Any]
LINE_COLOURS = ("#16324f", "#1d78b5", "#7a5ea8", "#4d7f78", "#6b7280")
BAND_COLOURS = ("#ffffff", "#f4f8f3", "#fdf7e3", "#fdecdc", "#fbe0de")
ALERT_COLOURS = {"high": "#b3261e", "watch": "#9a6200"}
ALERT_LABELS = {"high": "▲ High", "watch": "● Watch"}
LABEL_HEIGHT = 0.065  # of the chart's
INK, GREY = "#1b2733", "#56636f"


def top_deg(trend: Trend) -> int:
    angles = [point.curve.shown_deg for track in trend.evaluation.tracks for point in track.points]
    return max(trend.policy.very_severe_deg + 5, max(angles, default=0) + 12)


def time_span(trend: Trend) -> tuple[date, date]:
    days = [film.day for film in trend.evaluation.films] + [treatment.started_on for treatment in trend.treatments]
    margin = max(timedelta(days=20), (max(days) - min(days)) * 0.05)
    return min(days) - margin, max(days) + margin


def bands(policy: Policy, top: int) -> Iterator[tuple[str, str, int, int]]:
    for name, colour, (low, high) in zip(
        BAND_NAMES, BAND_COLOURS, pairwise((0, *policy.boundaries_deg, top)), strict=True
    ):
        yield name, colour, low, high


def line_of(run: Run, trend: Trend) -> list[tuple[date, int | None]]:
    """The run's sound values, with a gap on each day that has a comparable film without this curve."""
    angles = {value.film.day: value.angle_deg for value in run.sound if value.point}
    measured = {value.film.day for value in run.values if value.point}
    alike = (
        f for f in trend.evaluation.films if (f.series, trend.evaluation.periods.of(f.day)) == (run.series, run.period)
    )
    return [
        (day, angles.get(day))
        for day in sorted({film.day for film in alike if not film.flagged})
        if day in angles or day not in measured
    ]


def _symbol(row: TrendRow) -> str:
    film = row.point.film
    if film.flagged:
        return "x"
    shape = "diamond" if not row.is_compared else "circle" if film.series == STANDING else "square"
    return shape if film.reviewed else f"{shape}-open"


def _hover(row: TrendRow) -> str:
    film = row.point.film
    notes = [series_text(film), "reference" * row.is_reference, "not compared" * (not row.is_compared)]
    notes.append("flagged for review" if film.flagged else row.film.review_status)
    return f"{row.name}: {row.point.curve.shown_deg}°<br>{day_text(film.day)}<br>{', '.join(filter(None, notes))}"


def _label_position(row: TrendRow, trend: Trend, top: int) -> str:
    """Above its point or below it, where no other curve's point is in the way."""
    day, angle, room = row.point.film.day, row.point.curve.shown_deg, 1.8 * LABEL_HEIGHT * top
    others = (point for track in trend.evaluation.tracks for point in track.points if point.film.day == day)
    near = [point.curve.shown_deg for point in others if abs(point.curve.shown_deg - angle) < room]
    return "top center" if angle == max(near) else "bottom center" if angle == min(near) else "middle right"


def _track_traces(track: Track, trend: Trend, number: int, end: date, top: int) -> Iterator[Part]:
    colour, rows = LINE_COLOURS[number % len(LINE_COLOURS)], trend.rows(track)
    shared = {"type": "scatter", "legendgroup": str(number), "showlegend": False, "hoverinfo": "skip"}
    yield {
        **shared,
        "name": track.name(),
        "showlegend": True,
        "mode": "lines",
        "x": [None],
        "y": [None],
        "line": {"color": colour, "width": 3},
    }
    for run in trend.evaluation.runs[track]:
        if run.sound and run.series == min(
            (its.series for its in trend.evaluation.runs[track]), key=lambda series: series != STANDING
        ):
            start, angle, error = run.sound[0].film.day, run.sound[0].angle_deg, trend.policy.progression_deg - 1
            stop = [*(start.day for start in trend.evaluation.periods.starts), end][run.period]
            yield {
                **shared, "mode": "lines", "fill": "toself", "fillcolor": colour, "opacity": 0.09, "line": {"width": 0},
                "x": [start, stop, stop, start], "y": [angle - error, angle - error, angle + error, angle + error],
            }  # fmt: skip
        line = line_of(run, trend)
        style = {"color": colour, "width": 2.5, "dash": "solid" if run.series == STANDING else "dot"}
        yield {
            **shared,
            "mode": "lines",
            "x": [day for day, _ in line],
            "y": [angle for _, angle in line],
            "line": style,
        }
    is_labelled = len(rows) <= 12
    yield {
        **shared,
        "mode": "markers+text" if is_labelled else "markers",
        "x": [row.point.film.day for row in rows],
        "y": [row.point.curve.shown_deg for row in rows],
        "text": [f"{row.point.curve.shown_deg}°" for row in rows],
        "textposition": [_label_position(row, trend, top) for row in rows] if is_labelled else None,
        "textfont": {"color": colour, "size": 12},
        "hovertext": [_hover(row) for row in rows],
        "hoverinfo": "text",
        "customdata": [row.film.get_absolute_url() for row in rows],
        "marker": {
            "symbol": [_symbol(row) for row in rows],
            "size": 10,
            "color": colour,
            "line": {"color": colour, "width": 2},
        },
    }


def _alert_marks(trend: Trend) -> Iterator[Part]:
    """Each alert at the first film that gave it its priority."""
    points = {point.curve.id: point for track in trend.evaluation.tracks for point in track.points}
    for alert in trend.alerts:
        first = next((points.get(f["curve"]) for f in alert.findings if f["priority"] == alert.priority), None)
        if first and alert.state != Alert.State.WITHDRAWN:
            colour = GREY if alert.ended_at else ALERT_COLOURS[alert.priority]
            yield {
                "x": first.film.day,
                "y": first.curve.shown_deg,
                "text": ALERT_LABELS[alert.priority] + ", closed" * bool(alert.ended_at),
                "ax": -46,
                "standoff": 8,
                "arrowhead": 0,
                "arrowwidth": 1,
                "arrowcolor": colour,
                "font": {"color": colour, "size": 12},
            }


def _stacked(marks: Iterable[Part], height_deg: float) -> Iterator[Part]:
    """Lift each mark's label clear of its point, and of the lower labels of its day."""
    highest: dict[date, float] = {}
    for mark in sorted(marks, key=itemgetter("y")):
        highest[mark["x"]] = max(mark["y"] + 1.5 * height_deg, highest.get(mark["x"], 0) + height_deg)
        yield {**mark, "ayref": "y", "ay": highest[mark["x"]]}


def trend_figure(trend: Trend) -> Part:
    (start, end), top = time_span(trend), top_deg(trend)
    shapes: list[Part] = []
    notes = list(_stacked(_alert_marks(trend), LABEL_HEIGHT * top))
    label = {"showarrow": False, "xanchor": "left", "font": {"color": GREY, "size": 12}}
    for name, colour, low, high in bands(trend.policy, top):
        shapes.append(
            {
                "type": "rect",
                "xref": "paper",
                "x0": 0,
                "x1": 1,
                "y0": low,
                "y1": high,
                "fillcolor": colour,
                "line": {"width": 0},
                "layer": "below",
            }
        )
        notes.append({**label, "xref": "paper", "x": 1, "xshift": 4, "y": (low + high) / 2, "text": name})
    for treatment in trend.treatments:
        span = {"yref": "paper", "x0": treatment.started_on, "y0": 0}
        if treatment.kind == Treatment.Kind.OPERATION:
            shapes.append(
                {
                    **span,
                    "type": "line",
                    "x1": treatment.started_on,
                    "y1": 1,
                    "line": {"color": INK, "width": 1.5, "dash": "dash"},
                }
            )
            notes.append(
                {
                    **label,
                    "yref": "paper",
                    "x": treatment.started_on,
                    "y": 1,
                    "yanchor": "top",
                    "xshift": 3,
                    "text": str(treatment),
                }
            )
        else:
            shapes.append(
                {
                    **span,
                    "type": "rect",
                    "x1": treatment.ended_on or end,
                    "y1": 0.05,
                    "fillcolor": "#dde3ea",
                    "line": {"width": 0},
                    "layer": "below",
                }
            )
            notes.append(
                {
                    **label,
                    "yref": "paper",
                    "x": treatment.started_on,
                    "y": 0,
                    "yanchor": "bottom",
                    "xshift": 3,
                    "text": "Brace",
                }
            )
    return {
        "data": [
            trace
            for number, track in enumerate(trend.tracks)
            for trace in _track_traces(track, trend, number, end, top)
        ],
        "layout": {
            "shapes": shapes,
            "annotations": notes,
            "xaxis": {
                "type": "date",
                "range": [start, end],
                "showgrid": False,
                "ticks": "outside",
                "linecolor": GREY,
                "fixedrange": True,
            },
            "yaxis": {
                "range": [0, top],
                "ticksuffix": "°",
                "tickvals": [0, *trend.policy.boundaries_deg, *range(trend.policy.very_severe_deg + 20, top, 20)],
                "gridcolor": "#e2e6ea",
                "zeroline": False,
                "fixedrange": True,
            },
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
            "margin": {"l": 40, "r": 116, "t": 10, "b": 44},
            "font": {"family": "system-ui, sans-serif", "color": INK, "size": 13},
            "hovermode": "closest",
        },
    }
