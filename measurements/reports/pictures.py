"""The annotated picture of a stored measurement."""

import io

from PIL import Image

from measurements.models import Measurement
from measurements.reports.overlay import Marking, annotate


def annotated(measurement: Measurement) -> Image.Image:
    film = measurement.radiograph
    markings = [
        Marking(curve.upper_line, curve.lower_line, curve.convexity, f"{curve.shown_deg}°\n{curve.upper}–{curve.lower}")
        for curve in measurement.curves_seen(film.facing)
        if curve.upper_line and curve.lower_line and curve.convexity
    ]
    caption = (
        "Reviewed" if measurement.reviewed_at else f"Automatic, unreviewed: {measurement.get_status_display().lower()}"
    )
    with measurement.preview.open("rb") as file:
        return annotate(
            Image.open(file),
            measurement.height_px,
            measurement.spine,
            markings,
            film.facing,
            "Voided" if film.is_voided else caption,
        )


def annotated_jpeg(measurement: Measurement) -> bytes:
    jpeg = io.BytesIO()
    annotated(measurement).save(jpeg, "JPEG", quality=90)
    return jpeg.getvalue()
