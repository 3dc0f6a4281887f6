"""How often a curve keeps its identity from one real visit to the next: python -m benchmarks.tracking SET.json..."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

import click

from measurements.network.reader import FilmReader
from measurements.progression.history import CurveValue, FilmValue
from measurements.progression.sides import settle_sides
from measurements.progression.tracking import track_curves
from measurements.spine.curves import Curve
from measurements.spine.levels import patient_side
from measurements.training.labelled import read_labelled_set

CLEAR_DEG = 20


def _visit(number: int, curves: Sequence[Curve]) -> FilmValue:
    """The films have no dates, so they stand six months apart in the order of their names."""
    values = [
        CurveValue(f"{number}.{n}", c.angle_deg, c.region, patient_side(c.convexity, "front"), c.upper, c.lower)
        for n, c in enumerate(curves)
    ]
    return FilmValue(str(number), date(2020, 1, 1) + timedelta(183 * number), values, side_confirmed=False)


def _kinds(curve: CurveValue, film: FilmValue) -> list[str]:
    kinds = ["All curves"]
    if curve.shown_deg >= CLEAR_DEG:
        kinds.append(f"Curves of {CLEAR_DEG}° or more")
    if curve is film.major:
        kinds.append("Major curves")
    return kinds


@click.command()
@click.argument("sets", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(sets: tuple[Path, ...]) -> None:
    reader, paths, kept, seen = FilmReader(), defaultdict(list), Counter[str](), Counter[str]()
    for film in (film for path in sets for film in read_labelled_set(path)):
        paths[film.patient].append(film.path)
    repeated = [
        sorted(visits, key=lambda path: path.name.split("-")[-1]) for visits in paths.values() if len(visits) > 1
    ]
    for visits in repeated:
        films, _ = settle_sides(_visit(number, reader.read_path(path)[0].curves) for number, path in enumerate(visits))
        track_of = {point.curve.id: track for track in track_curves(films) for point in track.points}
        for earlier, later in pairwise(films):
            for curve in earlier.curves:
                for kind in _kinds(curve, earlier):
                    seen[kind] += 1
                    kept[kind] += track_of[curve.id].on(later) is not None
    click.echo(f"{len(repeated)} patients with repeat visits")
    for kind in seen:
        click.echo(f"{kind}: {kept[kind]} of {seen[kind]} ({kept[kind] / seen[kind]:.1%})")


if __name__ == "__main__":
    main()
