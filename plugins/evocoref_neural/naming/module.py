"""A naming network in torch, and its loss."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from evocoref_neural.encoder.reader import Encoder, EncoderOutput
from evocoref_neural.encoder.weights import Adapters
from evocoref_neural.naming.batches import EncoderBatch, ScorerBatch
from evocoref_neural.naming.design import NamingDesign
from evocoref_neural.naming.inputs import COMPARED_VIEWS, VIEWS
from evocoref_neural.naming.network import NamingNetwork, naming_scores, pair_cosines
from evocoref_neural.naming.transformer import AdaptedTransformer
from evocoref_neural.ranking import IMPOSSIBLE
from evocoref_neural.storage import as_arrays, grouped_arrays
from evocoref_neural.text.features import PAIR_LABELS, TRAIT_BUCKETS
from evocoref_neural.text.scoring import ATTENTION_SCALE, ATTENTION_SHIFT, mention_vectors
from evocoref_neural.text.torch_ops import torch_ops

MIN_DEVIATION = 1e-2


class NamingScorer(nn.Module):
    """The weights that `naming_scores` reads, and the mean and deviation of the encoder's states."""

    centre: Tensor
    spread: Tensor

    def __init__(self, design: NamingDesign, encoder: Encoder) -> None:
        super().__init__()
        width, pair_width, state_width = design.width, design.pair_width, encoder.width
        pair_inputs = PAIR_LABELS + encoder.attention_width + design.cosines * len(COMPARED_VIEWS)
        self.register_buffer("centre", torch.zeros(state_width))
        self.register_buffer("spread", torch.ones(state_width))
        self.views = nn.Linear(VIEWS * state_width, width, bias=False)
        self.traits = nn.Embedding(TRAIT_BUCKETS, width)
        nn.init.zeros_(self.traits.weight)  # so that a trait that training never saw has no effect
        self.later, self.earlier, self.later_factor, self.earlier_factor = (
            nn.Linear(width, pair_width) for _ in range(4)
        )
        self.later_alone, self.earlier_alone = nn.Linear(width, 3), nn.Linear(width, 3)
        self.product, self.pair = nn.Linear(pair_width, pair_width), nn.Linear(pair_inputs, pair_width)
        self.score, self.direct = nn.Linear(pair_width, 3), nn.Linear(pair_inputs, 3)


class NamingModule(nn.Module):
    """One scorer and, if the design has adapters, the transformer that it is trained with."""

    def __init__(
        self, design: NamingDesign, dropout: float, device: torch.device, adapters: Adapters | None = None
    ) -> None:
        super().__init__()
        self.design, self.dropout, self.device = design, dropout, device
        self.encoder = design.build_encoder(adapters)
        self.transformer = AdaptedTransformer(self.encoder, design.rank, device) if design.rank else None
        self.scorer = NamingScorer(design, self.encoder)
        self.to(device)

    @classmethod
    def from_network(cls, network: NamingNetwork, device: torch.device, group: str = "scorer") -> Self:
        """Load one scorer of a stored network, with its adapters merged into the frozen weights."""
        module = cls(network.design, 0.0, device, Adapters(factors=network.weights("adapters")))
        module.scorer.load_state_dict({name: torch.tensor(a) for name, a in network.weights(group).items()})
        return module

    def to_network(self, trained_on: Iterable[str]) -> NamingNetwork:
        adapters = self.transformer.factors() if self.transformer else {}
        groups = {"adapters": as_arrays(adapters), "scorer": as_arrays(self.scorer.state_dict())}
        return NamingNetwork.quantised(self.design, grouped_arrays(groups), trained_on)

    def mixed_precision(self) -> AbstractContextManager[object]:
        return torch.autocast("cuda", torch.bfloat16, enabled=self.device.type == "cuda")

    def encode(self, text: EncoderBatch, batch: ScorerBatch) -> EncoderOutput:
        if isinstance(text, EncoderOutput):
            return text
        assert self.transformer
        return self.transformer(text, len(batch.later))

    @torch.no_grad()
    def standardise_on(self, text: EncoderBatch, batch: ScorerBatch) -> None:
        """Set the mean and the standard deviation of the encoder's states from one batch."""
        states = self.eval().encode(text, batch).states.float()
        self.scorer.centre.copy_(states.mean(0))
        self.scorer.spread.copy_(states.std(0, correction=0).clamp(MIN_DEVIATION))

    def forward(self, text: EncoderBatch, batch: ScorerBatch) -> Tensor:
        """The score of each option."""
        (states, attention), weights = self.encode(text, batch), dict(self.scorer.named_parameters())
        ops = torch_ops(self.dropout, self.training)
        views = self._views(states, batch.views)
        projected = self.scorer.views(ops.dropout(views.flatten(1)))
        vectors = mention_vectors(weights, projected, batch.traits, ops)
        table = _pair_table(batch.features, attention)
        if self.design.cosines:
            table = torch.cat([table, pair_cosines(views[:, COMPARED_VIEWS], batch.later, batch.earlier)], 1)
        scores = naming_scores(weights, vectors, batch.later, batch.earlier, table, ops)
        return scores.flatten().index_select(0, batch.options).float()

    def _views(self, states: Tensor, views: Tensor) -> Tensor:
        """The mean standardised state of each view: (mentions, VIEWS, width)."""
        states = (states - self.scorer.centre) / self.scorer.spread
        sums = functional.pad(states.T.contiguous().cumsum(1), (1, 0)).T.contiguous()
        start, stop = views.flatten(0, 1).T
        means = (sums.index_select(0, stop) - sums.index_select(0, start)) / (stop - start).clamp(1)[:, None]
        return means.reshape(len(views), VIEWS, -1)


def _pair_table(features: Tensor, attention: Tensor) -> Tensor:
    """As `scoring.pair_table`, but with gradients through the attention."""
    in_window = attention[:, :1] > 0
    labels = torch.zeros(len(features), PAIR_LABELS - 1, device=in_window.device).scatter_(
        1, features.long(), 1.0
    )
    return torch.cat([labels, in_window, attention * ATTENTION_SCALE - in_window * ATTENTION_SHIFT], 1)


def loss(scores: Tensor, batch: ScorerBatch) -> Tensor:
    """The labels' negative marginal log-likelihood, or a teacher's cross-entropy, summed over decisions."""
    totals = _log_sums(scores, batch.decisions, torch.zeros_like(batch.importance))
    options, none = scores - totals.index_select(0, batch.decisions), -totals  # log probabilities
    target_sums = torch.zeros_like(none).index_add(0, batch.decisions, batch.targets)
    right = options.masked_fill(batch.targets == 0, IMPOSSIBLE)
    labelled = _log_sums(right, batch.decisions, none.masked_fill(target_sums > 0, IMPOSSIBLE))
    distilled = ((1 - target_sums).clamp(0) * none).index_add(0, batch.decisions, batch.targets * options)
    return -(batch.importance * torch.where(batch.from_teacher, distilled, labelled)).sum()


def _log_sums(values: Tensor, groups: Tensor, first: Tensor) -> Tensor:
    """The log of the summed exponentials of each group's values, and of its value in `first`."""
    greatest = first.detach().scatter_reduce(0, groups, values.detach(), "amax")
    terms = (values - greatest.index_select(0, groups)).exp()
    return greatest + (first - greatest).exp().index_add(0, groups, terms).log()
