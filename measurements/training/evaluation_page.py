"""An evaluation as one HTML file that needs no network."""

from collections.abc import Iterator
from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from measurements.spine.parameters import PARAMETERS

INK = "#16324f"
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1b2733; max-width: 1100px; margin: 2rem auto; padding: 0 1rem }
td, th { text-align: left; padding: .3rem 2rem .3rem 0; border-bottom: 1px solid #dde3ea; font-weight: normal }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
main { display: grid; grid-template-columns: 1fr 1fr; margin-top: 2rem }
"""


def _figures(report: dict[str, Any]) -> Iterator[go.Figure]:
    cases, limits = report["cases"], report["bland_altman"]
    measured, reference = np.array([(case["measured"], case["reference"]) for case in cases]).T
    dots = {"mode": "markers", "text": [escape(case["file"]) for case in cases], "marker_color": INK}

    def titled(trace: Any, title: str, across: str, up: str) -> go.Figure:
        return go.Figure(
            trace, {"title": title, "xaxis_title": across, "yaxis_title": up, "template": "simple_white", "height": 400}
        )

    scatter = titled(go.Scatter(x=reference, y=measured, **dots), "Major angle", "Reference (°)", "Measured (°)")
    yield scatter.add_shape(
        type="line", x0=0, y0=0, x1=reference.max(), y1=reference.max(), line={"dash": "dot", "width": 1}, opacity=1
    )
    differences = titled(
        go.Scatter(x=(measured + reference) / 2, y=measured - reference, **dots),
        "Bland-Altman",
        "Mean (°)",
        "Measured − reference (°)",
    )
    for level in (limits["bias"], *limits["limits_of_agreement"]):
        differences.add_hline(level, line={"dash": "dot", "width": 1}, opacity=1, annotation_text=f"{level:+.1f}°")
    yield differences
    bands, counts = report["severity"]["bands"], report["severity"]["reference_by_measured"]
    yield titled(
        go.Heatmap(z=counts, x=bands, y=bands, texttemplate="%{z}", colorscale="Blues", showscale=False),
        "Severity",
        "Measured",
        "Reference",
    )
    for factor, comparison in report["subgroups"].items():
        ordered = sorted((case for case in cases if case["groups"][factor]), key=lambda case: case["reference"])
        box = go.Box(
            x=[escape(c["groups"][factor]) for c in ordered],
            y=[abs(c["measured"] - c["reference"]) for c in ordered],
            marker_color=INK,
        )
        test = "" if comparison["p_value"] is None else f" ({comparison['test']}, p = {comparison['p_value']:.3f})"
        yield titled(box, f"Error by {factor.replace('_', ' ')}{test}", "", "Absolute error (°)")


def headline_figures(report: dict[str, Any]) -> dict[str, str]:
    def interval(name: str) -> str:
        return "{:.2f} (95% CI {:.2f} to {:.2f})".format(report[name]["mean"], *report[name]["ci95"])

    def counted(statuses: dict[str, int]) -> str:
        return ", ".join(f"{count} {status.replace('_', ' ')}" for status, count in statuses.items())

    ends, coverage = report["end_vertebrae"], report["uncertainty_coverage"]
    figures = {
        "Films": counted(report["statuses"]),
        "Films without a spine": counted(report["statuses_without_a_spine"]),
        "Mean absolute error (°)": interval("mean_absolute_error"),
        "Mean squared error (°²)": interval("mean_squared_error"),
        "Bias and limits of agreement (°)": "{:+.2f} ({:+.1f} to {:+.1f})".format(
            report["bland_altman"]["bias"], *report["bland_altman"]["limits_of_agreement"]
        ),
        "Errors over 10°, not flagged": str(report["over_10_unflagged"]),
        "ICC(2,1)": f"{report['icc']:.3f}",
        "Coefficient of variation": f"{report['coefficient_of_variation_percent']:.1f}%",
        "Severity band right": f"{report['severity']['accuracy']:.1%}",
        "End vertebrae": f"{ends['both_the_same']:.0%} the same, {ends['both_within_one_level']:.0%} within one level"
        if ends
        else "",
        "Within the stated uncertainty": "" if coverage is None else f"{coverage:.0%}",
        "AASCE three angles": "mean error {mean_absolute_error:.2f}°, SMAPE {smape:.2f}".format(**report["challenge"]),
    }
    for code, error in report["parameters"].items():
        figures[f"{PARAMETERS[code].name} (°)"] = "mean error {mean_absolute_error:.2f} on {films} films".format(
            **error
        )
    return {name: value for name, value in figures.items() if value}


def evaluation_page(report: dict[str, Any]) -> str:
    rows = "".join(f"<tr><th>{escape(name)}<td>{escape(value)}" for name, value in headline_figures(report).items())
    plots = "".join(
        figure.to_html(full_html=False, include_plotlyjs=at == 0, config={"displayModeBar": False})
        for at, figure in enumerate(_figures(report))
    )
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>CobbTrack '
        f"evaluation</title><style>{STYLE}</style>"
        "<h1>CobbTrack evaluation</h1><p>The major Cobb angle against labelled corners. "
        "A film with no angle counts as 0°.</p>"
        f"<table>{rows}</table><main>{plots}</main></html>"
    )
