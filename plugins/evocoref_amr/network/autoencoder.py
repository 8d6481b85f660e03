"""The variational graph autoencoder: a Gaussian for each node, an edge decoder, and their two losses."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

INITIAL_LOG_DEVIATION = -2.0  # at 0, the noise would drown the untrained means
MAX_LOG_DEVIATION = 4.0


class Latent(NamedTuple):
    z: Tensor  # a sample while training, and otherwise the mean
    mean: Tensor
    log_deviation: Tensor


class VGAE(nn.Module):
    """Equation 12 over [H⁰; Hᴸ], around any of the encoders. Unless `variational`, z is always the mean."""

    def __init__(self, encoder: nn.Module, width: int, latent: int, variational: bool = True) -> None:
        super().__init__()
        self.encoder, self.variational = encoder, variational
        self.mean, self.log_deviation = nn.Linear(2 * width, latent), nn.Linear(2 * width, latent)
        nn.init.zeros_(self.log_deviation.weight)
        nn.init.constant_(self.log_deviation.bias, INITIAL_LOG_DEVIATION)

    def forward(self, inputs: Tensor, edges: Tensor, labels: Tensor) -> Latent:
        states = torch.cat([inputs, self.encoder(inputs, edges, labels)], 1)
        mean, log_deviation = self.mean(states), self.log_deviation(states).clamp(max=MAX_LOG_DEVIATION)
        sampled = self.variational and self.training
        z = mean + torch.randn_like(mean) * log_deviation.exp() if sampled else mean
        return Latent(z, mean, log_deviation)


def edge_logits(z: Tensor, pairs: Tensor) -> Tensor:
    """Equation 13 before its sigmoid, for the (2, n) given pairs alone."""
    return (z.index_select(0, pairs[0]) * z.index_select(0, pairs[1])).sum(1)


def negative_edges(edges: Tensor, count: int) -> Tensor:
    """Fresh random pairs of distinct nodes that no edge joins: at most one for each edge."""
    pairs = torch.randint(count, edges.shape, device=edges.device)
    drawn, taken = (ends.amin(0) * count + ends.amax(0) for ends in (pairs, edges))
    return pairs[:, (pairs[0] != pairs[1]) & ~torch.isin(drawn, taken)]


def edge_loss(z: Tensor, edges: Tensor, negatives: Tensor) -> Tensor:
    """The first term of equation 14, negated: the mean cross-entropy of edges, plus that of non-edges."""
    present = functional.softplus(-edge_logits(z, edges))
    absent = functional.softplus(edge_logits(z, negatives))
    return present.sum() / max(len(present), 1) + absent.sum() / max(len(absent), 1)


def kl_loss(mean: Tensor, log_deviation: Tensor) -> Tensor:
    """The second term: the nodes' mean KL divergence from N(0, I), divided by their number."""
    divergence = 0.5 * (mean.square() + (2 * log_deviation).exp() - 1 - 2 * log_deviation).sum(1)
    return divergence.mean() / len(mean)
