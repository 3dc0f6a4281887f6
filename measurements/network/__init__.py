"""The vertebra detector, its weights, and the reading of one film with it."""

import os

# ONNX Runtime reads this once, on import. Without it, it writes a device id and reports to its maker (its Privacy.md).
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
