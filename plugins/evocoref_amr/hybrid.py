"""The neural votes on graph nodes. They read what `network.committee` has worked out, and import no torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Document
from evocoref.errors import EvocorefError
from evocoref.voting import Candidates, Family, Mentions, band, by, cases, heuristic
from evocoref.voting.networks import GraphBuilder

if TYPE_CHECKING:
    from evocoref_amr.network.committee import Committee

# A strong vote needs only a small weight, which the pull toward 0 hardly touches.
SCORE_STRENGTH, GENE_STRENGTH = 0.5, 0.15


class Opinion(NamedTuple):
    """What the networks make of a mention graph. Unless noted, a row is one of its edges."""

    mentions: NDArray  # a row a mention: its score as an anaphor, by FFNNᵐ
    log_odds: NDArray  # of the link against "no antecedent"
    products: NDArray  # (edges, latent dimensions)
    similarity: NDArray
    # These are of the candidate's chain so far, as the networks alone would build it.
    chain_log_odds: NDArray
    chain_size: NDArray
    chain_has_lemma: NDArray
    chain_has_other_name: NDArray
    chain_sentences_back: NDArray
    # And these are sums of the probabilities of other links.
    referred_to: NDArray  # a row a mention: of those that point at it
    candidate_referred_to: NDArray  # of those that point at the candidate
    torn: NDArray  # of later nodes that may refer to either end
    children: NDArray  # of those between the two nodes' children
    parents: NDArray  # of the one between their parents


def _opinion(side: Mentions) -> Opinion:
    return side.graph.remembered[Opinion]


@heuristic(hand=0.4)
def antecedent_score(a: Mentions, c: Candidates) -> NDArray:
    """The network's log odds of this link against no antecedent."""
    return SCORE_STRENGTH * _opinion(a).log_odds


@heuristic(hand={"threshold": -0.2})
def mention_score(a: Mentions) -> dict[str, NDArray]:
    """The network's score of the node as an anaphor."""
    return {"threshold": np.ones(len(a), bool), "score": -0.2 * np.clip(_opinion(a).mentions, -10, 10)}


@heuristic
def chain_score(a: Mentions, c: Candidates) -> dict[str, NDArray | Family]:
    """The odds of all the candidates in this one's chain together, and what that chain already holds."""
    opinion = _opinion(a)
    holds = cases("neither", lemma=opinion.chain_has_lemma, other_name=opinion.chain_has_other_name)
    return {
        "pooled": SCORE_STRENGTH * (opinion.chain_log_odds - opinion.log_odds),
        "size": by(a.kind, band(opinion.chain_size, 1, 2, 3, 5)),
        "holds": by(a.kind, holds, a.lemma == c.lemma),
        "last_seen": by(band(opinion.chain_sentences_back, 0, 1, 2, 4, 8)),
    }


@heuristic
def other_links(a: Mentions, c: Candidates) -> dict[str, Family]:
    """The network also links the nodes' parents or children, or links later nodes to either."""
    opinion, equal = _opinion(a), a.lemma == c.lemma
    sums = {
        "anaphor": opinion.referred_to[a.rows],
        "candidate": opinion.candidate_referred_to,
        "torn": opinion.torn,
        "children": opinion.children,
        "parents": opinion.parents,
    }
    return {name: by(equal, when=np.round(2 * np.minimum(total, 1.5), 1)) for name, total in sums.items()}


@heuristic
def latent_similarity(a: Mentions, c: Candidates) -> NDArray:
    """The cosine of the two nodes' latent means."""
    return _opinion(a).similarity


@heuristic
def edge_probability(a: Mentions, c: Candidates) -> NDArray:
    """The decoder's probability of an edge between the two nodes."""
    return 0.5 + 0.5 * np.tanh(_opinion(a).products.sum(1) / 2)


@heuristic
def latent(a: Mentions, c: Candidates) -> dict[str, NDArray]:
    """One gene for each latent dimension of the pair's product."""
    # To tenths: more would add nothing but distinct votes.
    products = np.clip(np.round(_opinion(a).products, 1), -5, 5) * GENE_STRENGTH
    return {f"{dimension:02}": column for dimension, column in enumerate(products.T)}


class TrainedNetworks:
    """Where the set `hybrid` gets its networks: a folder that `amr train` wrote, or that of a hybrid run."""

    def load(self, folder: Path) -> "Committee":
        from evocoref_amr.network.committee import Committee

        return Committee.load(folder)

    def prepare(
        self, gold: Sequence[Document], voter: GraphBuilder, init: Path | None, seed: int
    ) -> "Committee":
        if init is None:
            raise EvocorefError(
                "--heuristics hybrid on graphs needs a network. Run `evocoref amr train CORPUS --out DIR`, "
                "and add --init DIR"
            )
        return self.load(init).blind_to(gold)
