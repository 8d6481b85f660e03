"""Labelled corpora: the bundled one, public ones to download, and their statistics."""
