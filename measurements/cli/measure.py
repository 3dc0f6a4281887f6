"""`cobbtrack measure`."""

import json
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

import click
from PIL import Image
from rich.console import Console
from rich.table import Column, Table

from measurements.cli.options import FOLDER, plain_errors, weights_option, with_progress
from measurements.imaging.film import Film
from measurements.network.reader import FilmReader
from measurements.reports.overlay import Marking, annotate
from measurements.spine.curves import Curve
from measurements.spine.geometry import whole_degrees
from measurements.spine.levels import Side, curve_name, patient_side
from measurements.spine.reading import Reading


def _side(curve: Curve, reading: Reading) -> Side | None:
    return reading.facing and patient_side(curve.convexity, reading.facing)


def _as_json(file: str, reading: Reading) -> dict[str, Any]:
    curves = [
        {
            "angle": c.angle_deg,
            "uncertainty": c.uncertainty_deg,
            "upper": c.upper,
            "apex": c.apex,
            "lower": c.lower,
            "region": c.region,
            "side": _side(c, reading),
        }
        for c in reading.curves
    ]
    facts = {
        "status": reading.status,
        "message": reading.message,
        "major_angle": reading.major_angle_deg,
        "partial": reading.is_partial,
    }
    return {"file": file, **facts, "curves": curves, "vertebrae": [asdict(vertebra) for vertebra in reading.vertebrae]}


def _as_row(file: str, reading: Reading) -> list[str]:
    curves = [
        f"{curve_name(_side(c, reading), c.region, c.upper, c.lower)}, {whole_degrees(c.angle_deg)}°"
        + (f" ± {whole_degrees(c.uncertainty_deg)}" if c.uncertainty_deg else "")
        for c in reading.curves
    ]
    major = "" if reading.major_angle_deg is None else f"{whole_degrees(reading.major_angle_deg)}°"
    return [file, reading.status.replace("_", " "), major, "\n".join(filter(None, [*curves, reading.message]))]


def _save_overlay(folder: Path, file: str, reading: Reading, film: Film, written: set[Path]) -> None:
    markings = [
        Marking(c.upper_line, c.lower_line, c.convexity, f"{whole_degrees(c.angle_deg)}°\n{c.upper}–{c.lower}")
        for c in reading.curves
    ]
    caption = f"Automatic, unreviewed: {reading.status.replace('_', ' ')}"
    names = (folder / f"{Path(file).stem}-cobb{f'-{n}' * (n > 1)}.png" for n in count(1))
    written.add(path := next(name for name in names if name not in written))
    annotate(Image.fromarray(film.pixels), film.size[1], reading.vertebrae, markings, reading.facing, caption).save(
        path, compress_level=2
    )


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="One line for each file, in order, also for a bad one.")
@click.option("--overlay", type=FOLDER, help="Write annotated pictures to this folder.")
@weights_option
@plain_errors()
def measure(files: tuple[str, ...], as_json: bool, overlay: Path | None, weights: Path | None) -> None:
    if overlay:
        overlay.mkdir(parents=True, exist_ok=True)
    reader, written = FilmReader(weights), set[Path]()
    table = Table(
        Column("File", overflow="fold"),
        "Status",
        Column("Major", justify="right"),
        "Curves",
        caption="Not a cleared medical device.",
    )
    for file in with_progress(files, "Measuring", is_shown=not as_json):
        reading, film = reader.read_path(Path(file))
        if overlay and film and reading.curves:
            _save_overlay(overlay, file, reading, film, written)
        if as_json:
            click.echo(json.dumps(_as_json(file, reading)))
        else:
            table.add_row(*_as_row(click.format_filename(file), reading))
    if not as_json:
        Console(markup=False, emoji=False).print(table)
