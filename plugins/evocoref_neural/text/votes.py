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


@heuristic(hand={"earlier": 0.35, "later": 0.05, "link": -0.2, "other_in_thread": -0.25})
def direct_name(anaphor: Mentions, candidate: Candidates) -> dict[str, NDArray]:
    """The network's log odds of the name that this link would give a pronoun, against "nothing named"."""
    found = predictions(anaphor)
    gives_name, is_pronoun = ~np.isnan(found.name_odds), anaphor.broad == "pronoun"
    in_thread = (anaphor.setting == "thread") & bool(anaphor.graph.direct_names)
    odds = SCORE_SCALE * np.round(np.nan_to_num(found.name_odds), 1)
    return {
        "earlier": odds * is_pronoun,
        "later": odds * ~is_pronoun,
        "link": SCORE_SCALE * np.round(found.log_odds, 1) * (gives_name & is_pronoun),
        "named": gives_name & is_pronoun,
        # The fit favours links, for CoNLL F1. In a thread, one false link can rename many pronouns.
        "other_in_thread": in_thread & ~(gives_name & is_pronoun),
    }
