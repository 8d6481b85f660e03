"""All the labelled links, and the samples of them on which a round works."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evocoref.evolution.compiling import cached_njit
from evocoref.evolution.kernel.lanes import first_lane, without_first_lane
from evocoref.evolution.partial_labels import label_coverage
from evocoref.evolution.records import Labelled
from evocoref.evolution.rules.softmax import FALSE_NEW, LinkOptions, softmax
from evocoref.evolution.rules.table import CodedRule, EdgeIndex, Table
from evocoref.evolution.settings import BY_NAMES
from evocoref.voting.ballots import JUDGED, NONE, POINTS, TEMPERATURE, UNCOVERED, Answers, offsets_of, ranges

UNLINKED = 0.5  # how much a mention without an antecedent counts
CHAIN_DISCOUNT = 0.3  # any other mention counts its chain's size to the power of minus this
NEEDS_NAME = 2.0  # how much an anaphor of the names score counts, where fitness has that score
SURELY_SAMPLED = 0.05  # a link with a lower probability is sampled in proportion to it
_UNJUDGED = -1000.0  # the logit of a link that the labels do not judge


class Links(NamedTuple):
    """A sample of links. Each one's logit is raised so that it stands for those that were left out."""

    edges: EdgeIndex
    choices: LinkOptions
    base_logits: NDArray  # before any rule votes

    def of_mentions(self, mentions: NDArray, importance: NDArray) -> tuple["Links", NDArray]:
        """Select the links of some mentions, and return them with their indices in this sample."""
        starts = self.choices.starts
        places, counts = ranges(starts[mentions], starts[mentions + 1]), np.diff(starts)[mentions]
        choices = _choices(counts, self.choices.right[places], self.choices.alone[mentions], importance)
        return Links(
            EdgeIndex(*(column[places] for column in self.edges)), choices, self.base_logits[places]
        ), places


def _choices(counts: NDArray, right: NDArray, alone: NDArray, importance: NDArray) -> LinkOptions:
    mentions = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    return LinkOptions(offsets_of(counts), mentions, right, alone, importance)


def mention_importance(answers: Answers, fitness: str = "conll") -> NDArray:
    """Estimate how much each mention matters to a fitness. In CoNLL F1, short chains count more."""
    sizes = np.append(answers.sizes, 0)[answers.chains]
    importance = np.where(answers.anaphoric, (np.maximum(sizes, 2) / 2) ** -CHAIN_DISCOUNT, UNLINKED)
    if fitness in BY_NAMES and answers.names is not None:
        return np.where(answers.names["needs_name"], NEEDS_NAME, importance)
    return importance


@dataclass
class Problem:
    """The links to find rules for. The votes of any base model are summed in `points`, and not in `data`."""

    table: Table
    data: Labelled
    points: tuple[NDArray, NDArray]  # of each link, and of each mention's no antecedent
    importance: NDArray
    _bitsets: dict[CodedRule, NDArray] = field(default_factory=dict)

    def bitset(self, rule: CodedRule) -> NDArray:
        """A bit for each link, set where the rule votes."""
        if rule not in self._bitsets:
            fires = np.zeros(-(-len(self.table.edges.numbers) // 64) * 64, bool)
            fires[self.table.firing(rule, self.table.edges)] = True
            self._bitsets[rule] = np.packbits(fires, bitorder="little").view(np.uint64)
        return self._bitsets[rule]

    def link_points(self, rules: dict[CodedRule, float]) -> NDArray:
        """The points of each link under rules whose weights are logits, as the resolver would sum them."""
        self._bitsets = {rule: bits for rule, bits in self._bitsets.items() if rule in rules}
        points = self.points[0].copy()
        for rule, logit in rules.items():
            _add(points, self.bitset(rule), round(logit * POINTS / TEMPERATURE))
        return points

    def sample(self, rules: dict[CodedRule, float], generator: Generator) -> Links:
        """Sample the links that are likely or right under these rules, by importance sampling."""
        ballots, answers = self.data
        _, anaphors, antecedents = self.table.edges
        coverage = label_coverage(answers)
        judged = (coverage == JUDGED)[anaphors] & (coverage != UNCOVERED)[antecedents]
        right = judged & (answers.chains != NONE)[anaphors]
        right &= answers.chains[anaphors] == answers.chains[antecedents]
        linkable = np.bincount(anaphors[right], minlength=ballots.mention_count) > 0
        alone = self.points[1] * (TEMPERATURE / POINTS) + FALSE_NEW * linkable
        logits = self.link_points(rules).astype(np.float32) * np.float32(TEMPERATURE / POINTS)
        logits[~judged] = _UNJUDGED
        now = softmax(LinkOptions(ballots.offsets, anaphors, right, alone, self.importance), logits)
        chances = np.maximum(now.predicted, now.wanted, out=logits) / np.float32(SURELY_SAMPLED)
        kept = np.flatnonzero(judged & (generator.random(len(chances), np.float32) < chances))
        mentions, counts = np.unique(anaphors[kept], return_counts=True)
        base_logits = self.points[0][kept] * (TEMPERATURE / POINTS) - np.log(np.minimum(chances[kept], 1))
        choices = _choices(counts, right[kept], alone[mentions], self.importance[mentions])
        return Links(self.table.some(kept), choices, base_logits)


@cached_njit(nogil=True)
def _add(points: NDArray, bitset: NDArray, added: int) -> None:
    for word in range(len(bitset)):
        bits = bitset[word]
        while bits:
            points[64 * word + np.int64(first_lane(bits))] += added
            bits = without_first_lane(bits)
