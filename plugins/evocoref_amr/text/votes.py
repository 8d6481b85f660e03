"""The neural vote that text adds to those on graph nodes."""

import numpy as np

from evocoref.voting import Candidates, Family, Mentions, by, heuristic
from evocoref_amr.hybrid import Opinion


@heuristic
def trust_by_type(anaphor: Mentions, candidate: Candidates) -> Family:
    """How much more or less the network's log odds count for each class of anaphor."""
    log_odds = anaphor.graph.remembered[Opinion].log_odds
    return by(anaphor.broad, when=np.round(np.clip(log_odds, -5, 5)) / 4)
