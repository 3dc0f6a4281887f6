"""Finding the spine in a picture: which part to look at, which way up, and whether it is the only one."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from measurements.imaging.errors import MIN_SIDE_PX
from measurements.imaging.film import Film, stretched
from measurements.imaging.header import LONGEST_PIXEL
from measurements.imaging.outline import Outline, find_outline
from measurements.network.layout import Engine
from measurements.network.looks import Chain, Survey, look_closely, survey
from measurements.spine.geometry import Floats, vertebra_proportion
from measurements.spine.levels import LEVELS

WORKING_SIDE_PX = 1300
WIDEST_KEPT_SURROUND = 0.2  # of the picture's area
A_HINT, SOME_EVIDENCE, CLEAR_EVIDENCE = 1.5, 3.0, 7.0  # sums of vertebrae's scores
WRONG_WAY_UP = 0.3
USUAL_PROPORTION = 0.83
BENEFIT_OF_THE_DOUBT = 0.15  # spines differ in build, and most files with unequal densities are square after all
ROOM_FOR_ANOTHER, LOPSIDED_FROM = 0.7, 0.2  # of the spine's height
CLEAR_SCORE, FEWEST_CLEAR = 0.5, 7


@dataclass(frozen=True)
class Framing:
    """A film, the part of it that the network looks at, and its first look."""

    film: Film
    outline: Outline
    pixels: NDArray[np.uint8]
    origin: Floats  # of `pixels`, in the film's points
    scale: Floats  # the film's points to one of `pixels`
    survey: Survey

    def on_film(self, points: Floats) -> Floats:
        return points * self.scale + self.origin


def _working_copy(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Halving is quick, and every later resize starts from the result."""
    while max(pixels.shape) >= 2 * WORKING_SIDE_PX and min(pixels.shape) > 1:
        pixels = np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return pixels


def frame(engine: Engine, film: Film) -> Framing:
    """A wide surround is cut away: it would shrink the spine, and set the contrast."""
    outline = find_outline(film.pixels)
    part, corner = film.pixels[outline.rows, outline.columns], (outline.columns.start, outline.rows.start)
    if part.size > (1 - WIDEST_KEPT_SURROUND) * film.pixels.size:
        part, corner = film.pixels, (0, 0)
    pixels = _working_copy(part)
    to_film = np.array(film.size) / film.pixels.shape[::-1]
    scale = to_film * part.shape[::-1] / pixels.shape[::-1]
    return Framing(film, outline, pixels, to_film * corner, scale, survey(engine, pixels))


def best_way_up(engine: Engine, given: Framing) -> Framing:
    """Another way up must be clearly better, or a lateral view would get eight chances to pass."""
    view = given.survey.view
    if given.survey.evidence >= SOME_EVIDENCE and max(view) <= WRONG_WAY_UP:
        return given
    best, to_beat = given, max(SOME_EVIDENCE, 1.5 * given.survey.evidence)
    likelier = view.inverted > 0.5
    for invert, quarter_turns in product((likelier, not likelier), (0, 2, 1, 3)):
        if not invert and not quarter_turns:
            continue
        tried = frame(engine, given.film.adjusted(quarter_turns, invert))
        if tried.survey.evidence > to_beat:
            best, to_beat = tried, tried.survey.evidence
        if to_beat > CLEAR_EVIDENCE:
            break
    return best


def _look_again(engine: Engine, pixels: NDArray[np.uint8], rough: Chain | None) -> Chain | None:
    """The first look is too coarse to judge by, where the spine is small in the picture."""
    sighting = look_closely(engine, pixels, rough) if rough and rough.scores.sum() >= A_HINT else None
    return sighting.chain if sighting else None


def _clear_vertebrae(chain: Chain | None) -> int:
    return int((chain.scores > CLEAR_SCORE).sum()) if chain else 0


def _misshapenness(engine: Engine, framing: Framing) -> float:
    chain = _look_again(engine, framing.pixels, framing.survey.chain)
    if chain is None or _clear_vertebrae(chain) < FEWEST_CLEAR:
        return np.inf
    return float(abs(np.log(vertebra_proportion(chain.corners) / USUAL_PROPORTION)))


def likelier_shape(engine: Engine, square: Framing) -> Framing:
    """Where the file may or may not mean its unequal pixels, the shape of the vertebrae decides."""
    aspect = square.film.header.unsure_aspect
    if aspect is None or not 1 / LONGEST_PIXEL <= aspect <= LONGEST_PIXEL:
        return square
    as_stated = frame(engine, stretched(square.film, aspect))
    is_better = _misshapenness(engine, as_stated) + BENEFIT_OF_THE_DOUBT < _misshapenness(engine, square)
    return as_stated if is_better else square


def _neighbourhoods(pixels: NDArray[np.uint8], box: tuple[int, int, int, int]) -> list[NDArray[np.uint8]]:
    """Where a layout would put the next film: beside the spine's box, above it and below it, if there is room."""
    left, top, right, bottom = box
    height = bottom - top
    band = pixels[max(0, top - height // 3) : bottom + height // 3]
    column = pixels[:, max(0, left - height // 2) : right + height // 2]
    beside = [band[:, :left], band[:, right:]]
    in_line = [column[max(0, top - 3 * height) : top], column[bottom : bottom + 3 * height]]
    room = max(MIN_SIDE_PX, ROOM_FOR_ANOTHER * height)
    # A spine lies near the middle of its own film, so a smaller film beside it still makes one side much wider.
    room_beside = min(room, min(part.shape[1] for part in beside) + max(MIN_SIDE_PX, LOPSIDED_FROM * height))
    wide = [part for part in beside if part.shape[1] > room_beside]
    return wide + [part for part in in_line if part.shape[0] > room]


def holds_two_spines(engine: Engine, framing: Framing, spine: Chain) -> bool:
    (left, top), (right, bottom) = spine.corners.min((0, 1)).clip(0).astype(int), spine.corners.max((0, 1)).astype(int)
    rest = framing.pixels.copy()
    rest[top:bottom, left:right] = rest[::8, ::8].mean()
    rivals = [_look_again(engine, rest, framing.survey.rival)]
    for part in _neighbourhoods(rest, (left, top, right, bottom)):
        rivals.append(_look_again(engine, part, survey(engine, part).chain))
    most = max(map(_clear_vertebrae, rivals))
    # Two pieces of one spine, with a hidden stretch between them, are hardly more than a spine.
    return most >= FEWEST_CLEAR and most + _clear_vertebrae(spine) > len(LEVELS) + 3
