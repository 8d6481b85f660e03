"""Carrying a search over to other votes: its chromosomes are mapped by gene name, and scored again."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution.backends import open_counter
from evocoref.evolution.checkpoint import SearchProgress
from evocoref.evolution.engines import make_engine
from evocoref.evolution.engines.protocol import objectives_of
from evocoref.evolution.engines.randomness import seeded
from evocoref.evolution.fitness import evaluate
from evocoref.evolution.objective import Objective
from evocoref.evolution.records import Generation, Labelled
from evocoref.evolution.settings import SearchSettings
from evocoref.evolution.space import Space
from evocoref.voting.ballots import POINTS


def migrate(
    progress: SearchProgress,
    old_genes: Sequence[str] | None,
    train: Labelled,
    space: Space,
    settings: SearchSettings,
    *,
    defaults: NDArray,
    dev: Labelled | None,
    choose_on_dev: bool,
) -> SearchProgress:
    """Map a generation to the genes of `train`, and score it again. New genes take the weights in `defaults`.

    Without `old_genes` nothing can be mapped, so the population starts afresh. `dev` has `train`'s genes.
    """
    if progress.latest is None or progress.chosen is None:
        return progress
    number, engine = progress.latest.generation, make_engine(space, settings)
    default = space.confine(defaults * POINTS)
    with seeded(settings.seed, number, user_code=bool(settings.user_parts)) as generator:
        population, state = engine.ask({}, generator)
        chosen = population[0]
        if old_genes is not None:
            places = {gene: place for place, gene in enumerate(old_genes)}
            carry = partial(_carry, np.array([places.get(gene, -1) for gene in train.ballots.genes]))
            chosen = space.confine(carry(progress.chosen, default))
            if settings.engine == "cma":
                state = state | {"mean": default.astype(float), "step": progress.engine["step"]}
                for name in ("mean", "variances", "step_path", "path"):
                    state[name] = carry(progress.engine[name], state[name])
                population, state = engine.ask(state, generator)
            elif "chromosomes" in progress.engine:
                population = space.confine(carry(progress.engine["chromosomes"], default))
            else:  # the state of any other engine is unknown, so it starts again beside the best so far
                population[0] = chosen

    local = replace(settings, backend="threads", scheduler=None)  # one generation is not worth a cluster
    fitnesses = settings.fitness, *objectives_of(engine)
    with open_counter(train, (space.lower / POINTS, space.upper / POINTS), local, fitnesses) as counter:
        objective = Objective(train, counter, fitnesses, settings.pull, space.start)
        columns, chosen_fitness = objective(population), objective(chosen[None])[0, 0]
    scores = columns[:, 0]
    if settings.engine != "cma":  # CMA would move its mean, as if this were one more generation
        with seeded(settings.seed, number, 1, user_code=bool(settings.user_parts)):
            state = engine.tell(state, population, columns[:, 1:] if objectives_of(engine) else scores)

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
        population_best=float(scores.max()),
        gained_in=number,
    )


def _carry(sources: NDArray, values: NDArray, defaults: NDArray) -> NDArray:
    """Reorder the last axis from the old genes to the new. A gene whose source is -1 takes its default."""
    return np.where(sources >= 0, values[..., sources], defaults)
