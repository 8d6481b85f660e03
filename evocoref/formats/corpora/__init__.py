"""Formats with coreference labels: the CoNLL family, JSON Lines of clusters, brackets and labels files."""
