"""Labelled corpora: CoNLL-U, CoNLL-2012 and brackets."""
