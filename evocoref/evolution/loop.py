"""The search: one loop for every engine, with its history, early stopping and checkpoints."""

import logging
import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evocoref.errors import EvocorefError
from evocoref.evolution.backends import open_counter
from evocoref.evolution.checkpoint import SearchCheckpoint, SearchProgress, identify, read, save
from evocoref.evolution.engines import make_engine
from evocoref.evolution.engines.protocol import Engine, State, objectives_of
from evocoref.evolution.engines.randomness import seeded
from evocoref.evolution.fitness import PopulationCounts, Totals, count, make_shard
from evocoref.evolution.interrupts import deferred_interrupt
from evocoref.evolution.objective import Objective, ScoreCache
from evocoref.evolution.records import Generation, Labelled, Population, SearchResult
from evocoref.evolution.settings import MAX_WEIGHTS, SearchSettings
from evocoref.evolution.space import Space
from evocoref.voting.ballots import POINTS

CHECKPOINT_SECONDS = 1.0
CHECKPOINT_SHARE = 0.02  # the most of a search's time that goes on checkpoints, which grow with its cache
IDLE_GENERATIONS = 200  # give up on a budget after this many generations without a new chromosome
DIVERSITY_GENES = 256  # diversity samples at most this many genes, since all would cost as much as scoring

log = logging.getLogger("evocoref")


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
    on_population: Callable[[Population], None] | None = None,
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
    progress, history, cache = SearchProgress(), list[Generation](), ScoreCache()
    if checkpoint and resume:
        stored = read(checkpoint, train, dev)
        stored.check_identity(checkpoint, identity)
        stored.check_limits(checkpoint, settings)
        progress, history, cache = stored.progress, stored.history, stored.cache
    engine = make_engine(space, settings)
    fitnesses = settings.fitness, *objectives_of(engine)

    def save_progress(saved: SearchProgress, scores: ScoreCache) -> float:
        """Write the checkpoint, and return the time at which the next is due."""
        now = time.perf_counter()
        if checkpoint:
            save(checkpoint, SearchCheckpoint(identity, saved, history, train.ballots.genes, inputs, scores))
        return now + min(max((time.perf_counter() - now) / CHECKPOINT_SHARE, 1), 10) * CHECKPOINT_SECONDS

    save_at = save_progress(progress, cache)
    resumable = progress  # omits a generation that the budget cut short, so a resumed run redoes it whole
    bounds = space.lower / POINTS, space.upper / POINTS
    with (
        suppress(KeyboardInterrupt),
        open_counter(train, bounds, settings, fitnesses) as counter,
        deferred_interrupt() as stop,
    ):
        score_dev = _dev_scorer(dev, bounds, settings.fitness)
        objective = Objective(train, counter, fitnesses, settings.pull, space.start)
        objective.evaluations, objective.cache = progress.evaluations, cache
        began = time.perf_counter() - progress.seconds
        try:
            while not _is_finished(progress, history, settings) and not (
                stop.is_set() and progress.completed
            ):
                chromosomes, scores, state = _ask_and_tell(progress, engine, objective, settings)
                told = progress if state is None else _with_state(progress, state, scores, settings.restart)
                told = replace(told, evaluations=objective.evaluations, seconds=time.perf_counter() - began)
                advanced = _with_generation(told, chromosomes, scores, score_dev, choose_on_dev)
                assert advanced.latest is not None
                history.append(advanced.latest)
                progress, resumable = advanced, resumable if state is None else advanced
                if time.perf_counter() >= save_at:
                    save_at = save_progress(resumable, objective.cache_at(resumable.evaluations))
                if on_generation:
                    on_generation(advanced.latest)
                if on_population:
                    number = advanced.latest.generation
                    on_population(Population(number, train.ballots.genes, chromosomes / POINTS, scores))
        finally:
            save_progress(resumable, objective.cache_at(resumable.evaluations))
    if progress.chosen is None:
        raise KeyboardInterrupt  # before anything was scored
    if _is_idle(history, settings):
        message = "The search stopped at %s of %s evaluations, since it found no new chromosome to score"
        log.warning(message, f"{progress.evaluations:,}", f"{settings.evaluations:,}")
    survivors = progress.engine.get("chromosomes", progress.chosen[None]) if len(fitnesses) > 1 else None
    return SearchResult(
        weights=progress.chosen / POINTS,
        generation=progress.chosen_in,
        history=history[: progress.completed],
        evaluations=progress.evaluations,
        search_seconds=progress.seconds,
        interrupted=not _is_finished(progress, history, settings),
        survivors=None if survivors is None else survivors / POINTS,
    )


