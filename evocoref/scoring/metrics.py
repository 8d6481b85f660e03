"""MUC, B³, CEAFe, LEA, link and names scores. Counts are added over documents, and ratios taken last."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from itertools import pairwise
from typing import Any

from evocoref.document import Document, Mention
from evocoref.scoring.alignment import align, identity
from evocoref.scoring.names import judge_names
from evocoref.scoring.partial import restrict_to_labelled

Chains = list[list[Mention]]


@dataclass(slots=True)
class Metric:
    """One metric's counts. Its precision, recall and F1 run from 0 to 100."""

    found: float = 0.0  # the numerator of recall
    key_total: float = 0.0
    right: float = 0.0  # the numerator of precision
    response_total: float = 0.0

    def add(self, recall: tuple[float, float], precision: tuple[float, float]) -> None:
        self.found += recall[0]
        self.key_total += recall[1]
        self.right += precision[0]
        self.response_total += precision[1]

    @property
    def precision(self) -> float:
        return 100 * self.right / self.response_total if self.response_total else 0.0

    @property
    def recall(self) -> float:
        return 100 * self.found / self.key_total if self.key_total else 0.0

    @property
    def f1(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0

    def to_json(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1}


@dataclass(slots=True)
class Scores:
    muc: Metric = field(default_factory=Metric)
    b3: Metric = field(default_factory=Metric)
    ceafe: Metric = field(default_factory=Metric)
    lea: Metric = field(default_factory=Metric)
    links: Metric = field(default_factory=Metric)
    names: Metric = field(default_factory=Metric)

    @property
    def conll(self) -> float:
        """The mean F1 of MUC, B³ and CEAFe."""
        return (self.muc.f1 + self.b3.f1 + self.ceafe.f1) / 3

    def to_json(self) -> dict[str, Any]:
        metrics = {metric.name: getattr(self, metric.name).to_json() for metric in fields(self)}
        return {**metrics, "conll": self.conll}


def score(
    pairs: Iterable[tuple[Document, Document]], match: str = "head", singletons: bool = False
) -> Scores:
    """Score (key, response) documents. Chains of one mention count only with `singletons`."""
    scores = Scores()
    for pair in pairs:
        for verdict in judge_names(*pair):
            scores.names.add(
                (verdict.right, verdict.expected is not None), (verdict.right, bool(verdict.chain))
            )
        key_document, response_document = restrict_to_labelled(*pair)
        key, response = (
            _chains(document, match, singletons) for document in (key_document, response_document)
        )
        key_chain, response_chain = _chain_numbers(key), _chain_numbers(response)
        aligned = align(list(key_chain), list(response_chain), match)
        in_key = {found: key_chain[gold] for found, gold in aligned.items()}
        in_response = {gold: response_chain[found] for found, gold in aligned.items()}
        recall, precision = _Overlaps(key, in_response, response), _Overlaps(response, in_key, key)
        scores.muc.add(recall.muc(), precision.muc())
        scores.b3.add(recall.b3(), precision.b3())
        scores.lea.add(recall.lea(), precision.lea())
        similarity = precision.best_similarity()
        scores.ceafe.add((similarity, len(key)), (similarity, len(response)))
        right = _right_links(response, in_key)
        scores.links.add((right, recall.anaphors), (right, precision.anaphors))
    return scores


def _chains(document: Document, match: str, singletons: bool) -> Chains:
    """The chains that count, with no mention twice in one chain."""
    seen: dict[object, Mention] = {}
    chains = (
        list(dict.fromkeys(seen.setdefault(identity(mention, match), mention) for mention in chain.mentions))
        for chain in document.chains
    )
    return [chain for chain in chains if len(chain) >= (1 if singletons else 2)]


def _chain_numbers(chains: Chains) -> dict[Mention, int]:
    return {mention: number for number, chain in enumerate(chains) for mention in chain}


def _right_links(response: Chains, in_key: Mapping[Mention, int]) -> int:
    right = {
        anaphor
        for chain in response
        for antecedent, anaphor in pairwise(sorted(chain, key=lambda mention: mention.order))
        if anaphor in in_key and in_key[anaphor] == in_key.get(antecedent)
    }
    return len(right)


class _Overlaps:
    """How many mentions each chain of one side shares with each chain of the other.

    A metric is a (numerator, denominator): recall from the key's side, precision from the response's.
    """

    def __init__(self, chains: Chains, other_chain: Mapping[Mention, int], others: Chains) -> None:
        self.rows = [
            (len(chain), Counter(other_chain[mention] for mention in chain if mention in other_chain))
            for chain in chains
        ]
        self.other_sizes = [len(chain) for chain in others]
        self.mentions = sum(map(len, chains))
        self.anaphors = self.mentions - len(chains)

    def muc(self) -> tuple[float, float]:
        """Vilain et al. (1995): the links that survive when the other side cuts each chain up."""
        return sum(shared.total() - len(shared) for _, shared in self.rows), self.anaphors

    def b3(self) -> tuple[float, float]:
        """Bagga and Baldwin (1998): for each mention, the share of its chain that stays with it."""
        return sum(count**2 / size for size, shared in self.rows for count in shared.values()), self.mentions

    def lea(self) -> tuple[float, float]:
        """Moosavi and Strube (2016): each chain's share of pairs found, weighted by its size."""
        total = 0.0
        for size, shared in self.rows:
            if size == 1:  # a singleton has one link, to itself
                total += any(self.other_sizes[other] == 1 for other in shared)
            else:
                total += sum(count * (count - 1) for count in shared.values()) / (size - 1)
        return total, self.mentions

    def best_similarity(self) -> float:
        """Luo (2005): the total Dice similarity of the best one-to-one pairing of chains."""
        from scipy.sparse import coo_matrix
        from scipy.sparse.csgraph import min_weight_full_bipartite_matching

        similarity = {
            (row, other): 2 * count / (size + self.other_sizes[other])
            for row, (size, shared) in enumerate(self.rows)
            for other, count in shared.items()
        }
        if not similarity:
            return 0.0
        # Each chain gets an extra column for "unpaired". Whole-number costs keep the solver exact.
        scale, height, width = 10**9, len(self.rows), len(self.other_sizes)
        costs = {cell: 2 * scale - round(scale * value) for cell, value in similarity.items()}
        costs.update({(row, width + row): 2 * scale for row in range(height)})
        matrix = coo_matrix((list(costs.values()), tuple(zip(*costs, strict=True))), dtype=float)
        rows, columns = min_weight_full_bipartite_matching(matrix.tocsr())
        return sum(similarity.get(cell, 0.0) for cell in zip(rows.tolist(), columns.tolist(), strict=True))
