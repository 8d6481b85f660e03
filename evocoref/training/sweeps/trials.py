"""One run of a sweep, from its documents to its held-out scores. This is all that a worker does."""

import hashlib
import json
import random
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.errors import EvocorefError
from evocoref.evolution import Generation, Labelled, SearchSettings, evaluate, search
from evocoref.evolution.checkpoint import fingerprint
from evocoref.reports.sweep_tables import SweepRun
from evocoref.training.answers import join_answers
from evocoref.training.corpus import labelled
from evocoref.training.genes import with_useful_genes
from evocoref.training.material import HELD_OUT_SHARE
from evocoref.training.plan import GRADIENT, Plan
from evocoref.training.sweeps.grid import Point
from evocoref.voting.ballots import concatenate
from evocoref.voting.heuristics import heuristic_of


@dataclass(frozen=True)
class Pool:
    """The ballots from which runs draw their documents."""

    plan: Plan  # without its documents. `train` has every gene and, unless --dev is given, every document
    digest: str

    @classmethod
    def of(cls, plan: Plan) -> "Pool":
        data, dev = labelled(plan.train_documents, plan.voter), plan.held_out
        if plan.settings.dev and dev is None:
            raise EvocorefError("no labelled mention of --dev lies on its words, so nothing can be scored")
        if not plan.settings.dev:
            if plan.voter.network:
                raise EvocorefError("a set with a network needs --dev: the network has seen the folds")
            parts = (
                [data, labelled(plan.held_out_documents, plan.voter)] if plan.held_out_documents else [data]
            )
            data = Labelled(concatenate([p.ballots for p in parts]), join_answers([p.answers for p in parts]))
            dev = None
        voter = replace(plan.voter, votes=replace(plan.voter.votes, network=None, earlier=()), network=None)
        plan = replace(plan, voter=voter, train=data, held_out=dev, train_documents=[], held_out_documents=[])
        weights = [list(array) for array in (*plan.bounds, plan.baseline())], plan.init and plan.init.weights
        ballots = [(fingerprint(part), part.ballots.genes) for part in (data, dev) if part]
        scales = ["scales"] if plan.settings.chromosome == "scales" else []  # else the first release's digest
        return cls(plan, _digest([ballots, weights, {**GRADIENT, **voter.votes.gradient}, *scales]))

    @property
    def documents(self) -> int:
        return len(self.plan.train.ballots.documents) - 1

    def split(
        self, seed: int, fold: int | None, folds: int | None, share: float
    ) -> tuple[list[int], list[int]]:
        """The documents to train on and to hold out. A larger share includes every smaller one."""
        order = random.Random(seed).sample(range(self.documents), self.documents)
        if self.plan.held_out:
            held = []
        elif fold and folds:
            held = order[fold - 1 :: folds]
        else:
            held = order[: max(round(HELD_OUT_SHARE * len(order)), 1)]
        taken = set(held)
        rest = [document for document in order if document not in taken]
        return sorted(rest[: max(round(share * len(rest)), 1)]), sorted(held)


class Trial(NamedTuple):
    """A run that is yet to be made."""

    point: Point
    fold: int | None
    pool: str  # its digest
    train: list[int]
    held_out: list[int]
    without: str | None
    start: str
    search: SearchSettings

    @property
    def key(self) -> str:
        """A digest of all that decides the result, so that any grid with this run in it can reuse it."""
        return _digest([self.pool, self.train, self.held_out, self.without, self.start, asdict(self.search)])


class Runner:
    """Makes runs. The points of a grid that train on the same data share one gradient fit."""

    def __init__(
        self, pools: Sequence[Pool], on_generation: Callable[[Generation], None] | None = None
    ) -> None:
        self.plans, self.on_generation = {pool.digest: pool.plan for pool in pools}, on_generation
        self.starts: dict[tuple, NDArray | None] = {}

    def __call__(self, trial: Trial) -> SweepRun:
        plan = self._plan(trial)
        assert plan.held_out is not None
        pull = trial.search.pull if trial.start == "refit" else None  # no other start depends on it
        start_key = trial.pool, tuple(trial.train), trial.without, trial.start, pull
        if start_key not in self.starts:
            self.starts[start_key] = plan.starting_weights()
        genome = plan.genome(self.starts[start_key])
        result = search(
            genome.train, *genome.bounds, trial.search, start=genome.start, on_generation=self.on_generation
        )
        if result.interrupted:
            raise KeyboardInterrupt
        genes, fitness, history = plan.train.ballots.genes, trial.search.fitness, result.history
        model = dict(plan.init.weights if plan.init else {}) | dict(
            zip(genes, genome.weights(result.weights), strict=True)
        )
        weights = np.array([model.get(gene, 0) for gene in plan.held_out.ballots.genes])
        f1, accuracy, conll = (
            float(evaluate(plan.held_out, weights, name)[0]) for name in ("f1", "accuracy", "conll")
        )
        gains = [now for before, now in pairwise(history[:-1]) if now.best > before.best]
        return SweepRun(
            point=trial.point,
            seed=trial.search.seed,
            fold=trial.fold,
            fitness=fitness,
            train=history[-1].best,
            f1=f1,
            accuracy=accuracy,
            conll=conll,
            documents=len(trial.train),
            genes=len(genes),
            generation=result.generation,
            evaluations=result.evaluations,
            search_seconds=result.search_seconds,
            curve=[(now.generation, now.best) for now in (history[0], *gains, history[-1])],
        )

    def _plan(self, trial: Trial) -> Plan:
        plan = self.plans[trial.pool]
        data, votes = _without(plan.train, trial.without), plan.voter.votes
        votes = replace(votes, heuristics=tuple(h for h in votes.heuristics if h.name != trial.without))
        known = plan.init.weights if plan.init else ()
        return replace(
            plan,
            settings=replace(plan.settings, start=trial.start),
            search=trial.search,
            voter=replace(plan.voter, votes=votes),
            train=with_useful_genes(_select(data, trial.train), votes, known),
            held_out=_without(plan.held_out, trial.without)
            if plan.held_out
            else _select(data, trial.held_out),
        )


def _select(data: Labelled, documents: list[int]) -> Labelled:
    return Labelled(data.ballots.select(documents), data.answers.select(documents, data.ballots))


def _without(data: Labelled, heuristic: str | None) -> Labelled:
    links, alone = (
        [column for column in columns if heuristic_of(column.name) != heuristic]
        for columns in (data.ballots.links, data.ballots.alone)
    )
    return Labelled(replace(data.ballots, links=links, alone=alone), data.answers)


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, default=float).encode()).hexdigest()[:24]
