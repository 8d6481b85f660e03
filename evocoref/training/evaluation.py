"""Scoring a run's models on labelled documents, and calibrating the trained one on them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evocoref import scoring
from evocoref.document import Document
from evocoref.reports.breakdown import Breakdown, by_kind
from evocoref.resolution import Resolution
from evocoref.resolving import calibration
from evocoref.resolving.batches import batches
from evocoref.resolving.linker import VoteLinker
from evocoref.training.calibrating import examples


class ModelsToScore(NamedTuple):
    """Labelled documents, and the models to score on them. In cross-validation, each fold has one."""

    gold: Sequence[Document]
    baselines: Mapping[str, VoteLinker]
    trained: VoteLinker


@dataclass(frozen=True)
class Evaluation:
    gold: list[Document]
    held_out: bool  # whether the trained model never saw `gold`
    resolved: dict[str, list[Document]]  # by each model
    scores: dict[str, scoring.Scores]  # of each model, with the trained one last
    resolutions: list[Resolution]  # of the trained model
    calibration: dict[str, float]  # of the trained model; empty unless documents were held out

    def breakdown(self) -> Breakdown:
        """The trained model's scores by kind of anaphor, and its typical errors."""
        return by_kind(zip(self.gold, self.resolutions, strict=True))


def evaluate_models(folds: Sequence[ModelsToScore], trained_name: str, held_out: bool) -> Evaluation:
    """Score each model over all the folds. Only held-out documents calibrate the trained one."""
    gold = [document for fold in folds for document in fold.gold]
    resolved: dict[str, list[Document]] = defaultdict(list)
    for fold in folds:
        for name, linker in fold.baselines.items():
            resolved[name] += [result.document for result in _resolve(linker, fold.gold)]
    resolutions = [result for fold in folds for result in _resolve(fold.trained, fold.gold)]
    resolved[trained_name] = [result.document for result in resolutions]
    scores = {name: scoring.score(zip(gold, found, strict=True)) for name, found in resolved.items() if found}
    fitted = {}
    if held_out:
        outcomes = [example for fold in folds for example in examples(fold.trained, fold.gold)]
        fitted = calibration.fit(outcomes, folds[0].trained.calibration)
    return Evaluation(gold, held_out, resolved, scores, resolutions, fitted)


def _resolve(linker: VoteLinker, documents: Sequence[Document]) -> list[Resolution]:
    return [resolution for batch in batches(documents) for resolution in linker.pipe(batch)]
