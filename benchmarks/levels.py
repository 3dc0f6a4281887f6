"""Whether a film that is cut short keeps the levels of its whole twin: python -m benchmarks.levels SET.json..."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from PIL import Image

from measurements.imaging.film import decode_film
from measurements.network.reader import FilmReader
from measurements.progression.numbering import NumberedFilm, settle_levels
from measurements.spine.curves import Vertebra, corners_of
from measurements.spine.levels import LEVELS
from measurements.training.labelled import LabelledFilm, read_labelled_set

MOST_CUT_OFF = 6
LONGEST_SIDE_PX = 2000


class Cut(NamedTuple):
    end: str
    is_right_alone: bool
    is_right_together: bool


def _vertebrae(reader: FilmReader, image: Image.Image) -> Sequence[Vertebra]:
    file = io.BytesIO()
    image.save(file, "BMP")
    return reader.read(decode_film(file))[0].vertebrae


def _slip(cut: Sequence[Vertebra], top_px: int, whole: Sequence[Vertebra]) -> int:
    """How many levels further down the whole film numbers most of the same vertebrae."""
    heights_px = corners_of(whole)[..., 1].mean(1)
    slips: Counter[int] = Counter()
    for vertebra, height_px in zip(cut, corners_of(cut)[..., 1].mean(1), strict=True):
        same = whole[int(np.abs(heights_px - top_px - height_px).argmin())]
        slips[LEVELS.index(same.level) - LEVELS.index(vertebra.level)] += 1
    return slips.most_common(1)[0][0]


def cuts(reader: FilmReader, films: Iterable[LabelledFilm]) -> Iterator[Cut]:
    """Each film loses one to six vertebrae at the top, and then at the bottom. One with no reading counts as wrong."""
    rng = np.random.default_rng(1)
    for film in films:
        image = Image.open(film.path).convert("L")
        image.thumbnail((LONGEST_SIDE_PX, LONGEST_SIDE_PX))
        whole = _vertebrae(reader, image)
        if len(whole) <= 2 * MOST_CUT_OFF:
            continue
        heights_px = corners_of(whole)[..., 1].mean(1)
        discs_px = ((heights_px[1:] + heights_px[:-1]) / 2).astype(int).tolist()
        above, below = rng.integers(1, MOST_CUT_OFF + 1, 2)
        for end, top_px, bottom_px in (("top", discs_px[above - 1], image.height), ("bottom", 0, discs_px[-below])):
            cut = _vertebrae(reader, image.crop((0, top_px, image.width, bottom_px)))
            if not cut:
                yield Cut(end, False, False)
                continue
            slip = _slip(cut, top_px, whole)
            shifts = settle_levels([NumberedFilm("cut", date.min, cut), NumberedFilm("whole", date.max, whole)])
            yield Cut(end, slip == 0, shifts["cut"] - shifts["whole"] == slip)


@click.command()
@click.argument("sets", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(sets: tuple[Path, ...]) -> None:
    found = list(cuts(FilmReader(), [film for path in sets for film in read_labelled_set(path)]))
    click.echo("| Cut at the | Films | Right alone | Right under one patient |\n|---|---|---|---|")
    for end in ("top", "bottom"):
        own = [cut for cut in found if cut.end == end]
        alone, together = np.mean([(cut.is_right_alone, cut.is_right_together) for cut in own], axis=0)
        click.echo(f"| {end} | {len(own)} | {alone:.1%} | {together:.1%} |")


if __name__ == "__main__":
    main()
