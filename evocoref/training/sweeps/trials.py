"""The trials of a sweep. The main process prepares their data as `evolve` would, and workers search it."""

import hashlib
import json
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from evocoref.document import Document
from evocoref.errors import EvocorefError
from evocoref.evolution import Generation, Labelled, SearchSettings, evaluate
from evocoref.evolution.checkpoint import fingerprint
from evocoref.reports.sweep_tables import SweepRun
from evocoref.resolving.voter import Voter
from evocoref.training.adapting import GRADIENT
from evocoref.training.corpus import check_trainable, join_labelled, labelled
from evocoref.training.genes import by_gene
from evocoref.training.genome import Genome
from evocoref.training.inputs import held_out_count
from evocoref.training.plan import Setup
from evocoref.training.settings import RunSettings
from evocoref.training.sweeps.grid import Point
from evocoref.voting.heuristics import heuristic_of


class DocumentPool:
    """The documents from which trials draw theirs, with the votes that all the trials can share."""

    def __init__(self, setup: Setup) -> None:
        self.setup, voter = setup, setup.voter
        if voter.network and not setup.settings.dev:
            raise EvocorefError("a set with a network needs --dev: the network has seen the folds")
        if setup.settings.dev and not any(document.chains for document in setup.held_out_documents):
            raise EvocorefError("no labelled mention of --dev lies on its words, so nothing can be scored")
        parts = list(filter(None, (setup.train_documents, setup.held_out_documents)))
        cast = [labelled(part, voter) for part in parts]
        check_trainable(cast[0], parts[0], setup.search.fitness)
        # Ballots leave out any last documents that have no mention.
        parts = [part[: len(data.ballots.documents) - 1] for part, data in zip(parts, cast, strict=True)]
        self.documents = parts[0] if setup.settings.dev else [d for part in parts for d in part]
        self.datasets = cast if setup.settings.dev else [join_labelled(cast)]  # the documents', then dev's
        self._numbers = {id(document): number for number, document in enumerate(self.documents)}

        plan, genes, second_pass = setup.plan(self.datasets[0]), self.datasets[0].ballots.genes, None
        if voter.votes.has_second_pass:  # its digest must change if a heuristic of that pass is edited
            probe = replace(voter, first_pass=voter.first_pass or by_gene(genes, plan.baseline()))
            second_pass = fingerprint(labelled(setup.train_documents, probe))
        self.description = {
            "data": [(fingerprint(data), data.ballots.genes) for data in self.datasets],
            "second_pass": second_pass,
            "weights": [array.tolist() for array in (*plan.bounds, plan.baseline())],
            "init": setup.init and setup.init.weights,
            "gradient": {**GRADIENT, **voter.votes.gradient},
        }
        self.digest = _digest(self.description)

    def split(
        self, seed: int, fold: int | None, folds: int | None, share: float
    ) -> tuple[list[int], list[int]]:
        """The documents to train on and to hold out. A larger share includes every smaller one."""
        order = random.Random(seed).sample(range(len(self.documents)), len(self.documents))
        if self.setup.settings.dev:
            held = []
        elif fold and folds:
            held = order[fold - 1 :: folds]
        else:
            held = order[: held_out_count(len(order))]
        taken = set(held)
        rest = [document for document in order if document not in taken]
        return sorted(rest[: max(round(share * len(rest)), 1)]), sorted(held)

    def cast(self, documents: Sequence[Document], voter: Voter) -> Labelled:
        """The votes on the dev documents or on some of the pool's. Only a new second pass is cast again."""
        if voter.first_pass and voter != self.setup.voter:
            return labelled(documents, voter, cache=False)
        if id(documents[0]) in self._numbers:
            data = self.datasets[0].select([self._numbers[id(document)] for document in documents])
        else:
            data = self.datasets[1]
        names = {heuristic.name for heuristic in voter.votes.heuristics}
        links, alone = (
            [column for column in columns if heuristic_of(column.name) in names]
            for columns in (data.ballots.links, data.ballots.alone)
        )
        return Labelled(replace(data.ballots, links=links, alone=alone), data.answers)


