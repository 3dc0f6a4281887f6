"""How often the network asks for a person, and whether it asks when it must.

python -m benchmarks.doubt SET.json... [--other FOLDER]

Each labelled film is read whole, and cut at the top and at the bottom. FOLDER holds chest and abdominal films.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from measurements.imaging.film import Film, read_film
from measurements.network.reader import FilmReader
from measurements.spine.geometry import Floats
from measurements.spine.reading import Reading
from measurements.training.evaluation import read_cases
from measurements.training.labelled import LabelledFilm, read_labelled_set
from measurements.training.references import textbook_curve

SHORT_FROM_DEG = 6
# From the labelled corners, the heights between which the film is kept.
Cut = Callable[[Floats], tuple[float, float]]


def _middle_of_the_major(corners: Floats) -> float:
    _, upper, lower = textbook_curve(corners)
    return float(corners[[upper, lower], :, 1].mean())


def _disc_below(corners: Floats, vertebra: int) -> float:
    return float(corners[[vertebra, vertebra + 1], :, 1].mean())


THROUGH_THE_MAJOR: dict[str, Cut] = {
    "the major curve's upper half": lambda corners: (_middle_of_the_major(corners), np.inf),
    "the major curve's lower half": lambda corners: (0, _middle_of_the_major(corners)),
}
AT_THE_ENDS: dict[str, Cut] = {
    "T1 and L5": lambda corners: (_disc_below(corners, 0), _disc_below(corners, -2)),
    "T1 and T2": lambda corners: (_disc_below(corners, 1), np.inf),
    "L4 and L5": lambda corners: (0, _disc_below(corners, -3)),
}


def read_cut(reader: FilmReader, labelled: LabelledFilm, cut: Cut) -> Reading:
    film = read_film(labelled.path)
    width, height = film.size
    top, bottom = np.clip(cut(labelled.corners), 0, height)
    rows_per_point = len(film.pixels) / height
    pixels = film.pixels[round(top * rows_per_point) : round(bottom * rows_per_point)]
    return reader.read(Film(replace(film.header, columns=width, rows=round(bottom - top)), pixels, 0))[0]


def count_measured(readings: Sequence[Reading]) -> int:
    return sum(reading.status == "measured" for reading in readings)


def _report_set(reader: FilmReader, labels: Path) -> None:
    cases = read_cases(reader, read_labelled_set(labels))
    passed = [case for case in cases if case.reading.status == "measured"]
    click.echo(
        f"{labels}: {len(cases) - len(passed)} of {len(cases)} flagged; "
        f"{sum(abs(case.error_deg) > 10 for case in passed)} of the rest wrong by over 10°"
    )
    cases = [case for case in cases if case.film.is_orderly]
    for name, cut in (THROUGH_THE_MAJOR | AT_THE_ENDS).items():
        readings = [read_cut(reader, case.film, cut) for case in cases]
        passed_short = sum(
            reading.status == "measured" and case.measured_deg - (reading.major_angle_deg or 0) >= SHORT_FROM_DEG
            for case, reading in zip(cases, readings, strict=True)
        )
        click.echo(
            f"  without {name}: {count_measured(readings)} of {len(cases)} measured, "
            f"{passed_short} of them {SHORT_FROM_DEG}° or more under the whole film"
        )


@click.command()
@click.argument("sets", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--other", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(sets: tuple[Path, ...], other: Path | None) -> None:
    reader = FilmReader()
    for labels in sets:
        _report_set(reader, labels)
    if other:
        readings = [reader.read_path(path)[0] for path in sorted(other.iterdir())]
        click.echo(f"{other}: {count_measured(readings)} of {len(readings)} measured")


if __name__ == "__main__":
    main()
