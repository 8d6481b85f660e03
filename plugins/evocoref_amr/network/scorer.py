"""Scoring node types and antecedents (equations 3 to 5).

Scores are a matrix with a row for each node and a column for each of its candidates, whose number is bounded.
"No antecedent" scores 0.
"""

from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from evocoref_amr.network.examples import TYPES, GraphTensors
from evocoref_amr.nodes import KINDS
from evocoref_amr.pairs import PAPER_FEATURES, feature_labels
from evocoref_amr.settings import GraphDesign
from evocoref_neural.ranking import IMPOSSIBLE, as_matrix, matrix_shape

TYPE_WIDTH = 32
SHORTLIST_MARGIN = 6.0  # a candidate whose coarse score is this far below its node's best is not shortlisted
FEATURE_SCALE = 4.0  # Adam moves all weights at about one speed, and the feature weights must grow most


def type_loss(logits: Tensor, types: Tensor) -> Tensor:
    """Equation 4."""
    return functional.cross_entropy(logits, types)


def _feed_forward(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class NodeScores(NamedTuple):
    types: Tensor  # (nodes, types), logits
    mentions: Tensor  # (nodes, 2): as an anaphor, and as a candidate
    coarse: Tensor  # (nodes, candidates): mention scores and pair features
    candidates: Tensor  # (nodes, candidates): which node each column is
    links: Tensor  # (nodes, candidates): equation 5 on the shortlist, IMPOSSIBLE elsewhere


class GraphScorer(nn.Module):
    """Coarse to fine: a cheap score of every candidate picks a shortlist, and FFNNᵃⁿᵗ adds to those."""

    columns: Tensor
    starts: Tensor

    def __init__(self, design: GraphDesign) -> None:
        super().__init__()
        labels = feature_labels()
        width, hidden, self.shortlist = design.width, design.scorer_width, design.shortlist
        self.features = [name for name in labels if design.features or name in PAPER_FEATURES]
        *starts, self.codes = accumulate((len(labels[name]) for name in self.features), initial=0)
        columns = [list(labels).index(name) for name in self.features]
        self.register_buffer("columns", torch.tensor(columns), persistent=False)
        self.register_buffer("starts", torch.tensor(starts, dtype=torch.int32), persistent=False)
        self.node_type = _feed_forward(width, TYPE_WIDTH, len(TYPES))
        self.mention = _feed_forward(width + len(TYPES), hidden, 2)
        # A weight for each label, plus a correction for each kind of anaphor.
        self.weights = nn.Parameter(torch.zeros(self.codes))
        self.weights_by_kind = nn.Parameter(torch.zeros(len(KINDS) if design.features else 1, self.codes))
        self.ends = nn.Linear(width, 2 * hidden)
        self.pair = nn.Linear(width + self.codes, hidden, bias=False)
        self.antecedent = nn.Sequential(nn.ReLU(), _feed_forward(hidden, hidden // 2, 1))

    def feature_scores(self, graph: GraphTensors, pairs: Tensor | slice = slice(None)) -> Tensor:
        """(pairs, features): what each pair feature adds to the score."""
        table = (self.weights + self.weights_by_kind) * FEATURE_SCALE
        rows = graph.kinds.clamp(max=len(table) - 1).int().index_select(0, graph.pairs[0, pairs])
        codes = self._codes(graph.features[pairs]) + (rows * self.codes).unsqueeze(1)
        return table.flatten().index_select(0, codes.flatten()).view(codes.shape)

    def _codes(self, features: Tensor) -> Tensor:
        """Each pair's labels, numbered across all the features that this scorer reads."""
        used = features if len(self.columns) == features.shape[1] else features[:, self.columns]
        return used + self.starts

    def forward(self, z: Tensor, graph: GraphTensors) -> NodeScores:
        anaphors, antecedents, slots = graph.pairs
        shape = matrix_shape(len(z), slots)
        types = self.node_type(z).masked_fill(~graph.allowed_types, IMPOSSIBLE)
        mentions = self.mention(torch.cat([z, types.softmax(1)], 1))
        pair_scores = mentions[:, 0].index_select(0, anaphors) + mentions[:, 1].index_select(0, antecedents)
        pair_scores = pair_scores + self.feature_scores(graph).sum(1)
        coarse = as_matrix(pair_scores, anaphors, slots, shape, IMPOSSIBLE)
        shortlist = self._shortlist(coarse.detach(), anaphors, slots)
        later, earlier = anaphors[shortlist], antecedents[shortlist]
        as_anaphor, as_candidate = self.ends(z).chunk(2, 1)
        codes = self._codes(graph.features[shortlist]).long()
        labels = z.new_zeros(len(later), self.codes).scatter_(1, codes, 1)
        hidden = self.pair(torch.cat([z.index_select(0, later) * z.index_select(0, earlier), labels], 1))
        hidden = hidden + as_anaphor.index_select(0, later) + as_candidate.index_select(0, earlier)
        fine = pair_scores.index_select(0, shortlist) + self.antecedent(hidden).squeeze(1)
        links = as_matrix(fine, later, slots[shortlist], shape, IMPOSSIBLE)
        candidates = as_matrix(antecedents, anaphors, slots, shape, 0)
        return NodeScores(types, mentions, coarse, candidates, links)

    def _shortlist(self, scores: Tensor, anaphors: Tensor, slots: Tensor) -> Tensor:
        """The indices of the pairs that are among their anaphor's best few."""
        if not self.shortlist:
            return torch.arange(len(slots), device=slots.device)
        best, columns = scores.topk(min(self.shortlist, scores.shape[1]))
        likely = best > best[:, :1].clamp(min=0) - SHORTLIST_MARGIN
        listed = torch.zeros_like(scores, dtype=torch.bool).scatter_(1, columns, likely)
        return listed[anaphors, slots].nonzero()[:, 0]
