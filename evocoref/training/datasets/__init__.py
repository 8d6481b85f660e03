"""Labelled corpora: the bundled one, public ones to fetch, and what is in a file."""
