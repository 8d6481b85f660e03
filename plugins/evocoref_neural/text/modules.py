"""The networks on text: one reader that never sees a label, and the scorers of mentions and antecedents."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from evocoref_neural.text.design import TextDesign
from evocoref_neural.text.graph_encoder import GraphEncoder
from evocoref_neural.text.inputs import PAIR_LABELS, TRAIT_BUCKETS, Example

EDGES_AT_ONCE = 4096  # bounds memory on long documents, and fits the processor's cache


class ScorerInputs(NamedTuple):
    """One document."""

    mentions: Tensor  # (mentions, 3 * state width): head, governor and phrase
    latents: Tensor
    traits: Tensor
    anaphors: Tensor  # these four are the document's `Pairs`
    antecedents: Tensor
    slots: Tensor
    features: Tensor
    cosines: Tensor  # (pairs, 2): of the two heads' states, and of the two phrases'


class Reader(nn.Module):
    """What all the scorers share: the standardisation of the frozen states, and the graph encoder."""

    centre: Tensor  # the mean of each dimension of the states
    spread: Tensor  # and its standard deviation

    def __init__(self, design: TextDesign, state_width: int, graph_encoder: type[GraphEncoder]) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(state_width))
        self.register_buffer("spread", torch.ones(state_width))
        self.graph_encoder = graph_encoder(design, state_width) if design.latent else None

    def tensor(self, array: object) -> Tensor:
        return torch.as_tensor(array, device=self.centre.device)

    def states(self, example: Example) -> Tensor:
        return (self.tensor(example.states).float() - self.centre) / self.spread

    @torch.no_grad()
    def read(self, example: Example) -> ScorerInputs:
        states = self.states(example)
        head, governor, start, end = self.tensor(example.words).T
        sums = functional.pad(states.cumsum(0), (0, 0, 1, 0))
        heads, phrases = states[head], (sums[end] - sums[start]) / (end - start).unsqueeze(1)
        latents = self.graph_encoder.latents(example.graph, states) if self.graph_encoder else heads[:, :0]
        anaphors, antecedents, slots, features = map(self.tensor, example.pairs)
        cosines = torch.stack([_cosines(vectors, anaphors, antecedents) for vectors in (heads, phrases)], 1)
        mentions = torch.cat([heads, states[governor], phrases], 1).half()
        traits = self.tensor(example.traits)
        return ScorerInputs(mentions, latents, traits, anaphors, antecedents, slots, features, cosines)


def _cosines(vectors: Tensor, anaphors: Tensor, antecedents: Tensor) -> Tensor:
    units = functional.normalize(vectors, dim=1)
    pieces = zip(anaphors.split(256), antecedents.split(256), strict=True)
    return torch.cat([(units[later] * units[earlier]).sum(1) for later, earlier in pieces])


class Scorer(nn.Module):
    """Gives each mention's score as an anaphor, and each edge's log odds against "no antecedent"."""

    def __init__(self, design: TextDesign, state_width: int) -> None:
        super().__init__()
        width, pair_width = design.width, design.pair_width
        self.dropout = design.dropout
        self.mention = nn.Linear(3 * state_width + design.latent, width)
        self.traits = nn.EmbeddingBag(TRAIT_BUCKETS, width, mode="sum")
        nn.init.normal_(self.traits.weight, std=0.05)
        self.anaphoric = nn.Linear(width, 1)
        # The pair's first layer is a sum, so each mention's share of it is worked out once.
        self.later, self.earlier = nn.Linear(width, 2 * pair_width), nn.Linear(width, 2 * pair_width)
        self.pair = nn.Linear(pair_width + PAIR_LABELS + 2, pair_width)
        self.score = nn.Linear(pair_width, 1)
        self.direct = nn.Linear(PAIR_LABELS + 2, 1)

    def forward(self, document: ScorerInputs) -> tuple[Tensor, Tensor]:
        inputs = torch.cat([document.mentions.float(), document.latents], 1)
        if self.training:  # one dropout mask for a document is far cheaper than one for each mention
            inputs = inputs * functional.dropout(inputs.new_ones(inputs.shape[1]), self.dropout)
        mentions = functional.gelu(0.3 * self.mention(inputs) + self.traits(document.traits))
        mentions = functional.dropout(mentions, self.dropout, self.training)
        anaphoric = self.anaphoric(mentions)[:, 0]
        later, earlier = self.later(mentions), self.earlier(mentions)
        edges = (document.anaphors, document.antecedents, document.features, document.cosines)
        scores = []
        for anaphors, antecedents, features, cosines in zip(
            *(x.split(EDGES_AT_ONCE) for x in edges), strict=True
        ):
            own, own_factor = later.index_select(0, anaphors).chunk(2, 1)
            other, other_factor = earlier.index_select(0, antecedents).chunk(2, 1)
            pair_inputs = cosines.new_zeros(len(features), PAIR_LABELS).scatter_(1, features.long(), 1.0)
            pair_inputs = torch.cat([pair_inputs, 4 * cosines], 1)
            hidden = functional.relu(
                own + other + self.pair(torch.cat([own_factor * other_factor, pair_inputs], 1))
            )
            scores.append((self.score(hidden) + self.direct(pair_inputs))[:, 0])
        return anaphoric, torch.cat(scores) + anaphoric[document.anaphors]
