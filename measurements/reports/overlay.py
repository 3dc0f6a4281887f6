"""A film with its vertebrae, centreline and Cobb lines drawn on it. Needs no database."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from font_roboto import font_files
from PIL import Image, ImageDraw, ImageFont

from measurements.spine.curves import Vertebra, centreline
from measurements.spine.geometry import Floats, Line

ROWS = 1800
CURVE_COLOURS = ("#ffd54a", "#5ee0ff", "#ff9de2", "#b6f36b")  # as in the viewer
QUIET = "#9fe8c9"


@dataclass(frozen=True)
class Marking:
    upper_line: Line
    lower_line: Line
    convexity: str
    label: str


def _draw_curve(draw: ImageDraw.ImageDraw, marking: Marking, scale: float, colour: str, columns: int) -> None:
    """The two lines, drawn out on the convex side and joined there by a bow that carries the label."""
    outward = -1 if marking.convexity == "left" else 1
    tips = []
    for line in (marking.upper_line, marking.lower_line):
        inner, outer = np.array(sorted(map(list, line))[::outward]) * scale
        tips.append(outer + (outer - inner) / np.linalg.norm(outer - inner) * ROWS * 0.04)
        draw.line([*inner, *tips[-1]], colour, 4)
    t = np.linspace(0, 1, 41)[:, None]
    bow: Floats = (
        (1 - t) * tips[0] + t * tips[1] + 4 * t * (1 - t) * [outward * 0.11 * np.linalg.norm(tips[1] - tips[0]), 0]
    )
    for start, end in zip(bow[::2], bow[1::2], strict=False):
        draw.line([*start, *end], colour, 3)
    font = ImageFont.truetype(font_files["RobotoMedium"], 34)
    half = max(map(font.getlength, marking.label.splitlines())) / 2
    x = float(np.clip(bow[20, 0] + outward * (half + 12), half + 4, columns - half - 4))
    draw.multiline_text(
        (x, bow[20, 1]), marking.label, colour, font, "mm", align="center", stroke_width=3, stroke_fill="black"
    )


def annotate(
    picture: Image.Image,
    height_px: int,
    vertebrae: Sequence[Vertebra],
    markings: Sequence[Marking],
    facing: str | None,
    caption: str,
) -> Image.Image:
    """`height_px` is the height of the film that the points refer to."""
    image = picture.resize(
        (max(1, round(picture.width * ROWS / picture.height)), ROWS), Image.Resampling.LANCZOS
    ).convert("RGB")
    draw, scale = ImageDraw.Draw(image), ROWS / height_px
    small, large = (ImageFont.truetype(font_files["Roboto"], size) for size in (20, 36))
    draw.line((np.array(centreline(vertebrae)) * scale).ravel().tolist(), QUIET, 2)
    for vertebra in vertebrae:
        corners = np.array(vertebra.corners) * scale
        draw.polygon(corners[[0, 1, 3, 2]].ravel().tolist(), outline=QUIET)
        draw.text(tuple(corners.mean(0)), vertebra.level, "white", small, "mm", stroke_width=2, stroke_fill="black")
    for at, marking in enumerate(markings):
        _draw_curve(draw, marking, scale, CURVE_COLOURS[at % len(CURVE_COLOURS)], image.width)
    for letter, x in zip("LR" if facing == "behind" else "RL", (40, image.width - 40), strict=True):
        draw.text(
            (x, ROWS * 0.06),
            letter + ("" if facing else "?"),
            "white",
            large,
            "mm",
            stroke_width=3,
            stroke_fill="black",
        )
    footer = f"{caption}\nCobbTrack is not a cleared medical device"
    draw.multiline_text((12, ROWS - 12), footer, "white", small, "ld", stroke_width=2, stroke_fill="black")
    return image
