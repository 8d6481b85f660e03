"""Rebuilding threads from loose posts."""
