"""A tuned network in torch, and its loss."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional

from evocoref_neural.encoder.weights import Adapters
from evocoref_neural.optimising import dropped
from evocoref_neural.ranking import IMPOSSIBLE
from evocoref_neural.storage import as_arrays
from evocoref_neural.text.features import PAIR_LABELS, TRAIT_BUCKETS
from evocoref_neural.text.modules import TORCH
from evocoref_neural.tuned.batches import Questions, Read, Windows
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
        self.transformer = AdaptedTransformer(self.encoder, design.rank, device) if design.rank else None
        self.scorer = Scorer(design, *self.encoder.shape)
        self.to(device)

    @classmethod
    def of(cls, stored: Stored, device: torch.device, scorer: str = "scorer") -> "TunedModule":
        """One scorer of a stored network, with its adapters merged into the frozen weights."""
        module = cls(stored.design, 0.0, device, Adapters(factors=stored.group("adapters")))
        module.scorer.load_state_dict(
            {name: torch.tensor(array) for name, array in stored.group(scorer).items()}
        )
        return module

    def stored(self, trained_on: Iterable[str]) -> Stored:
        adapters = self.transformer.factors() if self.transformer else {}
        groups = {"adapters": adapters, "scorer": self.scorer.state_dict()}
        tensors = {
            f"{group}/{name}": tensor for group, found in groups.items() for name, tensor in found.items()
        }
        return Stored.rounded(self.design, as_arrays(tensors), trained_on)

    def read(self, text: Windows | Read, questions: Questions) -> Read:
        if isinstance(text, Read):
            return text
        assert self.transformer
        return self.transformer(text, len(questions.later))

    @torch.no_grad()
    def standardise_on(self, text: Windows | Read, questions: Questions) -> None:
        states = self.eval().read(text, questions).states.float()
        self.scorer.centre.copy_(states.mean(0))
        self.scorer.spread.copy_(states.std(0, correction=0).clamp(LEAST_SPREAD))

    def forward(self, text: Windows | Read, questions: Questions) -> Tensor:
        """The score of each option."""
        (states, attention), weights = self.read(text, questions), dict(self.scorer.named_parameters())
        library = TORCH._replace(drop=self._drop)
        projected = self.scorer.views(self._drop(self._views(states, questions.views)))
        vectors = mention_vectors(weights, projected, questions.traits, library)
        table = _pair_table(questions.features, attention)
        scores = pair_scores(weights, vectors, questions.later, questions.earlier, table, library)
        return scores.flatten().index_select(0, questions.options).float()

    def _drop(self, values: Tensor) -> Tensor:
        return dropped(values, self.dropout) if self.training else values

    def _views(self, states: Tensor, views: Tensor) -> Tensor:
        """The mean standardised state of each view, side by side."""
        states = (states - self.scorer.centre) / self.scorer.spread
        sums = functional.pad(states.T.contiguous().cumsum(1), (1, 0)).T.contiguous()
        start, stop = views.flatten(0, 1).T
        means = (sums.index_select(0, stop) - sums.index_select(0, start)) / (stop - start).clamp(1)[:, None]
        return means.reshape(len(views), -1)


def _pair_table(features: Tensor, attention: Tensor) -> Tensor:
    """The inputs of each pair, as `network.pair_table` gives them."""
    seen = attention[:, :1] > 0
    labels = torch.zeros(len(features), PAIR_LABELS - 1, device=seen.device).scatter_(1, features.long(), 1.0)
    return torch.cat([labels, seen, attention * ATTENTION_SCALE - seen * ATTENTION_SHIFT], 1)


def log_probabilities(scores: Tensor, questions: Questions) -> tuple[Tensor, Tensor]:
    """Of each option, and of "none" in each choice, whose score is 0."""
    totals = _log_sums(scores, questions.choices, torch.zeros_like(questions.importance))
    return scores - totals.index_select(0, questions.choices), -totals


def loss(scores: Tensor, questions: Questions) -> Tensor:
    """Summed over the choices: the labels' negative marginal log-likelihood, or a teacher's cross-entropy."""
    options, none = log_probabilities(scores, questions)
    given = torch.zeros_like(none).index_add(0, questions.choices, questions.targets)
    right = options.masked_fill(questions.targets == 0, IMPOSSIBLE)
    labelled = _log_sums(right, questions.choices, none.masked_fill(given > 0, IMPOSSIBLE))
    taught = ((1 - given).clamp(0) * none).index_add(0, questions.choices, questions.targets * options)
    return -(questions.importance * torch.where(questions.taught, taught, labelled)).sum()


def _log_sums(values: Tensor, groups: Tensor, first: Tensor) -> Tensor:
    """The log of the summed exponentials of each group's values, and of its value in `first`."""
    greatest = first.detach().scatter_reduce(0, groups, values.detach(), "amax")
    terms = (values - greatest.index_select(0, groups)).exp()
    return greatest + (first - greatest).exp().index_add(0, groups, terms).log()
