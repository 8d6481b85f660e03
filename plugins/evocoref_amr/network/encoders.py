"""Graph encoders. Each is called with `(states, edges, labels)` and gives new states of the same shape.

`states` is (nodes, width), `edges` is (2, edges) with sources first, and `labels` holds each edge's role, as
a number below `roles`. Messages run along the list of edges, so memory is linear in it.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

HEADS = 4


def _both_ways_with_loops(edges: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The senders and receivers of A + Aᵀ + I."""
    loops = torch.arange(count, device=edges.device)
    return torch.cat([edges[0], edges[1], loops]), torch.cat([edges[1], edges[0], loops])


def _summed(messages: Tensor, receivers: Tensor, count: int) -> Tensor:
    return messages.new_zeros(count, *messages.shape[1:]).index_add(0, receivers, messages)


class GCN(nn.Module):
    """Equation 10, with the sigmoid that it names. Like the equation, it ignores the labels."""

    def __init__(self, width: int, roles: int, layers: int = 3) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(layers))

    def forward(self, states: Tensor, edges: Tensor, labels: Tensor) -> Tensor:
        count = len(states)
        senders, receivers = _both_ways_with_loops(edges, count)
        scale = torch.bincount(receivers, minlength=count).to(states.dtype).rsqrt()
        weights = (scale[senders] * scale[receivers]).unsqueeze(1)
        for layer in self.layers:
            states = torch.sigmoid(
                _summed(layer(states).index_select(0, senders) * weights, receivers, count)
            )
        return states


class GAT(nn.Module):
    """Equation 11, with four heads, ELU and a residual. A message carries its edge's role and direction."""

    def __init__(self, width: int, roles: int, layers: int = 3) -> None:
        super().__init__()
        self.layers = nn.ModuleList(_Attention(width, 2 * roles + 1) for _ in range(layers))

    def forward(self, states: Tensor, edges: Tensor, labels: Tensor) -> Tensor:
        senders, receivers = _both_ways_with_loops(edges, len(states))
        labels = torch.cat([2 * labels + 1, 2 * labels + 2, labels.new_zeros(len(states))])
        for layer in self.layers:
            states = layer(states, senders, receivers, labels)
        return states


class _Attention(nn.Module):
    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        self.value = nn.Linear(width, width, bias=False)
        self.role = nn.Parameter(torch.randn(labels, width) * 0.1)
        # The sender's and the receiver's terms of the attention logit. Stored networks fix these names.
        self.offer = nn.Linear(width, HEADS, bias=False)
        self.demand = nn.Linear(width, HEADS)

    def forward(self, states: Tensor, senders: Tensor, receivers: Tensor, labels: Tensor) -> Tensor:
        count, width = states.shape
        messages = self.value(states).index_select(0, senders) + self.role.index_select(0, labels)
        logits = functional.leaky_relu(
            self.offer(messages) + self.demand(states).index_select(0, receivers), 0.2
        )
        odds = logits.clamp(-30, 30).exp()  # bounded, so each node's softmax needs no maximum
        attention = odds / _summed(odds, receivers, count).index_select(0, receivers)
        weighted = messages.view(-1, HEADS, width // HEADS) * attention.unsqueeze(2)
        return states + functional.elu(_summed(weighted.flatten(1), receivers, count))


class GRN(nn.Module):
    """Equation 2: one LSTM cell, stepped once a layer on the sums of incoming and of outgoing neighbours."""

    def __init__(self, width: int, roles: int, layers: int = 3, role_width: int = 16) -> None:
        super().__init__()
        self.steps = layers
        self.role = nn.Parameter(torch.randn(roles, role_width) * 0.1)
        self.cell = nn.LSTMCell(2 * (width + role_width), width)

    def forward(self, states: Tensor, edges: Tensor, labels: Tensor) -> Tensor:
        count, roles, memory = len(states), self.role.index_select(0, labels), torch.zeros_like(states)
        for _ in range(self.steps):
            messages = [
                _summed(torch.cat([states.index_select(0, senders), roles], 1), receivers, count)
                for senders, receivers in (edges, edges.flip(0))
            ]
            states, memory = self.cell(torch.cat(messages, 1), (states, memory))
        return states


ENCODERS: dict[str, type[GAT | GCN | GRN]] = {"gat": GAT, "gcn": GCN, "grn": GRN}
