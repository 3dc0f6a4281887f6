"""The names of vertebrae and of spinal regions."""

from typing import Literal

Region = Literal["thoracic", "thoracolumbar", "lumbar"]
Side = Literal["left", "right"]
Facing = Literal["front", "behind"]  # from where the picture shows the patient

# The vertebrae that the network finds, and that a curve can span.
LEVELS = (*(f"T{n}" for n in range(1, 13)), *(f"L{n}" for n in range(1, 6)))
# All that a person can mark.
SPINE_LEVELS = (*(f"C{n}" for n in range(2, 8)), *LEVELS, "S1")
LOWEST_PROXIMAL_APEX = "T5"


def level_above(level: str, steps: int = 1) -> str | None:
    if level not in SPINE_LEVELS[steps:]:
        return None
    return SPINE_LEVELS[SPINE_LEVELS.index(level) - steps]


def level_below(level: str) -> str | None:
    if level not in SPINE_LEVELS[:-1]:
        return None
    return SPINE_LEVELS[SPINE_LEVELS.index(level) + 1]


def region_of(apex: str) -> Region:
    index = LEVELS.index(apex)
    if index <= LEVELS.index("T11"):
        return "thoracic"
    return "thoracolumbar" if index <= LEVELS.index("L1") else "lumbar"


def is_proximal_thoracic(apex: str | None) -> bool:
    return apex is not None and LEVELS.index(apex) <= LEVELS.index(LOWEST_PROXIMAL_APEX)


def opposite(side: Side) -> Side:
    return "left" if side == "right" else "right"


def patient_side(convexity: Side, facing: str) -> Side:
    """Seen from the front, which is assumed where nobody knows, the patient's right is the picture's left."""
    return convexity if facing == "behind" else opposite(convexity)


def curve_name(
    side: str | None, region: str, upper: str | None = None, lower: str | None = None, apex: str | None = None
) -> str:
    """For example "Right thoracic T5–T12", or "Left proximal thoracic" where the apex is high."""
    words = [side, "proximal" if is_proximal_thoracic(apex) else None, region]
    name = " ".join(word for word in words if word).capitalize()
    return f"{name} {upper}–{lower}" if upper else name