def _is_finished(progress: SearchProgress, history: list[Generation], settings: SearchSettings) -> bool:
    return (
        (settings.generations is not None and progress.completed > settings.generations)
        or 0 < settings.evaluations <= progress.evaluations
        or 0 < settings.patience <= progress.completed - 1 - progress.chosen_in
        or _is_idle(history, settings)
    )


def _is_idle(history: list[Generation], settings: SearchSettings) -> bool:
    """Whether a search with no limit of generations has stopped finding new chromosomes, as with --pm 0."""
    if settings.generations is not None or len(history) <= IDLE_GENERATIONS:
        return False
    return history[-1 - IDLE_GENERATIONS].evaluations == history[-1].evaluations is not None


def _ask_and_tell(
    progress: SearchProgress, engine: Engine, objective: Objective, settings: SearchSettings
) -> tuple[NDArray, NDArray, State | None]:
    """Run one generation. Returns its chromosomes, their fitness, and the engine's new state.

    If the budget runs out, only the chromosomes within it are returned, and there is no new state.
    """
    number, parts = progress.completed, set(settings.user_parts)
    state = {} if progress.population_best is None else progress.engine
    with seeded(settings.seed, number, user_code=bool(parts - {"fitness"})) as generator:
        chromosomes, state = engine.ask(state, generator)
    scores = objective(chromosomes, settings.evaluations)
    if len(scores) < len(chromosomes):
        return chromosomes[: len(scores)], scores[:, 0], None
    with seeded(settings.seed, number, 1, user_code=True) if "engine" in parts else nullcontext():
        state = engine.tell(state, chromosomes, scores[:, 1:] if objectives_of(engine) else scores[:, 0])
    return chromosomes, scores[:, 0].copy(), state


def _with_state(progress: SearchProgress, state: State, scores: NDArray, restart: int) -> SearchProgress:
    """Take the engine's new state, and note whether its population has gained or is due to restart."""
    number, best = progress.completed, float(scores.max())
    if progress.population_best is None or best > progress.population_best:
        return replace(progress, engine=state, population_best=best, gained_in=number)
    stalled = 0 < restart <= number - progress.gained_in
    return replace(progress, engine=state, population_best=None if stalled else progress.population_best)


def _with_generation(
    progress: SearchProgress,
    chromosomes: NDArray,
    scores: NDArray,
    score_dev: Callable[[NDArray], float | None],
    choose_on_dev: bool,
) -> SearchProgress:
    """Record a scored generation, and choose its fittest chromosome if that is the best so far."""
    number, previous = progress.completed, progress.latest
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
    sample = chromosomes[:, :: -(-chromosomes.shape[1] // DIVERSITY_GENES)]
    diversity = float(np.std(sample, axis=0).mean()) / POINTS
    return replace(
        progress, latest=Generation(number, best, mean, worst, dev, diversity, progress.evaluations)
    )


def _dev_scorer(
    dev: Labelled | None, bounds: tuple[NDArray, NDArray], fitness: str
) -> Callable[[NDArray], float | None]:
    if dev is None:
        return lambda chromosome: None
    shard = make_shard(dev, range(len(dev.ballots.documents) - 1), bounds, [fitness])
    totals = Totals.of(dev)
    return lambda row: float(
        PopulationCounts(totals, partial(count, shard, row[None]), 1).fitness(fitness)[0]
    )
