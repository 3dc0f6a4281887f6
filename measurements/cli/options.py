"""What the commands that run the network share."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import click
from rich.console import Console
from rich.progress import track

from measurements.network.weights import WeightsError
from measurements.training.labelled import LabelError

T = TypeVar("T")
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
weights_option = click.option(
    "--weights", type=FILE, envvar="COBBTRACK_WEIGHTS", help="From `cobbtrack train`, instead of the shipped ones."
)


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (WeightsError, LabelError, OSError) as error:
        raise click.ClickException(str(error)) from error


def with_progress(items: Sequence[T], description: str, is_shown: bool = True) -> Iterable[T]:
    console = Console(stderr=True)
    return track(items, description, console=console, transient=True, disable=not (is_shown and console.is_terminal))
