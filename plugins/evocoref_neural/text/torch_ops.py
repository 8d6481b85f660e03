"""The torch operations for `scoring`, with dropout."""

import torch
from torch import Tensor
from torch.nn import functional

from evocoref_neural.text.scoring import ArrayOps

DROPOUT_MASKS = 16  # a few masks, shared among the rows at random, cost far less than one for each row


def torch_ops(dropout: float, training: bool) -> ArrayOps:
    def dropped(values: Tensor) -> Tensor:
        masks = functional.dropout(values.new_ones(DROPOUT_MASKS, values.shape[1]), dropout)
        chosen = torch.randint(DROPOUT_MASKS, (len(values),), device=values.device)
        return values * masks.index_select(0, chosen)

    return ArrayOps(
        rows=lambda table, rows: table.index_select(0, rows),
        summed_rows=lambda table, rows: functional.embedding_bag(rows, table, mode="sum"),
        activation=functional.relu,
        dropout=dropped if training else lambda values: values,
    )
