"""Mention alignment and coreference metrics, as in the CorefUD shared task."""

from evocoref.scoring.alignment import align
from evocoref.scoring.metrics import Metric, Scores, score

__all__ = ["Metric", "Scores", "align", "score"]
