"""From file to angle, against Keypoint R-CNN in the same run: python -m benchmarks.speed FILM..."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import torch
from torchvision.models.detection import keypointrcnn_resnet50_fpn

from measurements.imaging.film import read_film
from measurements.network.reader import FilmReader
from measurements.spine.levels import LEVELS


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


@torch.inference_mode()
def keypoint_rcnn(most_boxes: int) -> tuple[float, int]:
    """Its time, and the boxes that it gave keypoints. It is untrained, and this seed makes it fill its limit."""
    torch.manual_seed(2)
    model = keypointrcnn_resnet50_fpn(weights=None, weights_backbone=None, box_detections_per_img=most_boxes).eval()
    picture = [torch.rand(3, 800, 800)]
    boxes = len(model(picture)[0]["boxes"])
    return statistics.median(seconds(partial(model, picture)) for _ in range(3)), boxes


@click.command()
@click.argument("films", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(films: tuple[Path, ...]) -> None:
    reader = FilmReader()
    reader.read_path(films[0])
    ours = statistics.median(seconds(partial(reader.read_path, film)) for film in films)
    decoding = statistics.median(seconds(partial(read_film, film)) for film in films)
    click.echo(
        f"CobbTrack, file to angle: {ours:.3f} s, of which decoding {decoding:.3f} s (median of {len(films)} films)"
    )
    for most_boxes in (100, len(LEVELS)):  # its default, and a spine's worth
        theirs, boxes = keypoint_rcnn(most_boxes)
        click.echo(f"Keypoint R-CNN at 800×800, {boxes} boxes: {theirs:.2f} s, {theirs / ours:.0f} times as long")


if __name__ == "__main__":
    main()
