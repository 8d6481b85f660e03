"""BERT, RoBERTa or XLM-R in torch, with frozen weights and low-rank adapters that learn."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from evocoref.errors import EvocorefError
from evocoref_neural.encoder.files import WEIGHTS
from evocoref_neural.encoder.reader import Encoder, EncoderOutput
from evocoref_neural.encoder.requests import LOG_RANGE, MIN_ATTENTION
from evocoref_neural.encoder.weights import ARCHITECTURES, WORD_TABLE, EncoderWeights
from evocoref_neural.naming.batches import PackedWindows

MATRICES = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)
ADAPTER_SCALE = 32  # divided by the rank, so that one learning rate suits every rank
DROPOUT = 0.1
MASKED = -1e4


class AdaptedTransformer(nn.Module):
    """The trainable encoder. Each kind of tensor is stacked over the layers, for one batched product."""

    def __init__(self, encoder: Encoder, rank: int, device: torch.device) -> None:
        super().__init__()
        config = encoder.config
        if config["model_type"] not in ARCHITECTURES:
            raise EvocorefError(f"only these kinds of encoder can be tuned: {', '.join(ARCHITECTURES)}")
        weights = EncoderWeights(encoder.folder / WEIGHTS, encoder.adapters)
        self.layers, self.watched, self.scale = encoder.layers, encoder.watched, ADAPTER_SCALE / rank
        self.heads, self.epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        frozen = {"words": weights[WORD_TABLE], "positions": weights.positions(config)}
        for part in ("weight", "bias"):
            frozen[f"LayerNorm.{part}"] = weights[f"embeddings.LayerNorm.{part}"]
            for name in (*MATRICES, "attention.output.LayerNorm", "output.LayerNorm"):
                stack = [weights[f"encoder.layer.{layer}.{name}.{part}"] for layer in range(self.layers)]
                frozen[f"{name}.{part}"] = np.stack(stack)
        self.frozen = {name: torch.as_tensor(array, device=device) for name, array in frozen.items()}
        shapes = [frozen[f"{name}.weight"].shape for name in MATRICES]
        self.ups = nn.ParameterList(torch.zeros(layers, rows, rank) for layers, rows, _ in shapes)
        self.downs = nn.ParameterList(
            (2 * torch.rand(layers, rank, columns) - 1) / columns**0.5 for layers, _, columns in shapes
        )

    def factors(self) -> dict[str, Tensor]:
        """The adapters, named as in `Adapters.factors`."""
        return {
            f"encoder.layer.{layer}.{name}.weight.{side}": stack[layer]
            for name, up, down in zip(MATRICES, self.ups, self.downs, strict=True)
            for side, stack in (("up", self.scale * up), ("down", down))
            for layer in range(self.layers)
        }

    def forward(self, batch: PackedWindows, pairs: int) -> EncoderOutput:
        frozen = self.frozen
        matrices = [
            torch.baddbmm(frozen[f"{name}.weight"], up, down, alpha=self.scale)
            for name, up, down in zip(MATRICES, self.ups, self.downs, strict=True)
        ]
        biases = [frozen[f"{name}.bias"].to(matrices[0].dtype) for name in MATRICES]
        projections, outputs, up_projections, down_projections = (
            list(zip(matrix.unbind(), bias.unbind(), strict=True))
            for matrix, bias in zip(
                (torch.cat(matrices[:3], 1), *matrices[3:]),
                (torch.cat(biases[:3], 1), *biases[3:]),
                strict=True,
            )
        )
        states = frozen["words"][batch.ids] + frozen["positions"][batch.positions]
        states = self._drop(self._norm(states, frozen["LayerNorm.weight"], frozen["LayerNorm.bias"]))
        mask = torch.where(batch.visible, 0.0, MASKED)[:, None].to(matrices[0].dtype)
        attention = []
        for layer in range(self.layers):
            projected = functional.linear(states, *projections[layer]).unflatten(2, (3, self.heads, -1))
            queries, keys, values = projected.permute(2, 0, 3, 1, 4).unbind()
            if layer >= self.layers - self.watched:
                attention.append(_between_mentions(queries, keys, mask, batch))
            mixed = functional.scaled_dot_product_attention(queries, keys, values, mask)
            mixed = functional.linear(mixed.transpose(1, 2).flatten(2), *outputs[layer])
            states = self._add_and_norm(states, mixed, "attention.output", layer)
            inner = functional.gelu(functional.linear(states, *up_projections[layer]))
            states = self._add_and_norm(
                states, functional.linear(inner, *down_projections[layer]), "output", layer
            )
        in_window, row, later, earlier = batch.pairs
        between, mentions = torch.cat(attention, 3).flatten(0, 2), batch.sources.shape[1]
        back = between.index_select(0, (row * mentions + later) * mentions + earlier)
        forth = between.index_select(0, (row * mentions + earlier) * mentions + later)
        scaled = 1 + torch.cat([back, forth], 1).float().clamp(MIN_ATTENTION, 1).log() / LOG_RANGE
        of_pairs = scaled.new_zeros(pairs, scaled.shape[1]).index_copy(0, in_window, 1 + 254 * scaled)
        return EncoderOutput(states.flatten(0, 1).index_select(0, batch.pieces), of_pairs)

    def _add_and_norm(self, states: Tensor, change: Tensor, name: str, layer: int) -> Tensor:
        weight, bias = (self.frozen[f"{name}.LayerNorm.{part}"][layer] for part in ("weight", "bias"))
        return self._norm(states + self._drop(change), weight, bias)

    def _norm(self, states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return functional.layer_norm(states, weight.shape, weight, bias, self.epsilon)

    def _drop(self, states: Tensor) -> Tensor:
        return functional.dropout(states, DROPOUT, self.training)


def _between_mentions(queries: Tensor, keys: Tensor, mask: Tensor, batch: PackedWindows) -> Tensor:
    """(rows, mentions, mentions, heads): the attention from each mention to each other."""
    sources = batch.sources[:, None, :, None]
    logits = (queries.take_along_dim(sources, 2) * queries.shape[3] ** -0.5) @ keys.mT
    weights = (logits + mask.take_along_dim(sources, 2)).softmax(3, dtype=logits.dtype)
    return (
        (weights.flatten(1, 2) @ batch.targets.to(logits.dtype))
        .unflatten(1, weights.shape[1:3])
        .permute(0, 2, 3, 1)
    )
