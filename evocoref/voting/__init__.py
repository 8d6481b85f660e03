"""Everything needed to write a heuristic: `from evocoref.voting import heuristic, by, same`."""

from evocoref.voting.attributes import Attribute, attribute
from evocoref.voting.chains import chain_of
from evocoref.voting.columns import Family, Labels, agreement, band, by, cases, differ, same
from evocoref.voting.heuristics import Heuristic, Sign, VoteSet, heuristic, heuristics_in
from evocoref.voting.mention_arrays import Candidates, Mentions, shared
from evocoref.voting.profile import Profile

__all__ = [
    "Attribute",
    "Candidates",
    "Family",
    "Heuristic",
    "Labels",
    "Mentions",
    "Profile",
    "Sign",
    "VoteSet",
    "agreement",
    "attribute",
    "band",
    "by",
    "cases",
    "chain_of",
    "differ",
    "heuristic",
    "heuristics_in",
    "same",
    "shared",
]
