"""The same film mirrored, tilted, cropped, resized and re-exposed: python -m benchmarks.repeatability SET.json"""

import io
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
from PIL import Image, ImageOps

from measurements.imaging.film import decode_film
from measurements.network.reader import FilmReader
from measurements.training.labelled import LabelledFilm, read_labelled_set


def variants(film: LabelledFilm) -> Iterator[Image.Image]:
    image = Image.open(film.path).convert("L")
    (left, top), (right, bottom) = film.corners.min((0, 1)), film.corners.max((0, 1))
    yield image
    yield ImageOps.mirror(image)
    yield image.rotate(2, Image.Resampling.BICUBIC)
    yield image.rotate(-2, Image.Resampling.BICUBIC)
    # A part of each margin goes, and none of the spine.
    yield image.crop(
        (0.3 * left, 0.4 * top, image.width - 0.1 * (image.width - right), image.height - 0.2 * (image.height - bottom))
    )
    yield image.resize((round(image.width * 1000 / image.height), 1000), Image.Resampling.LANCZOS)
    yield image.point(lambda grey: 255 * (grey / 255) ** 0.7)
    yield image.point(lambda grey: 230 * (grey / 255) ** 1.4)


def angles_deg(reader: FilmReader, film: LabelledFilm) -> list[float]:
    angles = []
    for image in variants(film):
        image.save(file := io.BytesIO(), "JPEG", quality=92)
        angles.append(reader.read(decode_film(file))[0].major_angle_deg or 0.0)
    return angles


@click.command()
@click.argument("labels", type=click.Path(exists=True, path_type=Path))
def main(labels: Path) -> None:
    reader = FilmReader()
    spreads = np.std([angles_deg(reader, film) for film in read_labelled_set(labels)], axis=1, ddof=1)
    pooled = np.sqrt(np.square(spreads).mean())
    click.echo(
        f"SD of the major angle within a film: pooled {pooled:.2f}°, mean {spreads.mean():.2f}°, "
        f"worst {spreads.max():.2f}° ({len(spreads)} films)"
    )


if __name__ == "__main__":
    main()
