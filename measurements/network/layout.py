"""What goes into and comes out of the detector, whichever engine runs it."""

from typing import Any, NamedTuple, Protocol

from measurements.spine.geometry import Floats

STRIDE = 4  # pixels to a cell of the dense map
OFFSET_UNIT_PX = 32.0
CENTRE, OFFSETS, LEVEL_LOGITS = 0, slice(1, 9), slice(9, None)  # the dense map's channels


class Maps(NamedTuple):
    features: Any  # for the engine's own `refine`
    dense: Floats  # (channels, rows / 4, columns / 4)
    view: Floats  # logits: no frontal spine, upside down, inverted greys


class Engine(Protocol):
    def maps(self, film: Floats) -> Maps: ...

    def refine(self, features: Any, proposals: Floats) -> tuple[Floats, Floats]:
        """(K, 4, 2) corners refined, and the log of each endplate's expected tilt error."""
