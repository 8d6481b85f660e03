"""The neural votes that only text has."""

import numpy as np
from numpy.typing import NDArray

from evocoref.voting import Candidates, Family, Mentions, by, heuristic
from evocoref_neural.votes import SCORE_SCALE, predictions


@heuristic
def trust_by_type(anaphor: Mentions, candidate: Candidates) -> Family:
    """How much more or less the network's log odds count for each class of anaphor."""
    log_odds = predictions(anaphor).log_odds
    return by(anaphor.broad, when=np.round(np.clip(log_odds, -5, 5)) / 4)


@heuristic(hand={"earlier": 0.2, "link": -0.2})
def direct_name(anaphor: Mentions, candidate: Candidates) -> dict[str, NDArray]:
    """The network's log odds of the name that this link would give a pronoun, against "nothing named"."""
    found = predictions(anaphor)
    gives_name, is_pronoun = ~np.isnan(found.name_odds), anaphor.broad == "pronoun"
    odds = SCORE_SCALE * np.round(np.nan_to_num(found.name_odds), 1)
    return {
        "earlier": odds * is_pronoun,
        "later": odds * ~is_pronoun,
        "link": SCORE_SCALE * np.round(found.log_odds, 1) * (gives_name & is_pronoun),
        "named": gives_name & is_pronoun,
    }
