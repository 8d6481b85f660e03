"""The neural vote that only text has."""

import numpy as np

from evocoref.voting import Candidates, Family, Mentions, by, heuristic
from evocoref_neural.votes import predictions


@heuristic
def trust_by_type(anaphor: Mentions, candidate: Candidates) -> Family:
    """How much more or less the network's log odds count for each class of anaphor."""
    log_odds = predictions(anaphor).log_odds
    return by(anaphor.broad, when=np.round(np.clip(log_odds, -5, 5)) / 4)
