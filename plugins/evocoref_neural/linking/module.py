"""A linking network's scorer in torch, with its training examples and its loss."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from evocoref.voting.ballots import offsets_of
from evocoref_neural.linking.design import LinkingDesign
from evocoref_neural.linking.inputs import LinkingInputs
from evocoref_neural.ranking import IMPOSSIBLE, antecedent_loss, as_matrix, matrix_shape
from evocoref_neural.text.features import TRAIT_BUCKETS
from evocoref_neural.text.scoring import linear, mention_vectors, pair_scores, renumbered
from evocoref_neural.text.torch_ops import torch_ops


class LinkingExample(NamedTuple):
    """A training example: the labelled pairs of a document, and their mentions."""

    inputs: LinkingInputs
    chains: NDArray  # for each mention, its gold chain or NONE
    importance: NDArray  # for each mention, the weight of its loss


def linking_example(inputs: LinkingInputs, pairs: NDArray, chains: NDArray, weight: float) -> LinkingExample:
    """Keep only some pairs and their mentions, with states in float16 to save memory."""
    used, later, earlier = renumbered(inputs.later[pairs], inputs.earlier[pairs])
    states, latents = (table[used].astype(np.float16) for table in (inputs.states, inputs.latents))
    of_pairs = inputs.features[pairs], inputs.attention[pairs], inputs.cosines[pairs]
    kept = LinkingInputs(states, latents, inputs.traits[used], later, earlier, *of_pairs)
    return LinkingExample(kept, chains[used], np.full(len(used), weight, np.float32))


def joined(examples: Sequence[LinkingExample]) -> LinkingExample:
    """Concatenate examples. No pair crosses documents, so the numbers of their chains may clash."""
    documents, chains, importance = zip(*examples, strict=True)
    shifted = (
        inputs._replace(later=inputs.later + first, earlier=inputs.earlier + first)
        for inputs, first in zip(documents, offsets_of(list(map(len, chains))), strict=False)
    )
    inputs = LinkingInputs(*map(np.concatenate, zip(*shifted, strict=True)))
    return LinkingExample(inputs, np.concatenate(chains), np.concatenate(importance))


class LinkingScorer(nn.Module):
    """One fold's weights, shaped for inputs like `sample`."""

    def __init__(self, design: LinkingDesign, sample: LinkingInputs) -> None:
        super().__init__()
        width, pair_width, self.dropout = design.width, design.pair_width, design.dropout
        pair_inputs = sample.pair_table(slice(0)).shape[1]
        self.mention = nn.Linear(sample.mention_table().shape[1], width)
        self.traits = nn.Embedding(TRAIT_BUCKETS, width)
        nn.init.zeros_(self.traits.weight)  # so that a trait that training never saw has no effect
        self.anaphoric = nn.Linear(width, 1)
        self.later, self.earlier, self.later_factor, self.earlier_factor = (
            nn.Linear(width, pair_width) for _ in range(4)
        )
        self.product, self.pair = nn.Linear(pair_width, pair_width), nn.Linear(pair_inputs, pair_width)
        self.score, self.direct = nn.Linear(pair_width, 1), nn.Linear(pair_inputs, 1)

    def forward(self, inputs: LinkingInputs) -> Tensor:
        """Each pair's log odds against "no antecedent"."""
        weights, ops = dict(self.named_parameters()), torch_ops(self.dropout, self.training)
        arrays = inputs.mention_table(), inputs.traits, inputs.later, inputs.earlier, inputs.pair_table()
        mentions, traits, later, earlier, table = map(self._tensor, arrays)
        vectors = mention_vectors(weights, linear(weights, "mention", ops.dropout(mentions)), traits, ops)
        scores = pair_scores(weights, vectors, later, earlier, table, ops)
        return (scores + ops.rows(self.anaphoric(vectors), later))[:, 0]

    def loss(self, example: LinkingExample) -> Tensor:
        inputs = example.inputs
        slots = self._tensor(np.arange(len(inputs.later)) - inputs.later.searchsorted(inputs.later))
        later, earlier = self._tensor(inputs.later), self._tensor(inputs.earlier)
        cells = later, slots, matrix_shape(len(example.chains), slots)
        scores, candidates = as_matrix(self(inputs), *cells, IMPOSSIBLE), as_matrix(earlier, *cells, 0)
        return antecedent_loss(scores, candidates, *map(self._tensor, (example.chains, example.importance)))

    def _tensor(self, array: NDArray) -> Tensor:
        return torch.as_tensor(array, device=self.score.weight.device)
