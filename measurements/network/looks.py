"""Looking at a film: once at the whole of it, then closely at the spine, as it is and mirrored."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple, ParamSpec, TypeVar

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from measurements.network.chain import best_chain, number_chain
from measurements.network.contrast import even_contrast
from measurements.network.detector import Detector, Maps, proposed_corners
from measurements.spine.geometry import MIRRORED_CORNERS, Floats, endplate_tilts_deg
from measurements.spine.levels import LEVELS

SURVEY_ROWS = 576
SURVEY_MAX_COLUMNS = 704
CLOSE_ROWS = 768
CLOSE_FILLS = (0.84, 0.92)  # the share of the frame's height that a whole spine takes, in each pair of looks
LOWEST_SCORE = 0.1

P = ParamSpec("P")
T = TypeVar("T")
# One core for each of a mirrored pair. Torch's own threads wait for each other after every layer,
# which makes a film twenty times slower once anything else wants a core.
_LOOK_THREAD, _MIRROR_THREAD = (ThreadPoolExecutor(1, initializer=torch.set_num_threads, initargs=(1,)) for _ in range(2))


class View(NamedTuple):
    """The probabilities of three faults of a film."""

    not_frontal: float
    upside_down: float
    inverted: float


@dataclass(frozen=True)
class Chain:
    corners: Floats  # (K, 4, 2) from the top, in the pixels that were looked at
    scores: Floats
    first_level: int
    level_fit: float


@dataclass(frozen=True)
class Sighting:
    chain: Chain
    view: View
    tilt_errors_deg: Floats  # (K, 2): the error that the network expects of each endplate
    tilt_spreads_deg: Floats  # (K, 2): how far the looks disagree


@dataclass(frozen=True)
class _Frame:
    """A window on the film and the network's maps of it."""

    origin: Floats
    scale: float
    columns: int
    maps: list[Maps]  # as it is, and perhaps mirrored


def fused(model: Detector) -> Detector:
    """The model for inference alone, each batch norm folded into the convolution before it."""
    for block in model.eval().modules():
        if isinstance(block, nn.Sequential) and len(block) > 1:
            convolution, norm = block[0], block[1]
            if isinstance(convolution, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                block[0], block[1] = fuse_conv_bn_eval(convolution, norm), nn.Identity()
    return model.requires_grad_(False)


def _on_its_own_thread(function: Callable[P, T]) -> Callable[P, T]:
    return lambda *args, **kwargs: _LOOK_THREAD.submit(function, *args, **kwargs).result()


def _look(
    model: Detector, pixels: NDArray[np.uint8], centre: Floats, scale: float, size: tuple[int, int], mirrored_too: bool
) -> _Frame:
    shrunk = cv2.resize(
        pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    )
    corner = np.round(centre * scale - np.array(size) / 2)
    shift = np.column_stack([np.eye(2), -corner])
    window = cv2.warpAffine(shrunk, shift, size, flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    film = torch.from_numpy(even_contrast(window.astype(np.float32) / 255))[None, None].to(model.view.weight.device)
    mirrored = [_MIRROR_THREAD.submit(model, film.flip(3))] if mirrored_too else []
    maps = [model(film), *(look.result() for look in mirrored)]
    return _Frame(corner / scale, scale, size[0], maps)


def _chain(frame: _Frame) -> Chain | None:
    dense = frame.maps[0].dense[0]
    if len(frame.maps) == 2:
        other = frame.maps[1].dense[0].flip(2)
        offsets = torch.unflatten(other[1:9], 0, (4, 2))[MIRRORED_CORNERS] * other.new_tensor([-1, 1])[:, None, None]
        dense = (dense + torch.cat([other[:1], offsets.flatten(0, 1), other[9:]])) / 2
    heat = dense[:1].sigmoid()
    row, column = torch.nonzero(((heat == F.max_pool2d(heat, 3, 1, 1)) & (heat > LOWEST_SCORE))[0], as_tuple=True)
    if len(row) == 0:
        return None
    picked = dense[:, row, column].T
    corners, scores = proposed_corners(picked, row, column).cpu().numpy(), picked[:, 0].sigmoid().cpu().numpy()
    chain = best_chain(corners, scores)
    kept, first_level, level_fit = number_chain(picked[chain, 9:].softmax(1).cpu().numpy(), scores[chain])
    return Chain(corners[chain[kept]] / frame.scale + frame.origin, scores[chain[kept]], first_level, level_fit)


def _refine(model: Detector, frame: _Frame, corners: Floats) -> tuple[Floats, Floats]:
    """Each of a mirrored pair's corners, back in the film's pixels, and its expected tilt errors."""

    def mirror(points: Tensor) -> Tensor:
        return points[:, MIRRORED_CORNERS] * points.new_tensor([-1, 1]) + points.new_tensor([frame.columns, 0])

    proposals = frame.maps[0].features.new_tensor((corners - frame.origin) * frame.scale)
    mirrored = _MIRROR_THREAD.submit(model.refine, frame.maps[1].features, mirror(proposals)[None])
    looks = model.refine(frame.maps[0].features, proposals[None]), mirrored.result()
    fine, log_errors = (torch.cat(parts) for parts in zip(*looks, strict=True))
    return torch.stack(
        [fine[0], mirror(fine[1])]
    ).cpu().numpy() / frame.scale + frame.origin, log_errors.exp().cpu().numpy()


def _close_look(model: Detector, pixels: NDArray[np.uint8], chain: Chain, fill: float) -> _Frame:
    low, high = chain.corners.min((0, 1)), chain.corners.max((0, 1))
    # A part of a spine is shown at about the size that a whole one would have, with room for the rest.
    scale = fill * CLOSE_ROWS / max(high[1] - low[1], 32) * min(1, (len(chain.corners) + 1) / len(LEVELS))
    columns = int(np.clip(32 * np.ceil(((high[0] - low[0]) * scale + 110) / 32), 256, 512))
    return _look(model, pixels, (low + high) / 2, float(scale), (columns, CLOSE_ROWS), mirrored_too=True)


@_on_its_own_thread
def survey(model: Detector, pixels: NDArray[np.uint8]) -> tuple[Chain | None, View]:
    rows, columns = pixels.shape
    scale = min(SURVEY_ROWS / rows, SURVEY_MAX_COLUMNS / columns)
    size = (max(160, 32 * round(columns * scale / 32)), SURVEY_ROWS)
    frame = _look(model, pixels, np.array([columns, rows]) / 2, scale, size, mirrored_too=False)
    return _chain(frame), View(*frame.maps[0].view[0].sigmoid().tolist())


@_on_its_own_thread
def look_closely(model: Detector, pixels: NDArray[np.uint8], rough: Chain) -> Sighting | None:
    first = _close_look(model, pixels, rough, CLOSE_FILLS[0])
    chain = _chain(first)
    if chain is None:
        return None
    # Framed by the first pair's finding, the second pair hardly depends on how the film was cropped.
    second = _close_look(model, pixels, chain, CLOSE_FILLS[1])
    chain = _chain(second) or chain
    corners, errors = (
        np.concatenate(parts)
        for parts in zip(*(_refine(model, f, chain.corners) for f in (first, second)), strict=True)
    )
    view = View(*torch.cat([maps.view for maps in first.maps + second.maps]).mean(0).sigmoid().tolist())
    refined = Chain(corners.mean(0), chain.scores, chain.first_level, chain.level_fit)
    return Sighting(refined, view, errors.mean(0), endplate_tilts_deg(corners).std(0))
