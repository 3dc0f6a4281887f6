"""What `cobbtrack train` does, once it is known that torch is installed."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import torch
from rich.console import Console
from rich.progress import Progress as ProgressBar

from measurements.cli.evaluate import write_evaluation
from measurements.network.detector import save_detector
from measurements.network.reader import FilmReader
from measurements.training import trainer
from measurements.training.evaluation import read_cases, uncertainty_scale
from measurements.training.labelled import LabelError, LabelledFilm, patient_folds, read_labelled_set
from measurements.training.samples import Source

HELD_OUT_ONE_IN = 5


def _orderly(path: Path) -> list[LabelledFilm]:
    films = read_labelled_set(path)
    if disorderly := sum(not film.is_orderly for film in films):
        click.echo(f"{path}: left out {disorderly} of {len(films)} films, whose labels are out of order.", err=True)
    return [film for film in films if film.is_orderly]


def _source(argument: str) -> Source:
    match = re.fullmatch(r"(.*?)(?:,(\d*\.?\d+))?(?:,(\d*\.?\d+))?", argument)
    assert match is not None
    films = _orderly(Path(match[1]))
    return Source(films, float(match[2] or len(films)), float(match[3] or 1))


def _run(
    sources: Sequence[Source],
    validation: Sequence[LabelledFilm],
    recipe: trainer.Recipe,
    blend: tuple[Path, float],
    out: Path,
) -> Path:
    validation = [film for film in validation if len(film.corners)]
    held_out = {film.patient for film in validation}
    sources = [
        replace(source, films=[film for film in source.films if film.patient not in held_out]) for source in sources
    ]
    sources = [source for source in sources if source.films and source.share]
    if not validation or not sources:
        raise LabelError("Training and validation each need labelled films, of different patients.")
    with ProgressBar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Training", total=recipe.steps)

        def report(progress: trainer.Progress) -> None:
            bar.update(task, completed=progress.step, description=f"Training, loss {progress.loss:.2f}")
            if progress.validation:
                bar.console.print(
                    f"Step {progress.step} of {recipe.steps}: validation loss {progress.validation['loss']:.3f}"
                )

        best = trainer.train(sources, validation, recipe, out, report)
    model, weights = trainer.blended(best, *blend), out / "weights.safetensors"
    save_detector(model, weights, {})
    if scale := uncertainty_scale(weights, validation):
        save_detector(model, weights, {"uncertainty_scale": f"{scale:.3f}"})
    else:
        click.echo("Too few validation films to calibrate an uncertainty: these weights will state none.", err=True)
    return weights


def _cross_validate(
    sources: Sequence[Source], folds: int, recipe: trainer.Recipe, blend: tuple[Path, float], out: Path
) -> None:
    cases = []
    for number, tested in enumerate(patient_folds(sources[0].films, folds, recipe.seed), 1):
        # A fold's own films must not choose when to stop, so its validation films come from the rest.
        patients = {film.patient for film in tested}
        rest = [
            replace(source, films=[film for film in source.films if film.patient not in patients]) for source in sources
        ]
        weights = _run(
            rest,
            patient_folds(rest[0].films, HELD_OUT_ONE_IN - 1, recipe.seed)[0],
            recipe,
            blend,
            out / f"fold-{number}",
        )
        cases += read_cases(FilmReader(weights), tested)
    write_evaluation(cases, out)


def run_training(
    sets: Sequence[str], out: Path, validation: Path | None, folds: int | None, settings: dict[str, Any]
) -> None:
    has_gpu = torch.cuda.is_available()
    if settings["device"] is None:
        settings["device"] = "cuda" if has_gpu else "cpu"
    if settings["device"] == "cuda" and not has_gpu:
        raise click.UsageError("No GPU is available. Use --device cpu.")
    blend = (settings.pop("blend_with") or settings["start"], settings.pop("blend"))
    sources, recipe = [_source(argument) for argument in sets], trainer.Recipe(**settings)
    if folds:
        _cross_validate(sources, folds, recipe, blend, out)
        return
    held_out = _orderly(validation) if validation else patient_folds(sources[0].films, HELD_OUT_ONE_IN, recipe.seed)[0]
    click.echo(f"The weights are in {_run(sources, held_out, recipe, blend, out)}. Point COBBTRACK_WEIGHTS at them.")
