"""A tuned network in torch, and its loss."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional

from evocoref_neural.encoder.jobs import LEAST_ATTENTION, LOG_RANGE
from evocoref_neural.encoder.weights import Adapters
from evocoref_neural.ranking import IMPOSSIBLE
from evocoref_neural.storage import as_arrays
from evocoref_neural.text.features import PAIR_LABELS, TRAIT_BUCKETS
from evocoref_neural.text.scoring import Library
from evocoref_neural.tuned.batches import TrainingBatch
from evocoref_neural.tuned.design import TunedDesign
from evocoref_neural.tuned.inputs import VIEWS
from evocoref_neural.tuned.scoring import ATTENTION_SCALE, ATTENTION_SHIFT, mention_vectors, pair_scores
from evocoref_neural.tuned.storage import Stored
from evocoref_neural.tuned.transformer import AdaptedTransformer

LEAST_SPREAD = 1e-2


class Scorer(nn.Module):
    """The weights that `scoring` names, and the mean and spread that standardise the encoder's states."""

    centre: Tensor
    spread: Tensor

    def __init__(self, design: TunedDesign, state_width: int, heads: int) -> None:
        super().__init__()
        width, pair_width, pair_inputs = design.width, design.pair_width, PAIR_LABELS + 2 * heads
        self.register_buffer("centre", torch.zeros(state_width))
        self.register_buffer("spread", torch.ones(state_width))
        self.views = nn.Linear(VIEWS * state_width, width, bias=False)
        self.traits = nn.Embedding(TRAIT_BUCKETS, width)
        nn.init.zeros_(self.traits.weight)  # a trait that training never saw then says nothing
        self.later, self.earlier, self.later_factor, self.earlier_factor = (
            nn.Linear(width, pair_width) for _ in range(4)
        )
        self.later_alone, self.earlier_alone = nn.Linear(width, 3), nn.Linear(width, 3)
        self.product, self.pair = nn.Linear(pair_width, pair_width), nn.Linear(pair_inputs, pair_width)
        self.score, self.direct = nn.Linear(pair_width, 3), nn.Linear(pair_inputs, 3)


class TunedModule(nn.Module):
    def __init__(
        self, design: TunedDesign, dropout: float, device: torch.device, adapters: Adapters | None = None
    ) -> None:
        super().__init__()
        self.design, self.dropout, self.device = design, dropout, device
        self.encoder = design.encoder_with(adapters or Adapters())
        self.transformer = AdaptedTransformer(self.encoder, design.rank, device)
        self.scorer = Scorer(design, *self.encoder.shape)
        self.to(device)

    @classmethod
    def of(cls, stored: Stored, device: torch.device) -> "TunedModule":
        """A stored network, with its adapters merged into the frozen weights."""
        module = cls(stored.design, 0.0, device, Adapters(factors=stored.group("adapters")))
        module.scorer.load_state_dict(
            {name: torch.tensor(array) for name, array in stored.group("scorer").items()}
        )
        return module

    def stored(self, trained_on: Iterable[str]) -> Stored:
        groups = {"adapters": self.transformer.factors(), "scorer": self.scorer.state_dict()}
        tensors = {
            f"{group}/{name}": tensor for group, found in groups.items() for name, tensor in found.items()
        }
        return Stored.rounded(self.design, as_arrays(tensors), trained_on)

    @torch.no_grad()
    def standardise_on(self, batch: TrainingBatch) -> None:
        states = self.eval().transformer(batch)[0].flatten(0, 1)[batch.pieces].float()
        self.scorer.centre.copy_(states.mean(0))
        self.scorer.spread.copy_(states.std(0, correction=0).clamp(LEAST_SPREAD))

    def forward(self, batch: TrainingBatch) -> Tensor:
        """The score of each option."""
        states, attention = self.transformer(batch)
        weights = dict(self.scorer.named_parameters())
        library = Library(
            rows=lambda table, rows: table.index_select(0, rows),
            summed_rows=lambda table, rows: functional.embedding_bag(rows, table, mode="sum"),
            relu=functional.relu,
            join=torch.cat,
            convert=torch.as_tensor,
            drop=lambda values: functional.dropout(values, self.dropout, self.training),
        )
        projected = self.scorer.views(library.drop(self._views(states, batch)))
        vectors = mention_vectors(weights, projected, batch.traits, library)
        scores = pair_scores(weights, vectors, batch.later, batch.earlier, _table(attention, batch), library)
        return scores.flatten().index_select(0, batch.options).float()

    def _views(self, states: Tensor, batch: TrainingBatch) -> Tensor:
        """The mean standardised state of each view, side by side."""
        states = (
            states.flatten(0, 1).index_select(0, batch.pieces) - self.scorer.centre
        ) / self.scorer.spread
        sums = functional.pad(states.T.contiguous().cumsum(1), (1, 0)).T.contiguous()
        start, stop = batch.views.flatten(0, 1).T
        means = (sums.index_select(0, stop) - sums.index_select(0, start)) / (stop - start).clamp(1)[:, None]
        return means.reshape(len(batch.views), -1)


def _table(attention: Tensor, batch: TrainingBatch) -> Tensor:
    """The inputs of each pair, as `network.pair_table` gives them."""
    scaled = 1 + attention.float().clamp(LEAST_ATTENTION, 1).log() / LOG_RANGE
    seen = ((1 + 254 * scaled) * ATTENTION_SCALE - ATTENTION_SHIFT).to(attention.dtype)
    labels = seen.new_zeros(len(batch.features), PAIR_LABELS).scatter_(1, batch.features.long(), 1.0)
    labels[:, -1].index_fill_(0, batch.watched[0], 1.0)
    return torch.cat(
        [labels, seen.new_zeros(len(labels), seen.shape[1]).index_copy(0, batch.watched[0], seen)], 1
    )


def log_probabilities(scores: Tensor, batch: TrainingBatch) -> tuple[Tensor, Tensor]:
    """Of each option, and of "none" in each choice, whose score is 0."""
    totals = _log_sums(scores, batch.choices, torch.zeros_like(batch.importance))
    return scores - totals.index_select(0, batch.choices), -totals


def loss(scores: Tensor, batch: TrainingBatch) -> Tensor:
    """Summed over the choices: the labels' negative marginal log-likelihood, or a teacher's cross-entropy."""
    options, none = log_probabilities(scores, batch)
    given = torch.zeros_like(none).index_add(0, batch.choices, batch.targets)
    right = options.masked_fill(batch.targets == 0, IMPOSSIBLE)
    labelled = _log_sums(right, batch.choices, none.masked_fill(given > 0, IMPOSSIBLE))
    taught = ((1 - given).clamp(0) * none).index_add(0, batch.choices, batch.targets * options)
    return -(batch.importance * torch.where(batch.taught, taught, labelled)).sum()


def _log_sums(values: Tensor, groups: Tensor, first: Tensor) -> Tensor:
    """The log of the summed exponentials of each group's values, and of its value in `first`."""
    greatest = first.detach().scatter_reduce(0, groups, values.detach(), "amax")
    terms = (values - greatest.index_select(0, groups)).exp()
    return greatest + (first - greatest).exp().index_add(0, groups, terms).log()
