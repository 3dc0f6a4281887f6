"""Choosing, from the network's proposals, the vertebrae that make one spine, and numbering them."""

import numpy as np

from measurements.spine.geometry import Floats, vertebra_tilts_deg

BREAK_EVEN_SCORE = 0.22
COURSE_SHARE = 0.1  # chosen on validation films


def best_chain(corners: Floats, scores: Floats) -> list[int]:
    """The best-scoring run of proposals, given from the top, that stack like a spine."""
    centres, tops, bottoms = corners.mean(1), corners[:, :2].mean(1), corners[:, 2:].mean(1)
    heights = np.maximum(1, np.linalg.norm(bottoms - tops, axis=1))
    totals, previous = scores - BREAK_EVEN_SCORE, np.full(len(scores), -1)
    for below in range(1, len(scores)):
        height = (heights[:below] + heights[below]) / 2
        gap = np.linalg.norm(tops[below] - bottoms[:below], axis=1) / height
        # A weak proposal is worth taking where it fills a gap, and not where it overlaps its neighbours.
        options = totals[:below] - 0.5 * np.clip(gap - 0.6, 0, None) ** 2 / np.maximum(1, gap - 0.6)
        options[np.linalg.norm(centres[below] - centres[:below], axis=1) < 0.8 * height] = -np.inf
        if options.max() > 0:
            previous[below] = options.argmax()
            totals[below] += options.max()
    chain = [int(totals.argmax())]
    while previous[chain[0]] >= 0:
        chain.insert(0, int(previous[chain[0]]))
    return chain


def number_chain(level_odds: Floats, scores: Floats) -> tuple[slice, int, float]:
    """Which of a chain's vertebrae lie in T1 to L5, the level of the first, and how well the levels fit (0 to 1).

    `level_odds` is each vertebra's probability of being each level.
    """
    count, levels = level_odds.shape

    def kept(offset: int) -> slice:
        return slice(max(0, -offset), min(count, levels - offset))

    # Dropping a vertebra costs its score, so a clear one is kept even where the levels are vague.
    offset = max(range(1 - count, levels), key=lambda o: level_odds.trace(o) + 3 * scores[kept(o)].sum())
    numbered = level_odds[kept(offset)]
    fit = sum(numbered.trace(max(0, offset) + slip) for slip in (-1, 0, 1)) / len(numbered)
    return kept(offset), max(0, offset), float(fit)


def turned_towards_the_course(corners: Floats) -> Floats:
    """Turn each endplate a little towards square with the chain's own course.

    Where an endplate is unclear the network guesses too flat, and would under-read.
    """
    if len(corners) < 3:
        return corners
    sideways, down = np.diff(corners.mean(1), axis=0).T
    tilts = np.radians(vertebra_tilts_deg(corners))
    misfits = np.pad(-np.arctan2(sideways, down) - (tilts[1:] + tilts[:-1]) / 2, 1, "edge")
    turns = COURSE_SHARE * (misfits[1:] + misfits[:-1]) / 2
    endplates = (corners[..., 0] + 1j * corners[..., 1]).reshape(-1, 2, 2)
    middles = endplates.mean(2, keepdims=True)
    turned = (middles + (endplates - middles) * np.exp(1j * turns)[:, None, None]).reshape(-1, 4)
    return np.stack([turned.real, turned.imag], -1)
