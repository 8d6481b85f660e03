"""A transformer that reads threads. Only `torch_runner` needs torch."""
