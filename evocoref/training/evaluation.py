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
    results: dict[str, list[Resolution]] = defaultdict(list)
    for fold in folds:
        for name, linker in {**fold.baselines, trained_name: fold.trained}.items():
            results[name] += _resolve(linker, fold.gold)
    resolutions = results[trained_name]
    resolved = defaultdict(list, {name: [r.document for r in found] for name, found in results.items()})
    scores = {name: _scores(gold, found) for name, found in results.items() if found}
    fitted = {}
    if held_out:
        outcomes = [example for fold in folds for example in examples(fold.trained, fold.gold)]
        fitted = calibration.fit(outcomes, folds[0].trained.calibration)
    return Evaluation(gold, held_out, resolved, scores, resolutions, fitted)


def _scores(gold: Sequence[Document], resolutions: Sequence[Resolution]) -> scoring.Scores:
    """Score resolutions. Their links are the chosen ones, as in the fitness, and not a chain's neighbours."""
    scores = scoring.score((key, found.document) for key, found in zip(gold, resolutions, strict=True))
    scores.links = scoring.Metric()
    for kind in by_kind(zip(gold, resolutions, strict=True)).kinds.values():
        scores.links.add((kind.found, kind.key_total), (kind.right, kind.response_total))
    return scores


def _resolve(linker: VoteLinker, documents: Sequence[Document]) -> list[Resolution]:
    return [resolution for batch in batches(documents) for resolution in linker.pipe(batch)]
