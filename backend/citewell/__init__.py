"""Citewell: a self-hosted knowledge-base assistant that shows its evidence."""

import os

# ONNX Runtime reports to Microsoft unless this is set before it loads, in whichever process that happens.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
