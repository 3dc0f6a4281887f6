"""Weights on disk: half-precision safetensors, which load without running any code."""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

SHIPPED_WEIGHTS = Path(__file__).with_name("weights.safetensors")


class WeightsError(ValueError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} does not hold weights from `cobbtrack train`.")


def read_weights(path: Path) -> tuple[dict[str, NDArray[Any]], dict[str, str]]:
    """The tensors, and the notes that training left with them."""
    try:
        with safe_open(path, "numpy") as file:
            names = file.keys()
            return {name: file.get_tensor(name) for name in names}, dict(file.metadata() or {})
    except (OSError, SafetensorError, TypeError) as error:
        raise WeightsError(path) from error
