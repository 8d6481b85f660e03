"""Aligning predicted mentions (the response) with gold mentions (the key)."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Set

from evocoref.document import ROOT, Mention
from evocoref.errors import EvocorefError

Position = tuple[int, int]  # a CoNLL-U id: (3, 0) is word 3, and (3, 1) the empty node 3.1


def align(key: list[Mention], response: list[Mention], match: str = "head") -> dict[Mention, Mention]:
    """Pair response mentions with key mentions, one to one. Those without a partner are left out.

    Dropped subjects pair by their DEPS, then equal mentions pair, then under `match="head"` those that share
    a head. A mention whose head is unknown pairs only with an equal span.
    """
    if match not in ("head", "exact"):
        raise EvocorefError(f"cannot match mentions by {match!r}: choose head or exact")
    aligned: dict[Mention, Mention] = {}
    key, response = list(dict.fromkeys(key)), list(dict.fromkeys(response))

    def pair(
        group_of: Callable[[Mention], Hashable], similarity: Callable[[Mention, Mention], float]
    ) -> None:
        taken = set(aligned.values())
        keys = _groups((mention for mention in key if mention not in taken), group_of)
        responses = _groups((mention for mention in response if mention not in aligned), group_of)
        for group, mentions in responses.items():
            if group in keys:
                aligned.update(_best_pairs(keys[group], mentions, similarity))

    pair(lambda mention: mention.sentence if mention.zero else None, _dependency_similarity)
    pair(lambda mention: identity(mention, match), lambda _key, _response: 1.0)
    if match == "head":
        pair(_head, _overlap)
        if any(mention.head == ROOT for mention in (*key, *response)):
            pair(lambda mention: identity(mention, "exact"), lambda k, r: float(ROOT in (k.head, r.head)))
    return aligned


def identity(mention: Mention, match: str) -> Hashable:
    """Return a value that is equal for two mentions if they count as the same mention."""
    if mention.variable:
        return mention.sentence, mention.variable, mention.role
    empties = tuple(_empty_positions(mention)) if mention.zero or mention.empties else ()
    return mention.sentence, mention.words, empties, _head(mention) if match == "head" else None


def _head(mention: Mention) -> Hashable:
    if mention.zero:
        return mention.sentence, mention.zero.after, mention.zero.rank
    return None if mention.variable or mention.head == ROOT else (mention.sentence, mention.head + 1, 0)


def _empty_positions(mention: Mention) -> list[Position]:
    return sorted((node.after, node.rank) for node in (mention.zero, *mention.empties) if node)


def _positions(mention: Mention) -> set[Position]:
    return {(word + 1, 0) for word in mention.words}.union(_empty_positions(mention))


def _groups(
    mentions: Iterable[Mention], group_of: Callable[[Mention], Hashable]
) -> dict[Hashable, list[Mention]]:
    groups = defaultdict(list)
    for mention in mentions:
        if (group := group_of(mention)) is not None:
            groups[group].append(mention)
    return groups


def _best_pairs(
    keys: list[Mention], responses: list[Mention], similarity: Callable[[Mention, Mention], float]
) -> Iterator[tuple[Mention, Mention]]:
    """The (response, key) pairs of greatest total similarity."""
    if len(keys) == len(responses) == 1:
        if similarity(keys[0], responses[0]) > 0:
            yield responses[0], keys[0]
        return
    from scipy.optimize import linear_sum_assignment

    # A tie goes to the mention that starts first, then to the one that ends first.
    keys, responses = sorted(keys, key=_extent), sorted(responses, key=_extent)
    costs = [[-similarity(key, response) for response in responses] for key in keys]
    for row, column in zip(*linear_sum_assignment(costs), strict=True):
        if costs[row][column] < 0:
            yield responses[column], keys[row]


def _extent(mention: Mention) -> tuple[Position, Position, int]:
    positions = _positions(mention) or {(0, 0)}
    return min(positions), max(positions), len(positions)


def _overlap(key: Mention, response: Mention) -> float:
    positions = _positions(key)
    return len(positions & _positions(response)) / len(positions)


def _dependency_similarity(key: Mention, response: Mention) -> float:
    """Compare two dropped subjects' DEPS. A parent with its relation weighs ten times a parent alone."""
    first, second = (set(mention.zero.deps if mention.zero else ()) for mention in (key, response))
    return 10 * _dice(first, second) + _dice(dict(first).keys(), dict(second).keys())


def _dice(first: Set[Hashable], second: Set[Hashable]) -> float:
    return 2 * len(first & second) / (len(first) + len(second)) if first and second else 0.0