class Trial(NamedTuple):
    """A run that is yet to be made."""

    point: Point
    fold: int | None
    pool: DocumentPool
    train: list[int]
    held_out: list[int]  # empty with --dev
    without: str | None
    settings: RunSettings
    search: SearchSettings

    @property
    def description(self) -> dict[str, Any]:
        """Everything that decides the result, so that any grid with this run in it can reuse it."""
        return {
            "pool": self.pool.digest,
            "train": self.train,
            "held_out": self.held_out,
            "without": self.without,
            "start": self.settings.start,
            "chromosome": self.settings.chromosome,
            "search": self.search.identity(),
        }

    @property
    def key(self) -> str:
        return _digest(self.description)

    @property
    def data_key(self) -> str:
        """A key shared by trials with the same votes and starting weights. A refit's depend on --pull."""
        return _digest(self.description | {"search": self.settings.start == "refit" and self.search.pull})


class SearchTask(NamedTuple):
    """All that a worker needs for one trial."""

    point: Point
    fold: int | None
    search: SearchSettings
    genome: Genome
    genes: list[str]
    init_weights: Mapping[str, float]
    held_out: Labelled


def prepare(trials: Sequence[Trial], jobs: int) -> Iterator[SearchTask]:
    """Cast the votes and fit the starting weights of some trials that have the same `data_key`."""
    first, pool = trials[0], trials[0].pool
    votes = pool.setup.voter.votes
    votes = replace(votes, heuristics=tuple(h for h in votes.heuristics if h.name != first.without))
    setup = replace(
        pool.setup,
        settings=first.settings,
        search=replace(first.search, jobs=jobs),
        voter=replace(pool.setup.voter, votes=votes),
        train_documents=[pool.documents[number] for number in first.train],
        held_out_documents=[pool.documents[n] for n in first.held_out] or pool.setup.held_out_documents,
    )
    plan = setup.plan(setup.training_data(pool.cast)).with_second_pass(pool.cast)
    genome, genes = plan.genome(plan.starting_weights()), plan.train.ballots.genes
    held_out = pool.cast(plan.held_out_documents, plan.voter)
    for trial in trials:
        yield SearchTask(trial.point, trial.fold, trial.search, genome, genes, plan.init_weights, held_out)


def run_task(task: SearchTask, on_generation: Callable[[Generation], None] | None = None) -> SweepRun:
    """Search, and score the result on the held-out documents."""
    result = task.genome.search(task.search, on_generation=on_generation)
    if result.interrupted:
        raise KeyboardInterrupt
    model = {**task.init_weights, **by_gene(task.genes, task.genome.weights(result.weights))}
    weights = np.array([model.get(gene, 0) for gene in task.held_out.ballots.genes])
    f1, accuracy, conll = (
        float(evaluate(task.held_out, weights, fitness)[0]) for fitness in ("f1", "accuracy", "conll")
    )
    history = result.history
    gains = [now for before, now in pairwise(history[:-1]) if now.best > before.best]
    steps = history[0], *gains, history[-1]
    return SweepRun(
        point=task.point,
        seed=task.search.seed,
        fold=task.fold,
        fitness=task.search.fitness,
        train=history[-1].best,
        f1=f1,
        accuracy=accuracy,
        conll=conll,
        documents=len(task.genome.train.ballots.documents) - 1,
        genes=len(task.genes),
        generation=result.generation,
        evaluations=result.evaluations,
        search_seconds=result.search_seconds,
        curve=[(now.generation, now.best) for now in steps],
        budget_curve=[(now.evaluations or 0, now.best) for now in steps if task.search.evaluations],
    )


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, default=float).encode()).hexdigest()[:24]
