"""All the features that a language's rules can ask about, with those of the user's own heuristics."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from evocoref.rules.chain_features import CHAIN_FEATURES
from evocoref.rules.feature import BLANK, Feature
from evocoref.rules.pair_features import PAIR_FEATURES
from evocoref.voting import Attribute, Candidates, Family, Heuristic, Labels, Mentions
from evocoref.voting.attributes import declared_on
from evocoref.voting.casting import votes_of
from evocoref.voting.profile import CandidatePlace

# Places in the document, and words that identify someone: only their comparison says anything general.
_ONLY_COMPARED = frozenset(
    """start end governor clause outer_clause tied_to subject_at doubled_by voice group spelling text core
    first_name surname initials speaker referent names own_words apart_from sentence_words referent_names
    group_words""".split()
)
ADDED_PREFIX = "own."  # how a rule names a heuristic of --add


class Catalogue:
    def __init__(self, declarations: Mapping[str, Attribute], added: Sequence[Heuristic] = ()) -> None:
        self.attributes = {
            name: declared for name, declared in declarations.items() if name not in _ONLY_COMPARED
        }
        self.added = {heuristic.name: heuristic for heuristic in added}
        places = declared_on(CandidatePlace)
        self.of_edges = [*_attributes("candidate", places), *PAIR_FEATURES, *CHAIN_FEATURES]
        features = (*_attributes("anaphor", self.attributes), *_attributes("candidate", self.attributes))
        self._features = {feature.name: feature for feature in (*features, *self.of_edges)}

    @property
    def names(self) -> list[str]:
        return [
            *self._features,
            *(ADDED_PREFIX + name for name in self.added if ADDED_PREFIX + name not in self._features),
        ]

    def get(self, name: str) -> Feature | None:
        """The user's heuristic is "own.NAME" or, for one vote of several, "own.NAME.PART"."""
        wanted, _, part = name.removeprefix(ADDED_PREFIX).partition(".")
        if (
            name not in self._features
            and name.startswith(ADDED_PREFIX)
            and (heuristic := self.added.get(wanted))
        ):
            declared = Attribute(f"your heuristic {name.removeprefix(ADDED_PREFIX)}")
            read = partial(_added_vote, heuristic, part)
            self._features[name] = Feature(name, declared, read, second_pass=heuristic.second_pass)
        return self._features.get(name)


def _attributes(side: str, declarations: Mapping[str, Attribute]) -> Iterator[Feature]:
    for name, declared in declarations.items():
        yield Feature(f"{side}.{name}", declared, partial(_attribute, side, name), f"the {side}")


def _attribute(side: str, name: str, anaphor: Mentions, candidate: Candidates) -> Any:
    return getattr(anaphor if side == "anaphor" else candidate, name)


def added_votes(heuristic: Heuristic, anaphor: Mentions, candidate: Candidates) -> dict[str, Any]:
    """The votes of a user's heuristic, as labels or numbers."""
    votes = votes_of(heuristic, (anaphor,) if heuristic.votes_alone else (anaphor, candidate))
    return {part: _flattened(vote, len(anaphor)) for part, vote in votes.items()}


def _added_vote(heuristic: Heuristic, part: str, anaphor: Mentions, candidate: Candidates) -> Any:
    parts = added_votes(heuristic, anaphor, candidate)
    if part not in parts:
        raise ValueError(f"{heuristic.name} has no vote {part!r}. It has: {', '.join(map(repr, parts))}")
    return parts[part]


def _flattened(vote: Any, count: int) -> Any:
    if not isinstance(vote, Family):
        return vote if isinstance(vote, Labels) else np.broadcast_to(vote, (count,))
    if not vote.labels:
        return vote.strength
    labels = reduce(_joined, vote.labels)
    cast = np.ones(count, bool) if vote.strength is None else np.asarray(vote.strength) != 0
    return Labels(np.where(cast, labels.codes.astype(np.int64) + 1, 0), ["", *labels.names])


def _joined(first: Labels, second: Labels) -> Labels:
    width = len(second.names)
    found, codes = np.unique(first.codes.astype(np.int64) * width + second.codes, return_inverse=True)
    pairs = (divmod(pair, width) for pair in found.tolist())
    return Labels(codes, [f"{first.names[a] or BLANK}+{second.names[b] or BLANK}" for a, b in pairs])
