"""Resolving graphs with a trained network alone, without votes."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import torch

from evocoref.document import Document, Mention
from evocoref.resolution import Decision, Detail, Link, Option, Resolution, Vote
from evocoref.resolving.decoder import RUNNERS_UP
from evocoref_amr.chains import with_links
from evocoref_amr.network.examples import GraphExample, GraphTensors
from evocoref_amr.network.model import AmrCorefNetwork
from evocoref_amr.network.scorer import NodeScores
from evocoref_amr.pairs import feature_labels
from evocoref_amr.rewriting import REWRITER
from evocoref_neural.devices import one_thread
from evocoref_neural.link_context import NO_ANTECEDENT_SCORE
from evocoref_neural.ranking import IMPOSSIBLE


class NetworkResolver:
    def __init__(self, network: AmrCorefNetwork) -> None:
        self.network = network

    def pipe(self, documents: Iterable[Document], detail: Detail = Detail.VOTES) -> list[Resolution]:
        return [self._resolve(replace(document, chains=[]), detail) for document in documents]

    def _resolve(self, document: Document, detail: Detail) -> Resolution:
        example = GraphExample.of(document)
        if not example.profiles:
            return Resolution(document)
        prediction = Prediction(self.network, example, self.network.tensors(example))
        resolution = prediction.resolution()
        if detail == Detail.VOTES:
            resolution.decisions = {mention: prediction.decide(mention) for mention in resolution.mentions}
        return resolution


class Prediction:
    """One document's scores, the links that they make, and the parts that each score is the sum of."""

    def __init__(self, network: AmrCorefNetwork, example: GraphExample, graph: GraphTensors) -> None:
        self.scorer, self.document, self.graph = network.scorer, example.document, graph.to(network.device)
        with one_thread(), torch.no_grad():
            self.scores = NodeScores(*(part.cpu() for part in network(self.graph)[1]))
        types = self.scores.types.argmax(1).tolist()
        self.mentions = [example.mention(node, type) for node, type in enumerate(types)]

    def resolution(self) -> Resolution:
        best, columns = self.scores.links.max(1)
        antecedents = self.scores.candidates.gather(1, columns[:, None]).flatten().tolist()
        links = {
            mention: Link(self.mentions[antecedent], round(score, 3))
            for mention, antecedent, score in zip(self.mentions, antecedents, best.tolist(), strict=True)
            if score > NO_ANTECEDENT_SCORE
        }
        document = with_links(self.document, ((mention, link.antecedent) for mention, link in links.items()))
        return Resolution(document, self.mentions, links, REWRITER.rewrite(document))

    @cached_property
    def _nodes(self) -> dict[Mention, int]:
        return {mention: node for node, mention in enumerate(self.mentions)}

    def decide(self, mention: Mention) -> Decision:
        node = self._nodes[mention]
        scores = self.scores.links[node].tolist()
        ranked = [
            (-NO_ANTECEDENT_SCORE, -1),
            *((-score, column) for column, score in enumerate(scores) if score > IMPOSSIBLE),
        ]
        chosen, *others = (self._option(node, column) for _, column in sorted(ranked)[: 1 + RUNNERS_UP])
        return Decision(mention, chosen, others)

    def _option(self, node: int, column: int) -> Option:
        if column < 0:
            return Option(None, NO_ANTECEDENT_SCORE, [Vote("threshold", NO_ANTECEDENT_SCORE)])
        scores, labels = self.scores, feature_labels()
        candidate, score = int(scores.candidates[node, column]), round(float(scores.links[node, column]), 3)
        pair = int(torch.searchsorted(self.graph.pairs[0], node)) + column
        with torch.no_grad():
            contributions = self.scorer.feature_scores(self.graph, slice(pair, pair + 1))[0].tolist()
        codes = dict(zip(labels, self.graph.features[pair].tolist(), strict=True))
        parts = {
            f"{name}[{labels[name][codes[name]]}]": w
            for name, w in zip(self.scorer.features, contributions, strict=True)
        }
        parts["mention_score[anaphor]"] = float(scores.mentions[node, 0])
        parts["mention_score[candidate]"] = float(scores.mentions[candidate, 1])
        votes = [Vote(name, rounded) for name, value in parts.items() if (rounded := round(value, 3))]
        votes.append(Vote("antecedent_score", round(score - sum(vote.score for vote in votes), 3)))
        return Option(self.mentions[candidate], score, votes)
