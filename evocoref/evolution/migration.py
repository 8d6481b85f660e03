"""Carrying a search over to other votes: its chromosomes are mapped by gene name, and scored again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution.backends import open_counter
from evocoref.evolution.checkpoint import Progress
from evocoref.evolution.engines import make_engine
from evocoref.evolution.engines.randomness import seeded
from evocoref.evolution.fitness import evaluate
from evocoref.evolution.objective import Objective
from evocoref.evolution.records import Generation, Labelled
from evocoref.evolution.settings import SearchSettings
from evocoref.evolution.space import Space
from evocoref.voting.ballots import POINTS


def migrate(
    progress: Progress,
    old_genes: Sequence[str] | None,
    train: Labelled,
    space: Space,
    settings: SearchSettings,
    *,
    defaults: NDArray,
    dev: Labelled | None,
    choose_on_dev: bool,
) -> Progress:
    """The same generation over the genes of `train`, of which the new ones take the weights in `defaults`.

    Without `old_genes` nothing can be mapped, so the population is a first one. `dev` has `train`'s genes.
    """
    if progress.latest is None or progress.chosen is None:
        return progress
    number, engine = progress.latest.generation, make_engine(space, settings)
    default = space.confine(defaults * POINTS)
    with seeded(settings.seed, number) as generator:
        population, state = engine.begin(generator)
        chosen = population[0]
        if old_genes is not None:
            genes = _GeneMap(old_genes, train.ballots.genes)
            chosen = space.confine(genes.carry(progress.chosen, default))
            if settings.engine == "cma":
                state = state | {"mean": default.astype(float), "step": progress.engine["step"]}
                for name in ("mean", "variances", "step_path", "path"):
                    state[name] = genes.carry(progress.engine[name], state[name])
                population, state = engine.propose(state, generator)
            else:
                population = space.confine(genes.carry(progress.engine["chromosomes"], default))

    local = replace(settings, backend="threads", scheduler=None)  # one generation is not worth a cluster
    with open_counter(train, (space.lower / POINTS, space.upper / POINTS), local) as counter:
        objective = Objective(train, counter, settings, space.start)
        scores, [chosen_fitness] = objective(population), objective(chosen[None])
    if settings.engine != "cma":  # CMA would move its mean, as if this were one more generation
        state = engine.learn(state, population, scores)

    finalists = np.array([chosen, population[scores.argmax()]])
    fitness = np.array([chosen_fitness, scores.max()])
    on_dev = None if dev is None else evaluate(dev, finalists / POINTS, settings.fitness)
    criterion = on_dev if choose_on_dev and on_dev is not None else fitness
    dev_score = None if on_dev is None else float(on_dev[fitness.argmax()])
    return replace(
        progress,
        latest=Generation(number, float(fitness.max()), float(scores.mean()), float(scores.min()), dev_score),
        engine=state,
        chosen=finalists[criterion.argmax()],
        chosen_in=number,  # so --patience counts from here
        chosen_score=float(criterion.max()),
        evaluations=progress.evaluations + objective.evaluations,
    )


class _GeneMap:
    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        places = {gene: place for place, gene in enumerate(old)}
        self._sources = np.array([places.get(gene, -1) for gene in new])

    def carry(self, values: NDArray, defaults: NDArray) -> NDArray:
        """Values by old gene, along the last axis, as values by new gene."""
        return np.where(self._sources >= 0, values[..., self._sources], defaults)
