"""Weights on disk: half-precision safetensors, which load without running any code."""

from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from measurements.network.detector import Detector

SHIPPED_WEIGHTS = Path(__file__).with_name("weights.safetensors")


class WeightsError(ValueError):
    """A file that does not hold this detector's weights."""


def load_detector(path: Path) -> Detector:
    model = Detector()
    try:
        model.load_state_dict(load_file(path))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise WeightsError(f"{path} does not hold weights from `cobbtrack train`.") from error
    for parameter in model.parameters():
        if parameter.ndim == 4:
            parameter.data = parameter.data.contiguous(memory_format=torch.channels_last)
    return model


def read_notes(path: Path) -> dict[str, str]:
    with safe_open(path, "pt") as weights:
        return dict(weights.metadata() or {})


def save_detector(model: Detector, path: Path, notes: dict[str, str]) -> None:
    tensors = {
        name: (t.half() if t.is_floating_point() else t).contiguous().cpu() for name, t in model.state_dict().items()
    }
    unfinished = path.with_suffix(".part")
    save_file(tensors, unfinished, notes)
    unfinished.replace(path)
