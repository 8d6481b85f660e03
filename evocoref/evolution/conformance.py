"""The test that every engine must pass, for the authors of engines to run too."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from evocoref.errors import EvocorefError
from evocoref.evolution.fitness import evaluate
from evocoref.evolution.loop import search
from evocoref.evolution.records import Labelled, SearchResult
from evocoref.evolution.settings import SearchSettings
from evocoref.voting.ballots import NONE, Answers, Ballots, Column, offsets_of

GENES, DOCUMENTS, CANDIDATES = 8, 200, 4


def check_engine(engine: Any, **settings: Any) -> None:
    """Run an engine on a small problem, and raise an EvocorefError that names the first rule it breaks.

    `engine` is an object or class with the ask-and-tell protocol, or the name of a built-in engine.
    """
    data, bounds = _problem()
    chosen = SearchSettings(**{"engine": engine, "population": 12, "generations": 30, "pm": 0.2} | settings)

    def run(start: Any = None, checkpoint: Path | None = None, resume: bool = False, **changes: Any) -> Any:
        changed = replace(chosen, **changes)
        return search(data, *bounds, changed, start=start, checkpoint=checkpoint, resume=resume)

    def require(holds: bool, rule: str) -> None:
        if not holds:
            raise EvocorefError(f"the engine {chosen.engine} does not conform: {rule}")

    whole = run()
    require(
        _same(run(), whole),
        "one seed must give one result. Draw from the generator that `ask` gets, and keep no state outside",
    )
    require(not _same(run(seed=1), whole), "another seed must give another search. Draw from the generator")
    with tempfile.TemporaryDirectory() as folder:
        run(checkpoint=Path(folder, "checkpoint.npz"), generations=chosen.generations // 2)  # type: ignore[operator]
        resumed = run(checkpoint=Path(folder, "checkpoint.npz"), resume=True)
    require(
        _same(resumed, whole),
        "a resumed run must end as an unbroken one. Keep all that changes in the state, and not on the "
        "engine, and do not read settings.generations",
    )
    require(
        whole.history[-1].best > whole.history[0].best,
        "fitness must rise. Higher scores are better, and weights are in thousandths",
    )
    seeded = run(start=whole.weights, generations=0, seed=1)
    require(
        seeded.history[0].best >= evaluate(data, whole.weights, chosen.fitness)[0],
        "the first population must include `space.start`, if there is one",
    )


def _same(first: SearchResult, second: SearchResult) -> bool:
    return first.history == second.history and np.array_equal(first.weights, second.weights)


def _problem() -> tuple[Labelled, tuple[np.ndarray, np.ndarray]]:
    """Make documents with one anaphor each, whose antecedent is the best candidate under hidden weights."""
    generator, size = np.random.default_rng(0), CANDIDATES + 1
    votes = generator.integers(0, 2, (GENES, DOCUMENTS * CANDIDATES), np.uint8)
    best = (np.linspace(-1, 1, GENES) @ votes).reshape(DOCUMENTS, CANDIDATES).argmax(axis=1)
    anaphors = np.arange(DOCUMENTS) * size + CANDIDATES
    candidates = (anaphors[:, None] - 1 - np.arange(CANDIDATES)).astype(np.int32)
    anaphoric = np.isin(np.arange(DOCUMENTS * size), anaphors)
    chains = np.full(DOCUMENTS * size, NONE, np.int32)
    chains[anaphors] = chains[anaphors - 1 - best] = np.arange(DOCUMENTS)
    genes = [f"vote_{gene}" for gene in range(GENES)]
    columns = [
        Column(name, votes[gene], np.full(2, gene, np.int32), np.array([0.0, 1.0]))
        for gene, name in enumerate(genes)
    ]
    documents, offsets = offsets_of([size] * DOCUMENTS), offsets_of(anaphoric * CANDIDATES)
    traits = np.zeros((len(chains), 0), np.int32)
    ballots = Ballots(genes, documents, offsets, candidates.ravel(), columns, [], 0.0, traits)
    answers = Answers(chains, anaphoric, np.full(DOCUMENTS, 2, np.int32), np.arange(DOCUMENTS + 1))
    return Labelled(ballots, answers), (-np.ones(GENES), np.ones(GENES))
