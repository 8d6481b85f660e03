"""From a model and documents to chains."""
