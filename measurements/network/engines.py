"""Running the detector. On a CPU, ONNX Runtime is faster than torch and needs a fraction of its memory."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime

from measurements.network.layout import Engine, Maps
from measurements.network.weights import WeightsError, read_weights
from measurements.spine.geometry import Floats

logger = logging.getLogger(__name__)

GRAPHS = Path(__file__).with_name("graphs")


class OnnxEngine:
    """The graphs are the detector's layers without weights, so any weights from training fit them."""

    def __init__(self, weights: Path) -> None:
        tensors, _ = read_weights(weights)
        options = onnxruntime.SessionOptions()
        # A mirrored pair takes a core each. Threads that share a layer wait for each other on a busy machine.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan and a buffer for every size of frame
        sessions = []
        for name in ("maps", "refine"):
            model = onnx.load(GRAPHS / f"{name}.onnx")
            for needed in [value for value in model.graph.input if value.name.startswith("detector.")]:
                tensor = tensors.get(needed.name.removeprefix("detector."))
                if tensor is None or list(tensor.shape) != [
                    size.dim_value for size in needed.type.tensor_type.shape.dim
                ]:
                    raise WeightsError(weights)
                model.graph.initializer.append(onnx.numpy_helper.from_array(tensor.astype(np.float32), needed.name))
                model.graph.input.remove(needed)
            sessions.append(onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"]))
        self._maps, self._refine = sessions

    def maps(self, film: Floats) -> Maps:
        features, dense, view = self._maps.run(None, {"films": np.ascontiguousarray(film[None, None])})
        return Maps(features, dense[0], view[0])

    def refine(self, features: Any, proposals: Floats) -> tuple[Floats, Floats]:
        corners, log_errors = self._refine.run(
            None, {"features": features, "proposals": proposals[None].astype(np.float32)}
        )
        return corners[0], log_errors[0]


def has_gpu_driver() -> bool:
    return Path("/dev/nvidiactl").exists() or Path("/dev/dxg").exists()


def best_engine(weights: Path) -> Engine:
    # Importing torch just to ask costs 600 MB, so it is asked only where there is a driver.
    if has_gpu_driver():
        try:
            from measurements.network.torch_engine import TorchEngine

            return TorchEngine(weights, "cuda")
        except Exception as error:  # torch may be absent, built without CUDA or too new for the driver
            logger.info("Films are measured on the CPU, since torch cannot use the GPU: %r", error)
    return OnnxEngine(weights)
