"""The paper's eleven votes, evolved, against its hand weights, the nearest agreeing mention and Hobbs.

python experiments/paper_baselines.py --lang en [--seeds 3]

Each method is a set of votes, so all share one mention detector, one set of candidates and one scorer.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from hobbs import search_order
from numpy.typing import NDArray
from real_corpora import NAMES, print_table, split, spread

from evocoref import scoring
from evocoref.evolution import search
from evocoref.linguistics import Tree
from evocoref.model import Model
from evocoref.reports.breakdown import by_kind
from evocoref.resolving.linker import VoteLinker
from evocoref.training.plan import Plan, make_plan
from evocoref.voting import Candidates, Heuristic, Mentions, VoteSet, heuristic
from evocoref.voting.paper import pleonasm, reflexive
from evocoref.voting.universal.pairs import agrees, nested

PRONOUNS = ("pronoun", "possessive", "clitic", "zero")


def _personal(anaphor: Mentions) -> NDArray:
    return (anaphor.broad == "pronoun") & ~anaphor.type.isin("this", "there")


@heuristic
def repeated(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """Both baselines resolve only pronouns. Other mentions take the nearest that repeats them."""
    return ~_personal(anaphor) & pleonasm.function(anaphor, candidate)


@heuristic
def nearest(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """Every agreeing candidate gets the vote, and the nearest wins the tie."""
    return _personal(anaphor) & agrees(anaphor, candidate) & ~nested(anaphor, candidate)


@heuristic
def hobbs(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """The first agreeing candidate in Hobbs's order that binding allows."""
    graph = anaphor.graph
    allowed = nearest.function(anaphor, candidate) & ~reflexive.function(anaphor, candidate)
    chosen = np.zeros(len(anaphor), bool)
    for document, (first, end) in zip(graph.documents, pairwise(graph.starts), strict=True):
        trees = [Tree(sentence, index, 0) for index, sentence in enumerate(document.sentences)]
        for number in range(first, end):
            edges = [edge for edge in range(*graph.offsets[number : number + 2]) if allowed[edge]]
            options = (graph.profiles[graph.antecedents[edge]].mention for edge in edges)
            by_head = {(m.sentence, m.head): edge for m, edge in zip(options, edges, strict=True)}
            mention = graph.profiles[number].mention
            order = search_order(trees, mention.sentence, mention.head) if edges else iter(())
            chosen[[edge for head in order if (edge := by_head.get(head)) is not None][:1]] = True
    return chosen


def figures(plan: Plan, votes: VoteSet, weights: dict[str, float]) -> list[float]:
    gold = plan.held_out_documents
    results = VoteLinker(Model("", "", weights), replace(plan.voter, votes=votes)).pipe(gold)
    scores = scoring.score(zip(gold, (result.document for result in results), strict=True))
    kinds = by_kind(zip(gold, results, strict=True)).kinds
    metrics = [kinds[kind] for kind in PRONOUNS if kind in kinds]
    pronouns = 200 * sum(m.right for m in metrics) / sum(m.key_total + m.response_total for m in metrics)
    return [scores.links.precision, scores.links.recall, scores.links.f1, pronouns, scores.conll]


def contenders(plan: Plan, seeds: int) -> Iterator[tuple[str, list[list[float]]]]:
    votes, genes = plan.voter.votes, plan.train.ballots.genes

    def baseline(chooser: Heuristic) -> list[list[float]]:
        return [
            figures(plan, replace(votes, heuristics=(repeated, chooser)), {"repeated": 1, chooser.name: 1})
        ]

    def weighed(chromosome: NDArray) -> list[float]:
        return figures(plan, votes, dict(zip(genes, chromosome.tolist(), strict=True)))

    yield "Hand weights", [weighed(plan.baseline())]
    yield "Nearest agreeing mention", baseline(nearest)
    yield "Hobbs", baseline(hobbs)
    settings = (replace(plan.search, seed=seed, restart=0) for seed in range(seeds))
    yield "Evolved weights", [weighed(search(plan.train, *plan.bounds, trial).weights) for trial in settings]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--lang", default="en")
    arguments.add_argument("--seeds", type=int, default=3)
    options = arguments.parse_args()
    lang = options.lang
    plan = make_plan({"corpus": split(lang, "train"), "dev": split(lang, "dev"), "lang": lang})
    rows = ([name, *map(spread, zip(*runs, strict=True))] for name, runs in contenders(plan, options.seeds))
    print_table([f"{NAMES[lang]} dev", "Link P", "Link R", "Link F1", "Pronoun link F1", "CoNLL F1"], rows)


if __name__ == "__main__":
    main()
