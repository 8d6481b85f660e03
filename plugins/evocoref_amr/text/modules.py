"""The networks on text: one VGAE that never sees a label, and the scorers of mentions and antecedents."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from evocoref_amr.network.autoencoder import VGAE, Latent
from evocoref_amr.network.encoders import GAT
from evocoref_amr.text.design import TextDesign
from evocoref_amr.text.inputs import PAIR_FACTS, ROLES, TRAIT_BUCKETS, Example

EDGES_AT_ONCE = 4096  # bounds memory on long documents, and fits the processor's cache
GRAPH_LAYERS = 2


class Reading(NamedTuple):
    """A document as the scorers take it."""

    mentions: Tensor  # (mentions, 3 * state width): head, governor and phrase
    latents: Tensor
    traits: Tensor
    anaphors: Tensor
    antecedents: Tensor
    facts: Tensor
    cosines: Tensor  # (edges, 2): of the two heads' states, and of the two phrases'


class Reader(nn.Module):
    """What all the scorers share: the scale of the frozen states, and the VGAE over the semantic graph."""

    centre: Tensor
    spread: Tensor

    def __init__(self, design: TextDesign, state_width: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(state_width))
        self.register_buffer("spread", torch.ones(state_width))
        self.latent = design.latent
        if design.latent:
            self.node = nn.Linear(state_width, design.node_width)
            self.vgae = VGAE(
                GAT(design.node_width, len(ROLES), GRAPH_LAYERS), design.node_width, design.latent
            )

    def tensor(self, array: object) -> Tensor:
        return torch.as_tensor(array, device=self.centre.device)

    def states(self, example: Example) -> Tensor:
        return (self.tensor(example.states).float() - self.centre) / self.spread

    def encode(self, example: Example, states: Tensor) -> Latent:
        inputs = self.node(states[self.tensor(example.node_words)])
        return self.vgae(inputs, self.tensor(example.edges), self.tensor(example.roles))

    @torch.no_grad()
    def read(self, example: Example) -> Reading:
        states = self.states(example)
        head, governor, start, end = self.tensor(example.words).T
        sums = functional.pad(states.cumsum(0), (0, 0, 1, 0))
        heads, phrases = states[head], (sums[end] - sums[start]) / (end - start).unsqueeze(1)
        latents = (
            self.encode(example, states).mean[self.tensor(example.nodes)] if self.latent else heads[:, :0]
        )
        anaphors, antecedents = self.tensor(example.anaphors), self.tensor(example.antecedents)
        cosines = [_cosines(vectors, anaphors, antecedents) for vectors in (heads, phrases)]
        mentions = torch.cat([heads, states[governor], phrases], 1).half()
        traits, facts = self.tensor(example.traits), self.tensor(example.facts)
        return Reading(mentions, latents, traits, anaphors, antecedents, facts, torch.stack(cosines, 1))


def _cosines(vectors: Tensor, anaphors: Tensor, antecedents: Tensor) -> Tensor:
    units = functional.normalize(vectors, dim=1)
    pieces = zip(anaphors.split(256), antecedents.split(256), strict=True)
    return torch.cat([(units[later] * units[earlier]).sum(1) for later, earlier in pieces])


class Scorer(nn.Module):
    """Gives each mention's score as an anaphor, and each edge's log odds against "no antecedent"."""

    def __init__(self, design: TextDesign, state_width: int) -> None:
        super().__init__()
        width, pair_width = design.width, design.pair_width
        self.rate = design.dropout
        self.mention = nn.Linear(3 * state_width + design.latent, width)
        self.traits = nn.EmbeddingBag(TRAIT_BUCKETS, width, mode="sum")
        nn.init.normal_(self.traits.weight, std=0.05)
        self.anaphoric = nn.Linear(width, 1)
        # The pair's first layer is a sum, so each mention's share of it is worked out once.
        self.later, self.earlier = nn.Linear(width, 2 * pair_width), nn.Linear(width, 2 * pair_width)
        self.pair = nn.Linear(pair_width + PAIR_FACTS + 2, pair_width)
        self.score = nn.Linear(pair_width, 1)
        self.direct = nn.Linear(PAIR_FACTS + 2, 1)

    def forward(self, reading: Reading) -> tuple[Tensor, Tensor]:
        inputs = torch.cat([reading.mentions.float(), reading.latents], 1)
        if self.training:  # one mask for a document is far cheaper than one for each mention
            inputs = inputs * functional.dropout(inputs.new_ones(inputs.shape[1]), self.rate)
        mentions = functional.gelu(0.3 * self.mention(inputs) + self.traits(reading.traits))
        mentions = functional.dropout(mentions, self.rate, self.training)
        anaphoric = self.anaphoric(mentions)[:, 0]
        later, earlier = self.later(mentions), self.earlier(mentions)
        edges = (reading.anaphors, reading.antecedents, reading.facts, reading.cosines)
        scores = []
        for anaphors, antecedents, facts, cosines in zip(
            *(x.split(EDGES_AT_ONCE) for x in edges), strict=True
        ):
            own, own_key = later.index_select(0, anaphors).chunk(2, 1)
            other, other_key = earlier.index_select(0, antecedents).chunk(2, 1)
            known = cosines.new_zeros(len(facts), PAIR_FACTS).scatter_(1, facts.long(), 1.0)
            known = torch.cat([known, 4 * cosines], 1)
            hidden = functional.relu(own + other + self.pair(torch.cat([own_key * other_key, known], 1)))
            scores.append((self.score(hidden) + self.direct(known))[:, 0])
        return anaphoric, torch.cat(scores) + anaphoric[reading.anaphors]
