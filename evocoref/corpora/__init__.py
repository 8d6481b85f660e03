"""Labelled corpora: what is in one, and where to get more."""
