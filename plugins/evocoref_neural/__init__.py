"""What the networks on text and on graphs share. Importing this package does not load torch."""

import os

# Unless this is set before ONNX Runtime is imported, it writes a device id and queues events for upload.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Hugging Face's client would describe this machine's libraries and tools in each request for a file.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
