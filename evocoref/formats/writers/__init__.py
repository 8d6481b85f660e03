"""Resolutions, written in each output format."""
