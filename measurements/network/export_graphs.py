"""Writes the detector's layers for ONNX Runtime. After changing them: python -m measurements.network.export_graphs"""

from typing import Any

import torch
from torch import Tensor, nn

from measurements.network.detector import load_detector
from measurements.network.engines import GRAPHS
from measurements.network.weights import SHIPPED_WEIGHTS


class _Method(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        # Trained, because the exporter merges tensors that are equal, as untrained ones are.
        self.detector, self.name = load_detector(SHIPPED_WEIGHTS), name

    def forward(self, *inputs: Tensor) -> Any:
        return getattr(self.detector, self.name)(*inputs)


def export_graphs() -> None:
    sides = {2: "rows", 3: "columns"}
    graphs = {
        "maps": ("forward", {"films": (torch.rand(1, 1, 64, 96), sides)}),
        "refine": (
            "refine",
            {"features": (torch.rand(1, 48, 16, 24), sides), "proposals": (torch.rand(1, 5, 4, 2), {1: "vertebrae"})},
        ),
    }
    for name, (method, inputs) in graphs.items():
        torch.onnx.export(
            _Method(method).eval(),
            tuple(example for example, _ in inputs.values()),
            GRAPHS / f"{name}.onnx",
            input_names=list(inputs),
            dynamic_axes={key: axes for key, (_, axes) in inputs.items()},
            opset_version=17,
            dynamo=False,
            # The weights stay inputs, under their own names.
            export_params=False,
            do_constant_folding=False,
        )


if __name__ == "__main__":
    export_graphs()
