"""The search: one loop for every engine, with its history, early stopping and checkpoints."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from evocoref.errors import EvocorefError
from evocoref.evolution.backends import open_counter
from evocoref.evolution.checkpoint import SearchCheckpoint, SearchProgress, identify, read, save
from evocoref.evolution.engines import make_engine
from evocoref.evolution.engines.protocol import Engine
from evocoref.evolution.engines.randomness import seeded
from evocoref.evolution.fitness import Totals, count, make_shard, ratio
from evocoref.evolution.interrupts import deferred_interrupt
from evocoref.evolution.objective import Objective
from evocoref.evolution.records import Generation, Labelled, SearchResult
from evocoref.evolution.settings import MAX_WEIGHTS, SearchSettings
from evocoref.evolution.space import Space
from evocoref.voting.ballots import POINTS

CHECKPOINT_SECONDS = 1.0


def search(
    train: Labelled,
    lower: NDArray,
    upper: NDArray,
    settings: SearchSettings,
    *,
    start: NDArray | None = None,
    dev: Labelled | None = None,
    choose_on_dev: bool = False,
    checkpoint: Path | None = None,
    resume: bool = False,
    on_generation: Callable[[Generation], None] | None = None,
    inputs: Mapping[str, Any] | None = None,
) -> SearchResult:
    """Evolve weights within bounds, from `start` and mutated copies of it, or else from random weights.

    The result is the fittest chromosome. With `choose_on_dev`, each new fittest is scored on `dev`, and the
    best of those is the result. Ctrl-C ends the search after this generation, and a second one at once.
    `inputs` is stored in the checkpoint, as the caller's record of what the data was made from.
    """
    space = Space.of(len(train.ballots.genes), lower, upper, start)
    if settings.population * (genes := len(train.ballots.genes)) > MAX_WEIGHTS:
        cause = f"{settings.population:,} chromosomes of {genes:,} genes would not fit in memory"
        raise EvocorefError(f"{cause}. Lower --population to {MAX_WEIGHTS // genes:,} or less")
    if choose_on_dev and dev is None:
        raise EvocorefError("choosing a generation on dev needs --dev")
    if resume and checkpoint is None:
        raise EvocorefError("--resume needs the folder of the run to resume")
    dev = dev and dev.with_genes(train.ballots.genes)
    identity = identify(train, dev, space, settings, choose_on_dev) if checkpoint else {}
    progress, history = SearchProgress(), list[Generation]()
    if checkpoint and resume:
        stored = read(checkpoint, train, dev)
        stored.check_identity(checkpoint, identity)
        stored.check_generations(checkpoint, settings.generations)
        progress, history = stored.progress, stored.history

    def save_progress() -> float:
        """Write the checkpoint, and return the time."""
        if checkpoint:
            save(checkpoint, SearchCheckpoint(identity, progress, history, train.ballots.genes, inputs))
        return time.perf_counter()

    def finished() -> bool:
        without_gain = progress.completed - 1 - progress.chosen_in
        return progress.completed > settings.generations or 0 < settings.patience <= without_gain

    saved_at = save_progress()
    bounds = space.lower / POINTS, space.upper / POINTS
    with (
        suppress(KeyboardInterrupt),
        open_counter(train, bounds, settings) as counter,
        deferred_interrupt() as stop,
    ):
        score_dev = _dev_scorer(dev, bounds, settings.fitness)
        objective = Objective(train, counter, settings, space.start)
        objective.evaluations = progress.evaluations
        engine = make_engine(space, settings)
        began = time.perf_counter() - progress.seconds
        try:
            while not finished() and not (stop.is_set() and progress.completed):
                advanced = _advance(progress, engine, objective, score_dev, choose_on_dev, settings.seed)
                assert advanced.latest is not None
                history.append(advanced.latest)
                progress = replace(
                    advanced, evaluations=objective.evaluations, seconds=time.perf_counter() - began
                )
                if time.perf_counter() - saved_at >= CHECKPOINT_SECONDS:
                    saved_at = save_progress()
                if on_generation:
                    on_generation(advanced.latest)
        finally:
            save_progress()
    if progress.chosen is None:
        raise KeyboardInterrupt  # before anything was scored
    return SearchResult(
        weights=progress.chosen / POINTS,
        generation=progress.chosen_in,
        history=history[: progress.completed],
        evaluations=progress.evaluations,
        search_seconds=progress.seconds,
        interrupted=not finished(),
    )


def _advance(
    progress: SearchProgress,
    engine: Engine,
    objective: Objective,
    score_dev: Callable[[NDArray], float | None],
    choose_on_dev: bool,
    seed: int,
) -> SearchProgress:
    """Run one generation: ask the engine for chromosomes, score them, and tell it the scores."""
    number, previous = progress.completed, progress.latest
    with seeded(seed, number) as generator:
        chromosomes, state = (
            engine.propose(progress.engine, generator) if previous else engine.begin(generator)
        )
    scores = objective(chromosomes)
    state = engine.learn(state, chromosomes, scores)
    best, fittest = float(scores.max()), chromosomes[scores.argmax()]
    if previous is None or best > previous.best:
        dev = score_dev(fittest)
        score = dev if choose_on_dev and dev is not None else best
        if score > progress.chosen_score:
            progress = replace(progress, chosen=fittest.copy(), chosen_in=number, chosen_score=score)
    else:
        best, dev = previous.best, previous.dev
    worst = float(scores.min())
    mean = min(max(float(scores.mean()), worst), best)  # rounding could put it just outside
    return replace(progress, latest=Generation(number, best, mean, worst, dev), engine=state)


def _dev_scorer(
    dev: Labelled | None, bounds: tuple[NDArray, NDArray], fitness: str
) -> Callable[[NDArray], float | None]:
    if dev is None:
        return lambda chromosome: None
    shard = make_shard(dev, range(len(dev.ballots.documents) - 1), bounds, fitness)
    totals = Totals.of(dev)
    return lambda chromosome: float(ratio(totals, count(shard, chromosome[None], fitness), fitness)[0])
