"""The names of vertebrae and of spinal regions."""

from typing import Literal

Region = Literal["thoracic", "thoracolumbar", "lumbar"]
Side = Literal["left", "right"]
Facing = Literal["front", "behind"]  # from where the picture shows the patient

LEVELS = (*(f"T{n}" for n in range(1, 13)), *(f"L{n}" for n in range(1, 6)))


def region_of(apex: str) -> Region:
    index = LEVELS.index(apex)
    if index <= LEVELS.index("T11"):
        return "thoracic"
    return "thoracolumbar" if index <= LEVELS.index("L1") else "lumbar"


def opposite(side: Side) -> Side:
    return "left" if side == "right" else "right"


def patient_side(convexity: Side, facing: str) -> Side:
    """Seen from the front, which is assumed where nobody knows, the patient's right is the picture's left."""
    return convexity if facing == "behind" else opposite(convexity)


def curve_name(side: str | None, region: str, upper: str | None = None, lower: str | None = None) -> str:
    """For example "Right thoracic T5–T12"."""
    return f"{side or ''} {region}".strip().capitalize() + (f" {upper}–{lower}" if upper else "")
