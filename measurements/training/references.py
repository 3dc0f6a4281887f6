"""The angles that labelled corners stand for."""

import numpy as np

from measurements.spine.geometry import Floats, endplate_tilts_deg, vertebra_tilts_deg


def textbook_curve(corners: Floats) -> tuple[float, int, int]:
    """The Cobb angle between the two most oppositely tilted vertebrae, and their indices."""
    tilts, endplates = vertebra_tilts_deg(corners), endplate_tilts_deg(corners)
    upper, lower = sorted((int(tilts.argmin()), int(tilts.argmax())))
    return float(abs(endplates[upper, 0] - endplates[lower, 1])), upper, lower


def challenge_angles_deg(corners: Floats, film_height_px: float) -> list[float]:
    """The AASCE challenge's three angles. They come from vertebral midlines, and are not anatomical curves."""
    if len(corners) < 2:
        return [0.0] * 3
    tilts = vertebra_tilts_deg(corners)
    between = np.minimum(90, np.abs(tilts[:, None] - tilts))
    upper, lower = map(int, np.unravel_index(between.argmax(), between.shape))
    midpoints = corners.reshape(-1, 2, 2).mean(1)
    chord, offsets = midpoints[0] - midpoints[-1], midpoints[1:-2] - midpoints[-1]
    sides = chord[0] * offsets[:, 1] - chord[1] * offsets[:, 0]
    above = between[upper, : upper + 1]
    if not sides.min() < 0 < sides.max():  # a C shape: the other two run to the spine's ends
        others = between[0, upper], between[-1, lower]
    elif midpoints[2 * upper, 1] + midpoints[2 * lower, 1] < film_height_px:
        others = above.max(), between[lower, lower:].max()
    else:
        others = above.max(), between[above.argmax(), : above.argmax() + 1].max()
    return [float(angle) for angle in (between[upper, lower], *others)]
