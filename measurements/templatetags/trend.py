"""A patient's trend as a chart, for any page."""

from typing import Any

from django import template

from measurements.care.maturity import height_velocities
from measurements.reports.chart import figure_of
from measurements.reports.plot import cobb_plot
from measurements.trends import Trend

register = template.Library()


@register.inclusion_tag("patients/chart.html")
def trend_chart(trend: Trend) -> dict[str, Any]:
    """The page includes "patients/chart_head.html", and its view has `shows_a_chart`."""
    if not trend.evaluation.films:
        return {}
    plot = cobb_plot(trend, height_velocities([entry.record for entry in trend.patient.growth.all()]))
    shapes = {mark.shape.name for trace in plot.traces for mark in trace.marks}
    return {"plot": plot, "figure": figure_of(plot), "shapes": shapes, "policy": trend.policy}
