"""Weights by gradient descent on a softmax loss: a quick start for evolution."""

import operator
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize
from scipy.sparse import csr_array

from evocoref.errors import EvocorefError
from evocoref.evolution.compiling import cached_njit
from evocoref.evolution.kernel.encoding import right_bit
from evocoref.evolution.kernel.packing import pack
from evocoref.evolution.partial_labels import only_labelled_edges, with_unknown_antecedent
from evocoref.evolution.records import Labelled
from evocoref.evolution.space import Space
from evocoref.runtime.parallel import worker_pool
from evocoref.voting.ballots import POINTS, TEMPERATURE, snap

CHUNKS = 8  # of mentions; summed in a fixed order, so that the result does not depend on the threads
NEGLIGIBLE = -20.0  # a row whose logit is this far below the best gets a probability of 0
WARM_UP = 15  # iterations before the genes are scaled again


def fit_gradient(
    train: Labelled,
    lower: NDArray,
    upper: NDArray,
    *,
    start: NDArray | None = None,
    l2: float = 25.0,
    iterations: int = 100,
    jobs: int = 1,
    false_new: float = 0.0,
    mention_weights: NDArray | None = None,
) -> NDArray:
    """Fit weights, within bounds, that maximise the probability that each mention takes a right row.

    Probabilities are a softmax of TEMPERATURE times the scores. The right rows are the candidates in the
    mention's gold chain or, without any, the null antecedent. The loss is summed over the mentions, each
    times its `mention_weights`, plus `l2 / 2` times the squared distance from `start` (or from 0).

    `false_new` is added to the null antecedent's logit where that is wrong, so links win by a wider margin.
    """
    unknown, train = with_unknown_antecedent(train), only_labelled_edges(train)
    ballots = train.ballots
    space = Space.of(len(ballots.genes), lower, upper, start)
    if not (l2 >= 0 and iterations >= 1 and jobs >= 1):
        raise EvocorefError("the gradient fit needs l2 from 0 up, and iterations and jobs from 1 up")
    importance = (
        np.ones(ballots.mention_count) if mention_weights is None else np.array(mention_weights, float)
    )
    if importance.shape != (ballots.mention_count,) or not (importance >= 0).all():
        raise EvocorefError(
            f"mention_weights must be {ballots.mention_count} numbers from 0 up, one a mention"
        )
    lower, upper = space.lower / POINTS, space.upper / POINTS
    prior = np.zeros(len(lower)) if space.start is None else space.start / POINTS

    packed = pack(train, range(len(ballots.documents) - 1))
    values, genes = packed.values[packed.sub_row_terms], packed.genes[packed.sub_row_terms]
    votes = csr_array((TEMPERATURE * values, genes, packed.sub_rows), (len(packed.sub_rows) - 1, len(lower)))
    rows = packed.offsets, packed.links, packed.choices, packed.nulls, (importance * ~unknown)[packed.order]
    threshold, margin = TEMPERATURE * ballots.threshold, float(false_new)
    cuts = np.searchsorted(packed.offsets, np.linspace(0, packed.offsets[-1], CHUNKS + 1)).tolist()

    with worker_pool(operator.call, jobs) as run_all:

        def loss_and_slopes(weights: NDArray, curvature: bool) -> tuple[float, NDArray]:
            logits = votes @ weights

            def chunk(ends: tuple[int, int]) -> tuple[float, NDArray]:
                slopes = np.zeros(len(logits))
                return _softmax_loss(*ends, *rows, logits, threshold, margin, curvature, slopes), slopes

            losses, slopes = zip(*run_all(partial(chunk, ends) for ends in pairwise(cuts)), strict=True)
            return sum(losses), np.sum(slopes, axis=0)

        def objective(scaled: NDArray, scales: NDArray) -> tuple[float, NDArray]:
            weights = scaled / scales
            loss, slopes = loss_and_slopes(weights, curvature=False)
            deviation = weights - prior
            return loss + l2 / 2 * np.square(deviation).sum(), (slopes @ votes + l2 * deviation) / scales

        weights = np.clip(prior, lower, upper)
        for steps in filter(None, (min(iterations, WARM_UP), max(iterations - WARM_UP, 0))):
            # Some genes get a million votes and some two. Scaling by curvature lets one step size suit all.
            _, curvatures = loss_and_slopes(weights, curvature=True)
            scales = np.sqrt(curvatures @ votes.power(2) + max(l2, 1.0))
            bounds = Bounds(lower * scales, upper * scales)
            options = {"maxiter": steps, "maxcor": 20, "ftol": 1e-7}
            found = minimize(
                objective, weights * scales, (scales,), "L-BFGS-B", True, bounds=bounds, options=options
            )
            weights = found.x / scales
    return np.clip(snap(weights), lower, upper) + 0.0  # adding 0 clears the sign of -0.0


@cached_njit(nogil=True)
def _softmax_loss(
    first: int,
    end: int,
    offsets: NDArray,
    links: NDArray,
    choices: NDArray,
    nulls: NDArray,
    importance: NDArray,
    logits: NDArray,
    threshold: float,
    false_new: float,
    curvature: bool,
    slopes: NDArray,
) -> float:
    """The loss of the mentions from `first` to `end`, in their packed order.

    Adds to `slopes` the loss's derivative by each sub-row's logit. With `curvature` it adds p(1 - p) of each
    row instead, as an estimate of the second derivative.
    """
    most_links = 0
    for mention in range(first, end):
        most_links = max(most_links, offsets[mention + 1] - offsets[mention])
    scores, odds = np.empty(most_links + 1), np.empty(most_links + 1)
    right = np.empty(most_links + 1, np.bool_)
    loss = 0.0
    for mention in range(first, end):
        begin, count = offsets[mention], offsets[mention + 1] - offsets[mention]
        if count == 0 or importance[mention] == 0:
            continue
        candidates, linkable = links[begin : begin + count], False
        for row in range(count):
            score = 0.0
            for block in range(candidates.shape[1]):
                score += logits[candidates[row, block]]
            scores[row], right[row] = score, right_bit(choices[begin + row])
            linkable |= right[row]
        scores[count], right[count] = threshold, not linkable  # the null antecedent goes last
        for block in range(nulls.shape[1]):
            scores[count] += logits[nulls[mention, block]]

        # One softmax over all the rows, in `odds`, and one over the right rows, which overwrites `scores`.
        top = top_right = -np.inf
        for row in range(count + 1):
            if right[row]:
                top_right = max(top_right, scores[row])
            elif row == count:
                scores[row] += false_new
            top = max(top, scores[row])
        total = total_right = 0.0
        for row in range(count + 1):
            odds[row] = np.exp(scores[row] - top) if scores[row] - top > NEGLIGIBLE else 0.0
            total += odds[row]
            if right[row]:
                scores[row] = np.exp(scores[row] - top_right)
                total_right += scores[row]
        loss += importance[mention] * (top - top_right + np.log(total / total_right))

        for row in range(count + 1):
            slope = odds[row] / total
            if curvature:
                slope *= 1 - slope
            elif right[row]:
                slope -= scores[row] / total_right
            slope *= importance[mention]
            if row == count:
                for block in range(nulls.shape[1]):
                    slopes[nulls[mention, block]] += slope
            elif slope != 0:
                for block in range(candidates.shape[1]):
                    slopes[candidates[row, block]] += slope
    return loss
