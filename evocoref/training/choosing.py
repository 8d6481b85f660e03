"""Comparing a run's weights on its held-out documents, and choosing between the fit and evolution."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution import Labelled, evaluate
from evocoref.evolution.fitness import measure
from evocoref.model import Model
from evocoref.scoring import Metric, Scores
from evocoref.voting.heuristics import heuristic_of

OVERALL = ("f1", "accuracy", "conll", "lea")  # the other fitnesses raise one score at the cost of another


def weights_on(data: Labelled, models: Sequence[Model]) -> NDArray:
    """Each model's weights as a row, over the genes of some data."""
    return np.array([[model.weights.get(gene, 0.0) for gene in data.ballots.genes] for model in models])


def link_scores(data: Labelled, models: Sequence[Model]) -> list[Metric]:
    """Score each model's links as the search does, so that its progress and its table show one figure."""
    counts = measure(data, weights_on(data, models))
    columns = (counts[name].tolist() for name in ("right_links", "gold_links", "right_links", "links"))
    return list(map(Metric, *columns))


def evolution_lost(
    data: Labelled, models: Mapping[str, Model], scores: Mapping[str, Scores], fitness: str
) -> bool:
    """Whether the evolved weights are worse than the gradient fit on data that neither was fitted to.

    They are if their fitness is lower. Under an OVERALL fitness, a lower link, CoNLL or names F1 counts too.
    """
    before, after = evaluate(data, weights_on(data, [models["start"], models["evolved"]]), fitness)
    fitted, evolved = ((s.links.f1, s.conll, s.names.f1) for s in (scores["start"], scores["evolved"]))
    return bool(after < before or (fitness in OVERALL and np.less(evolved, fitted).any()))


def ranked_heuristics(data: Labelled, model: Model, fitness: str) -> dict[str, float]:
    """The fitness that is lost when each heuristic's weights are set to 0, the largest loss first."""
    [weights] = weights_on(data, [model])
    names = list(dict.fromkeys(map(heuristic_of, model.weights)))
    owners = np.array(list(map(heuristic_of, data.ballots.genes)))
    without = [np.where(owners == name, 0.0, weights) for name in names]
    whole, *rest = evaluate(data, np.array([weights, *without]), fitness).tolist()
    losses = {name: whole - left for name, left in zip(names, rest, strict=True)}
    return dict(sorted(losses.items(), key=lambda item: -item[1]))
