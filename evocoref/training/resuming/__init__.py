"""Resuming a run whose votes have changed since its checkpoint, as they do with a new version of a set."""
