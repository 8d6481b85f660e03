"""A scorer's weights in torch, and its loss."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from evocoref_neural.optimising import dropped
from evocoref_neural.ranking import IMPOSSIBLE, antecedent_loss, as_matrix, matrix_shape
from evocoref_neural.text.design import TextDesign
from evocoref_neural.text.features import PAIR_LABELS, TRAIT_BUCKETS
from evocoref_neural.text.lessons import Lesson
from evocoref_neural.text.scoring import COSINES, Library, ScorerInputs, score

TORCH = Library(
    rows=lambda table, rows: table.index_select(0, rows),
    summed_rows=lambda table, rows: functional.embedding_bag(rows, table, mode="sum"),
    relu=functional.relu,
    join=torch.cat,
    convert=torch.as_tensor,
)


class Scorer(nn.Module):
    """The weights that `scoring.score` names, shaped for inputs like `sample`."""

    def __init__(self, design: TextDesign, sample: ScorerInputs) -> None:
        super().__init__()
        width, pair_width, self.dropout = design.width, design.pair_width, design.dropout
        pair_inputs = PAIR_LABELS + sample.attention.shape[1] + COSINES
        self.mention = nn.Linear(sample.mentions.shape[1], width)
        self.traits = nn.Embedding(TRAIT_BUCKETS, width)
        nn.init.zeros_(self.traits.weight)  # a trait that training never saw then says nothing
        self.anaphoric = nn.Linear(width, 1)
        self.later, self.earlier, self.later_factor, self.earlier_factor = (
            nn.Linear(width, pair_width) for _ in range(4)
        )
        self.product, self.pair = nn.Linear(pair_width, pair_width), nn.Linear(pair_inputs, pair_width)
        self.score, self.direct = nn.Linear(pair_width, 1), nn.Linear(pair_inputs, 1)

    def forward(self, inputs: ScorerInputs) -> tuple[Tensor, Tensor]:
        library = TORCH._replace(convert=self._tensor, drop=self._drop)
        return score([dict(self.named_parameters())], inputs, library)

    def loss(self, lesson: Lesson) -> Tensor:
        inputs = lesson.inputs
        slots = np.arange(len(inputs.anaphors)) - inputs.anaphors.searchsorted(inputs.anaphors)
        anaphors, antecedents, slots = map(self._tensor, (inputs.anaphors, inputs.antecedents, slots))
        cells = anaphors, slots, matrix_shape(len(lesson.chains), slots)
        scores, candidates = as_matrix(self(inputs)[1], *cells, IMPOSSIBLE), as_matrix(antecedents, *cells, 0)
        return antecedent_loss(scores, candidates, *map(self._tensor, lesson[1:]))

    def _tensor(self, array: NDArray) -> Tensor:
        tensor = torch.as_tensor(array, device=self.score.weight.device)
        return tensor.float() if tensor.is_floating_point() else tensor

    def _drop(self, values: Tensor) -> Tensor:
        return dropped(values, self.dropout) if self.training else values
