"""Mention ranking: scores with a row a mention and a column a candidate, and the loss that trains them."""

import torch
from torch import Tensor
from torch.nn import functional

IMPOSSIBLE = -1e4  # the score of a cell that holds no candidate


def as_matrix(values: Tensor, anaphors: Tensor, slots: Tensor, shape: tuple[int, int], fill: float) -> Tensor:
    """Put each pair's value in its anaphor's row, at its slot, and `fill` in the other cells."""
    rows, columns = shape
    matrix = values.new_full((rows * columns,), fill)
    return matrix.index_copy(0, anaphors * columns + slots, values).view(shape)


def matrix_shape(mentions: int, slots: Tensor) -> tuple[int, int]:
    """The shape for `as_matrix`: a column for each candidate of the anaphor that has most."""
    return mentions, int(slots.max()) + 1 if len(slots) else 1


def antecedent_loss(
    scores: Tensor, candidates: Tensor, chains: Tensor, importance: Tensor | float = 1.0
) -> Tensor:
    """The negative marginal log-likelihood of the right antecedents, summed over the mentions.

    `candidates` says which mention each cell of `scores` is, and `chains` gives each mention's gold chain, or
    -1. "No antecedent" scores 0, and is right where no candidate is (Li et al., 2022, equations 6 and 7).
    """
    right = (chains[candidates] == chains[:, None]) & (chains[:, None] >= 0) & (scores > IMPOSSIBLE)
    right = torch.cat([~right.any(1, keepdim=True), right], 1)
    options = functional.pad(scores, (1, 0))
    return (importance * (_logsumexp(options) - _logsumexp(options.masked_fill(~right, IMPOSSIBLE)))).sum()


def _logsumexp(scores: Tensor) -> Tensor:
    """The log-sum-exp of each row. `torch.logsumexp` is many times slower on IMPOSSIBLE."""
    best = scores.detach().argmax(1, keepdim=True)
    return (scores.gather(1, best) - scores.log_softmax(1).gather(1, best)).squeeze(1)
