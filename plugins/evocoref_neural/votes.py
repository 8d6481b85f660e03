"""The neural votes, on text and on graphs. They read an ensemble's predictions, and import no torch."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.voting import Candidates, Family, Mentions, band, by, cases, heuristic
from evocoref_neural.link_context import ChainFeatures, NeighbourFeatures

# Votes are scaled by these. A larger vote needs a smaller weight, which the L2 penalty then shrinks less.
SCORE_SCALE, LATENT_SCALE = 0.5, 0.15
PHRASES = Path(__file__).with_name("phrases.toml")


class Predictions(NamedTuple):
    """What an ensemble predicts for a mention graph. Unless noted, each field has a row for each edge."""

    anaphoricity: NDArray  # for each mention: its score as an anaphor
    log_odds: NDArray  # of the link against "no antecedent"
    name_odds: NDArray  # of the name that the link would give, against "nothing named"; NaN if it gives none
    products: NDArray  # (edges, latent dimensions): the two ends' latent means, multiplied
    similarity: NDArray  # their cosine
    chain: ChainFeatures
    neighbours: NeighbourFeatures


def predictions(side: Mentions) -> Predictions:
    return side.graph.remembered[Predictions]


@heuristic(hand=0.4)
def antecedent_score(a: Mentions, c: Candidates) -> NDArray:
    """The network's log odds of this link against no antecedent."""
    return SCORE_SCALE * predictions(a).log_odds


@heuristic(hand={"threshold": -0.2})
def mention_score(a: Mentions) -> dict[str, NDArray]:
    """The network's score of the node as an anaphor."""
    return {"threshold": np.ones(len(a), bool), "score": -0.2 * np.clip(predictions(a).anaphoricity, -10, 10)}


@heuristic
def chain_score(a: Mentions, c: Candidates) -> dict[str, NDArray | Family]:
    """The odds of all the candidates in this one's chain together, and what that chain already holds."""
    chain = predictions(a).chain
    holds = cases("neither", lemma=chain.has_lemma, other_name=chain.has_other_name)
    return {
        "pooled": SCORE_SCALE * (chain.log_odds - predictions(a).log_odds),
        "size": by(a.kind, band(chain.size, 1, 2, 3, 5)),
        "holds": by(a.kind, holds, a.lemma == c.lemma),
        "last_seen": by(band(chain.sentences_back, 0, 1, 2, 4, 8)),
    }


@heuristic
def other_links(a: Mentions, c: Candidates) -> dict[str, Family]:
    """The network also links the nodes' parents or children, or links later nodes to either."""
    neighbours, equal = predictions(a).neighbours, a.lemma == c.lemma
    sums = {
        "anaphor": neighbours.to_anaphor,
        "candidate": neighbours.to_candidate,
        "torn": neighbours.to_either,
        "children": neighbours.between_children,
        "parents": neighbours.between_parents,
    }
    return {name: by(equal, when=np.round(2 * np.minimum(total, 1.5), 1)) for name, total in sums.items()}


@heuristic
def latent_similarity(a: Mentions, c: Candidates) -> NDArray:
    """The cosine of the two nodes' latent means."""
    return predictions(a).similarity


@heuristic
def edge_probability(a: Mentions, c: Candidates) -> NDArray:
    """The decoder's probability of an edge between the two nodes."""
    products = predictions(a).products  # without a graph encoder it has no column, and there is no vote
    return (0.5 + 0.5 * np.tanh(products.sum(1) / 2)) * bool(products.shape[1])


@heuristic
def latent(a: Mentions, c: Candidates) -> dict[str, NDArray]:
    """One gene for each latent dimension of the pair's product."""
    # Rounded to tenths: finer values gain no accuracy, and each distinct vote costs memory.
    products = np.clip(np.round(predictions(a).products, 1), -5, 5) * LATENT_SCALE
    return {f"{dimension:02}": column for dimension, column in enumerate(products.T)}
