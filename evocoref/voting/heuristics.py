"""Heuristics, which are small named functions that vote on links, and the sets of them that models use."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from types import ModuleType
from typing import Any, overload

from evocoref.voting.networks import Networks

HandWeights = float | Mapping[str, float]


class Sign(Enum):
    """The bounds of a heuristic's weights."""

    HEURISTIC = (0.0, 1.0)
    CONSTRAINT = (-1.0, 0.0)
    FREE = (-1.0, 1.0)
    RULE = (-4.0, 4.0)  # one rule may have to outvote all the others


@dataclass(frozen=True)
class Heuristic:
    name: str
    description: str
    function: Callable[..., Any]
    sign: Sign = Sign.FREE
    hand: HandWeights = 0.0  # the hand-set starting weight, or one for each label
    pairwise: bool = False
    second_pass: bool = False  # it runs after the other heuristics have built chains: see `chain_of`
    # For each of its votes, the clauses that describe a gene in explanations. See `rules.gene_phrases`.
    phrases: Mapping[str, Sequence[str]] = field(default_factory=dict, compare=False)
    cacheable: bool = True  # false if its votes may change while its source file does not

    def hand_weight(self, gene: str) -> float:
        """A gene's starting weight: `hand`, or the sum of those that `hand` gives the gene's labels."""
        if not isinstance(self.hand, Mapping):
            return self.hand
        labels = gene.partition("[")[2].removesuffix("]").split(",")
        return sum(self.hand.get(label, 0.0) for label in dict.fromkeys(labels))

    @property
    def votes_alone(self) -> bool:
        """Whether it takes only the anaphor, and so votes for "no antecedent"."""
        return len(inspect.signature(self.function).parameters) == 1


@overload
def heuristic(function: Callable[..., Any], /) -> Heuristic: ...
@overload
def heuristic(
    *, sign: Sign | str = ..., hand: HandWeights = ..., pairwise: bool = ..., second_pass: bool = ...
) -> Callable[[Callable[..., Any]], Heuristic]: ...
def heuristic(
    function: Callable[..., Any] | None = None,
    /,
    *,
    sign: Sign | str = Sign.FREE,
    hand: HandWeights = 0.0,
    pairwise: bool = False,
    second_pass: bool = False,
) -> Heuristic | Callable[[Callable[..., Any]], Heuristic]:
    """Turn a function into a heuristic. It takes the function's name, and its docstring's first line.

    `f(anaphor, candidate)` votes on links, and `f(anaphor)` for "no antecedent". It sees all the edges at
    once and returns booleans, numbers, `by(...)`, or a dict of those. With `pairwise` it is called on one
    pair at a time, and returns a boolean, a number, or a string that names a gene of its family.
    """

    def make(function: Callable[..., Any]) -> Heuristic:
        description = (inspect.getdoc(function) or "").partition("\n")[0].strip()
        bounds = sign if isinstance(sign, Sign) else Sign[sign.upper()]
        return Heuristic(function.__name__, description, function, bounds, hand, pairwise, second_pass)

    return make(function) if function else make


def heuristics_in(*sources: ModuleType | Iterable[Heuristic]) -> tuple[Heuristic, ...]:
    """Collect the heuristics of modules or lists, in order. Of two with one name, the later is kept."""
    found: list[object] = []
    for source in sources:
        found += vars(source).values() if isinstance(source, ModuleType) else source
    return tuple({item.name: item for item in found if isinstance(item, Heuristic)}.values())


def heuristic_of(gene: str) -> str:
    """The heuristic that a gene such as `same_head[name,name]` belongs to."""
    return gene.partition("[")[0]


@dataclass(frozen=True)
class VoteSet:
    """The heuristics that one model weighs, with the settings for running and training them."""

    description: str
    heuristics: tuple[Heuristic, ...]
    threshold: float = 0.0  # a link must score above this, plus the votes for "no antecedent"
    semantic: bool = True  # needs word vectors and named entities, and so the spaCy model
    events: bool = False  # the verbs of clauses are mentions too
    guarded: bool = True  # keeps mentions with clashing traits out of one chain
    start: str = "gradient"  # the default of `--start`
    gradient: Mapping[str, Any] = field(default_factory=dict)  # options of `fit_gradient` that suit the set
    search: Mapping[str, Any] = field(default_factory=dict)  # search settings, unless the user gives others
    network: Networks | None = None  # for votes that read a trained network
    version: int = 1  # raise it when genes change their meaning
    earlier: tuple["VoteSet", ...] = ()  # earlier versions, for the models that were evolved with them
    # Prefixes of the genes that set the threshold of a class of anaphor. `--chromosome scales` shifts them.
    thresholds: tuple[str, ...] = ("new_by_type[", "new_in_conversation[type,")

    @property
    def has_second_pass(self) -> bool:
        return any(heuristic.second_pass for heuristic in self.heuristics)
