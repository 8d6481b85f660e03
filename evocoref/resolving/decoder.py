"""Decoding ballots under a model's weights: the links, the chains, and the votes behind each choice."""

from collections.abc import Mapping

import numpy as np

from evocoref.document import Chain, Mention
from evocoref.resolution import Decision, Link, Option, Vote
from evocoref.resolving.namer import Edges
from evocoref.voting import Profile
from evocoref.voting.ballots import NONE, POINTS, Ballots, Column, offsets_of, snap
from evocoref.voting.graph import DirectNames, MentionGraph
from evocoref.voting.naming import LEAST_PROBABILITY

RUNNERS_UP = 3


class Decoder:
    """The links and chains of a batch of documents. Methods take a document's number in the batch."""

    def __init__(self, graph: MentionGraph, ballots: Ballots, weights: Mapping[str, float]) -> None:
        self._ballots = ballots
        self._weights = snap(np.array([weights.get(gene, 0.0) for gene in ballots.genes]))
        self._profiles, self._direct_names = graph.profiles, graph.direct_names
        self._mentions = [profile.mention for profile in graph.profiles]
        self._link_scores, self._no_antecedent_scores = ballots.points(self._weights)
        self._best = ballots.choose(self._link_scores, self._no_antecedent_scores)
        self._chosen = ballots.guard(self._best)
        self._probabilities = ballots.probabilities(self._link_scores, self._no_antecedent_scores)
        # Links point backwards, so one pass finds each chain. Importing igraph would load matplotlib.
        self._components, edges = list(range(len(self._mentions))), self._chosen[self._chosen != NONE]
        for anaphor, antecedent in zip(
            graph.anaphors[edges].tolist(), graph.antecedents[edges].tolist(), strict=True
        ):
            self._components[anaphor] = self._components[antecedent]
        self._column_points: dict[int, list[int]] = {}
        self._numbers: dict[int, dict[Mention, int]] = {}

    def _range(self, document: int) -> range:
        return range(*self._ballots.documents[document : document + 2])

    def profiles(self, document: int) -> list[Profile]:
        return [self._profiles[number] for number in self._range(document)]

    def direct_names(self, document: int) -> DirectNames:
        return self._direct_names.get(document, {})

    def likely_edges(self, document: int) -> Edges:
        numbers = self._range(document)
        offsets = self._ballots.offsets[numbers.start : numbers.stop + 1]
        edges = slice(offsets[0], offsets[-1])
        kept = self._probabilities[edges] >= LEAST_PROBABILITY
        return Edges(
            offsets_of(kept)[offsets - offsets[0]].tolist(),
            (self._ballots.antecedents[edges][kept] - numbers.start).tolist(),
            self._probabilities[edges][kept].tolist(),
        )

    def links(self, document: int) -> dict[Mention, Link]:
        numbers = self._range(document)
        linked = np.flatnonzero(self._chosen[numbers.start : numbers.stop] != NONE) + numbers.start
        edges = self._chosen[linked]
        rows = (
            linked.tolist(),
            self._ballots.antecedents[edges].tolist(),
            (self._link_scores[edges] / POINTS).tolist(),
        )
        return {self._mentions[m]: Link(self._mentions[a], score) for m, a, score in zip(*rows, strict=True)}

    def chains(self, document: int) -> list[Chain]:
        members: dict[int, list[Mention]] = {}
        for number in self._range(document):
            members.setdefault(self._components[number], []).append(self._mentions[number])
        return [Chain(mentions) for mentions in members.values() if len(mentions) > 1]

    def knows(self, document: int, mention: Mention) -> bool:
        return mention in self._numbers_in(document)

    def _number(self, document: int, mention: Mention) -> int:
        return self._numbers_in(document)[mention]

    def _numbers_in(self, document: int) -> dict[Mention, int]:
        if document not in self._numbers:
            self._numbers[document] = {self._mentions[number]: number for number in self._range(document)}
        return self._numbers[document]

    def probabilities(self, document: int, mention: Mention) -> dict[Mention | None, float]:
        number = self._number(document, mention)
        edges = slice(*self._ballots.offsets[number : number + 2])
        candidates = map(self._mentions.__getitem__, self._ballots.antecedents[edges].tolist())
        found: dict[Mention | None, float] = dict(
            zip(candidates, self._probabilities[edges].tolist(), strict=True)
        )
        return found | {None: max(1 - sum(found.values()), 0.0)}

    def decide(self, document: int, mention: Mention) -> Decision:
        number = self._number(document, mention)
        chosen, edges = self._chosen[number], range(*self._ballots.offsets[number : number + 2])
        others = [edge for edge in (NONE, *edges) if edge != chosen]
        others.sort(
            key=lambda edge: (
                -(self._no_antecedent_scores[number] if edge == NONE else self._link_scores[edge])
            )
        )
        vetoed = self._best[number] != chosen
        note = "its best candidate's chain holds another sex or another speaker" if vetoed else ""
        runners_up = [self._option(number, edge) for edge in others[:RUNNERS_UP]]
        return Decision(mention, self._option(number, chosen), runners_up, note)

    def _option(self, number: int, edge: int) -> Option:
        ballots = self._ballots
        if edge != NONE:
            antecedent = self._mentions[ballots.antecedents[edge]]
            return Option(antecedent, int(self._link_scores[edge]) / POINTS, self._votes(ballots.links, edge))
        threshold = [Vote("threshold", ballots.threshold)] if ballots.threshold else []
        return Option(
            None,
            int(self._no_antecedent_scores[number]) / POINTS,
            threshold + self._votes(ballots.alone, number),
        )

    def _votes(self, columns: list[Column], row: int) -> list[Vote]:
        votes = []
        for column in columns:
            if id(column) not in self._column_points:
                self._column_points[id(column)] = column.points(self._weights).tolist()
            code = column.codes.item(row)
            if points := self._column_points[id(column)][code]:
                votes.append(Vote(self._ballots.genes[column.genes.item(code)], points / POINTS))
        return votes
