"""How clinical values look in templates."""

from collections.abc import Sequence
from itertools import groupby

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from measurements.models import Radiograph
from measurements.reports.summary import taken_text
from measurements.spine.geometry import whole_degrees

register = template.Library()
SPARK_WIDTH, SPARK_HEIGHT, SPARK_MARGIN = 96, 32, 4
SPARK_LEAST_SPAN_DEG = 20  # so that noise does not look like a trend
STATES = {
    "queued": "Queued",
    "running": "Measuring",
    "needs_review": "Flagged",
    "refused": "Not measured",
    "unreadable": "Unreadable",
}
TONES = {
    "High": "high",
    "Watch": "watch",
    "Overdue": "watch",
    "Flagged": "doubt",
    "Not measured": "doubt",
    "Unreadable": "doubt",
    "Queued": "busy",
    "Measuring": "busy",
}


@register.filter
def degrees(angle_deg: float | None) -> str:
    return "–" if angle_deg is None else f"{whole_degrees(angle_deg)}°"


@register.filter
def change(change_deg: int | None) -> str:
    return "" if change_deg is None else f"{change_deg:+}°".replace("-", "−").replace("+0°", "0°")


@register.filter
def badge(label: str) -> SafeString:
    return format_html('<span class="badge {}">{}</span>', TONES.get(label, ""), label)


@register.filter
def state(film: Radiograph) -> str:
    if film.is_voided or (film.is_lateral and not film.job):
        return "Voided" if film.is_voided else "Lateral"
    return STATES.get(film.status) or film.review_status.replace("unreviewed", "measured, unreviewed").capitalize()


register.filter("taken", taken_text)


@register.filter
def sparkline(values: Sequence[Sequence[int]] | None) -> str:
    """From [day number, degrees, period]. The line breaks at each operation."""
    if not values:
        return ""
    days, angles, _ = zip(*values, strict=True)
    span, middle = max(SPARK_LEAST_SPAN_DEG, max(angles) - min(angles)), (max(angles) + min(angles)) / 2

    def place(day: int, angle: int) -> tuple[int, int]:
        across = (day - days[0]) / (days[-1] - days[0]) if days[-1] > days[0] else 1
        return round(SPARK_MARGIN + across * (SPARK_WIDTH - 2 * SPARK_MARGIN)), round(
            SPARK_HEIGHT / 2 - (angle - middle) / span * (SPARK_HEIGHT - 2 * SPARK_MARGIN)
        )

    periods = ([place(day, angle) for day, angle, _ in run] for _, run in groupby(values, lambda value: value[2]))
    lines = format_html_join(
        "", '<polyline points="{}"/>', ([" ".join(f"{x},{y}" for x, y in [run[0], *run])] for run in periods)
    )
    label = ", ".join(f"{angle}°" for angle in angles)
    svg = (
        '<svg class="spark" viewBox="0 0 {} {}" role="img" aria-label="Trend: '
        '{}">{}<circle cx="{}" cy="{}" r="3"/></svg>'
    )
    return format_html(svg, SPARK_WIDTH, SPARK_HEIGHT, label, lines, *place(days[-1], angles[-1]))
