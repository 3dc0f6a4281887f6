"""Giving one vertebra one level on all of a patient's films.

Two films are laid over each other by their vertebrae's tilts and sizes, at each shift of the levels.
The margins were chosen on repeat visits in the training and validation sets.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from measurements.spine.curves import Vertebra, corners_of
from measurements.spine.geometry import Floats, endplate_tilts_deg, vertebra_widths
from measurements.spine.levels import LEVELS

SHIFTS = (0, -1, 1, -2, 2, -3, 3)
FEWEST_SHARED = 6
MOST_WITNESSES = 4
TILT_NOISE_DEG, SIZE_NOISE = 0.5, 0.02  # no fit counts as closer than this
# Misfits are logarithms, so a margin of 0.3 is a fit that is a quarter closer.
CLEAR_MARGIN, SIZES_MARGIN, DOUBTFUL_MARGIN = 0.3, 0.03, 0.2


class Authority(IntEnum):
    NETWORK = 0
    ACCEPTED = 1
    CORRECTED = 2


@dataclass(frozen=True)
class NumberedFilm:
    id: str
    day: date
    vertebrae: Sequence[Vertebra]
    authority: Authority = Authority.NETWORK
    is_bending: bool = False
    shift: int = 0  # once settled: how many levels further down its vertebrae really are

    @cached_property
    def shapes(self) -> dict[int, Floats]:
        """By level: both endplates' tilts, and the logarithms of width and height."""
        corners = corners_of(self.vertebrae)
        heights = np.linalg.norm(corners[:, 2:].mean(1) - corners[:, :2].mean(1), axis=1)
        sizes = np.log(np.column_stack([vertebra_widths(corners), heights]).clip(1))
        shapes = np.column_stack([endplate_tilts_deg(corners), sizes])
        return {LEVELS.index(v.level) + self.shift: shape for v, shape in zip(self.vertebrae, shapes, strict=True)}


class Misfit(NamedTuple):
    tilts: float
    sizes: float

    @property
    def total(self) -> float:
        return (self.tilts + self.sizes) / 2


class Verdict(NamedTuple):
    shift: int
    is_clear: bool
    is_doubtful: bool = False  # another numbering fits better, but not clearly


def _without_slope(tilts_deg: Floats) -> Floats:
    places = np.arange(len(tilts_deg))
    return tilts_deg - np.polyval(np.polyfit(places, tilts_deg, 1), places)


def _misfit(film: NumberedFilm, shift: int, witness: NumberedFilm) -> Misfit | None:
    levels = [level for level in film.shapes if level + shift in witness.shapes]
    if len(levels) < FEWEST_SHARED:
        return None
    own = np.array([film.shapes[level] for level in levels])
    theirs = np.array([witness.shapes[level + shift] for level in levels])
    tilts_deg = [own[:, :2].ravel(), theirs[:, :2].ravel()]
    if film.is_bending or witness.is_bending:
        tilts_deg = [_without_slope(tilts) for tilts in tilts_deg]
    # The scatter about the best straight line: a curve may have grown, shrunk or been stored mirrored.
    scatter = max(0.0, np.linalg.eigvalsh(np.cov(tilts_deg))[0]) ** 0.5
    size_spreads = (own[:, 2:] - theirs[:, 2:]).std(0)
    return Misfit(float(np.log(np.hypot(scatter, TILT_NOISE_DEG))), np.log(np.hypot(size_spreads, SIZE_NOISE)).mean())


def _verdict(film: NumberedFilm, witnesses: Sequence[NumberedFilm]) -> Verdict:
    overlapping = [witness for witness in witnesses if _misfit(film, 0, witness)]
    nearest = sorted(overlapping, key=lambda witness: abs(witness.day - film.day))[:MOST_WITNESSES]
    misfits = {}
    for shift in SHIFTS:
        found = [_misfit(film, shift, witness) for witness in nearest]
        if found and None not in found:
            misfits[shift] = Misfit(*np.mean(np.array(found), axis=0))
    if len(misfits) < 2:
        return Verdict(0, is_clear=False)
    best, second = sorted(misfits, key=lambda shift: misfits[shift].total)[:2]
    if best == 0:
        return Verdict(0, is_clear=misfits[second].total - misfits[0].total > CLEAR_MARGIN)
    gain = misfits[0].total - misfits[best].total
    # A curve can truly move down the spine, so the count of a whole film yields only if the sizes say so too.
    is_partial = len(film.vertebrae) < len(LEVELS)
    if gain > CLEAR_MARGIN and (is_partial or misfits[0].sizes - misfits[best].sizes > SIZES_MARGIN):
        return Verdict(best, is_clear=True)
    return Verdict(0, is_clear=False, is_doubtful=gain > DOUBTFUL_MARGIN)


def verdict_on(film: NumberedFilm, others: Sequence[NumberedFilm]) -> Verdict:
    """A surgeon's numbering is asked first, then the other signed films, then all."""
    verdict = Verdict(0, is_clear=False)
    asked = 0
    for least in sorted(Authority, reverse=True):
        witnesses = [other for other in others if other.authority >= least and other.id != film.id]
        if len(witnesses) > asked and not verdict.is_clear:
            verdict, asked = _verdict(film, witnesses), len(witnesses)
    return verdict


def _settled_in_turn(waiting: Sequence[NumberedFilm], signed: Sequence[NumberedFilm]) -> list[NumberedFilm]:
    settled: list[NumberedFilm] = []
    for film in waiting:
        settled.append(replace(film, shift=verdict_on(film, [*signed, *settled]).shift))
    return settled


def _one_of_the_majority(settled: Sequence[NumberedFilm]) -> str:
    """The id of a film that is numbered as most of the fullest ones are."""
    fullest = [film for film in settled if len(film.vertebrae) == len(settled[0].vertebrae)]
    [(common, _)] = Counter(film.shift for film in fullest).most_common(1)
    return next(film.id for film in fullest if film.shift == common)


def settle_levels(films: Sequence[NumberedFilm]) -> dict[str, int]:
    """For each unsigned film, by how many levels its vertebrae really lie further down. Signed films stay."""
    signed = [film for film in films if film.authority > Authority.NETWORK]
    # Upright before bending, then the fullest, then the oldest.
    waiting = sorted((film for film in films if film.authority is Authority.NETWORK), key=lambda film: film.day)
    waiting.sort(key=lambda film: len(film.vertebrae), reverse=True)
    waiting.sort(key=lambda film: film.is_bending)
    settled = _settled_in_turn(waiting, signed)
    if not signed and any(film.shift for film in settled):
        first_id = _one_of_the_majority(settled)
        settled = _settled_in_turn(sorted(waiting, key=lambda film: film.id != first_id), signed)
    return {film.id: film.shift for film in settled}
