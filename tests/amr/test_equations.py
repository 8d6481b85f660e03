"""The layers and losses against the paper's equations, on graphs small enough to work by hand."""

from math import exp, log, sqrt

import pytest
import torch
from pytest import approx

from amr.samples import DATA, TINY, read
from evocoref_amr.network.autoencoder import VGAE, edge_loss, kl_loss, negative_edges
from evocoref_amr.network.encoders import ENCODERS, GAT, GCN, GRN
from evocoref_amr.network.examples import TYPES, GoldTensors, GraphExample, NodeVocabulary
from evocoref_amr.network.model import AmrCorefNetwork
from evocoref_amr.network.scorer import type_loss
from evocoref_neural.ranking import IMPOSSIBLE, antecedent_loss


def sigmoid(x):
    return 1 / (1 + exp(-x))


def path(count):
    return torch.tensor([range(count - 1), range(1, count)]), torch.zeros(count - 1, dtype=torch.long)


def test_type_loss_is_equation_4():
    logits = torch.tensor([[0.5, 0.25, 0.25], [0.1, 0.1, 0.8]]).log()
    assert type_loss(logits, torch.tensor([1, 2])).item() == approx(-(log(0.25) + log(0.8)) / 2)


def test_antecedent_loss_is_equations_6_and_7():
    no = IMPOSSIBLE
    scores = torch.tensor([[no, no, no], [1.0, no, no], [no, no, no], [2.0, -1.0, 0.5], [3.0, no, no]])
    candidates = torch.tensor([[0, 0, 0], [0, 0, 0], [0, 0, 0], [2, 1, 0], [1, 0, 0]])
    chains = torch.tensor([7, -1, 7, 7, -1])  # two mentions outside any chain do not corefer
    unlinked = 1 / (1 + exp(1)) / (1 + exp(3))
    linked = (exp(2) + exp(0.5)) / (1 + exp(2) + exp(-1) + exp(0.5))
    assert antecedent_loss(scores, candidates, chains).item() == approx(-log(unlinked * linked))


def test_edge_loss_is_equation_13_negated():
    z = torch.tensor([[1.0, 0.0], [2.0, 1.0], [-1.0, 3.0]])
    expected = -(log(sigmoid(2)) + log(sigmoid(1))) / 2 - log(1 - sigmoid(-1))
    assert edge_loss(z, path(3)[0], torch.tensor([[0], [2]])).item() == approx(expected)


def test_kl_loss_is_the_gaussian_divergence_scaled_by_the_nodes():
    mean, deviation = torch.tensor([[1.0, 0.0], [0.0, 0.0]]), torch.tensor([[1.0, 2.0], [1.0, 1.0]])
    first_node = 0.5 * 1 + 0.5 * (4 - 1 - log(4))
    assert kl_loss(mean, deviation.log()).item() == approx((first_node + 0) / 2 / 2)


def test_gcn_is_equation_10():
    encoder = GCN(1, 1, layers=1)
    torch.nn.init.constant_(encoder.layers[0].weight, 0.5)
    found = encoder(torch.tensor([[1.0], [2.0], [4.0]]), *path(3))  # the degrees of Ã are 2, 3 and 2
    sums = [1 / 2 + 2 / sqrt(6), 1 / sqrt(6) + 2 / 3 + 4 / sqrt(6), 2 / sqrt(6) + 4 / 2]
    assert found.flatten().tolist() == approx([sigmoid(0.5 * total) for total in sums])


def test_gat_adds_an_attention_weighted_mean_of_the_neighbours():
    encoder = GAT(4, 1, layers=1)
    [layer] = encoder.layers
    for parameter in layer.parameters():
        torch.nn.init.zeros_(parameter)
    torch.nn.init.eye_(layer.value.weight)
    torch.nn.init.eye_(layer.offer.weight)
    found = encoder(torch.tensor([[1.0] * 4, [2.0] * 4]), *path(2))
    mean = (exp(1) * 1 + exp(2) * 2) / (exp(1) + exp(2))
    assert found[:, 0].tolist() == approx([1 + mean, 2 + mean])


def test_grn_is_equation_2():
    encoder, states = GRN(2, 1, layers=1, role_width=1), torch.tensor([[1.0, 2.0], [3.0, 4.0]])
    role = encoder.role.item()
    messages = torch.tensor([[0, 0, 0, 3, 4, role], [1, 2, role, 0, 0, 0]])  # incoming, then outgoing
    assert torch.allclose(encoder(states, *path(2)), encoder.cell(messages, (states, torch.zeros(2, 2)))[0])


@pytest.mark.parametrize("name", ENCODERS)
@pytest.mark.parametrize("layers", [1, 2, 3, 5])
def test_each_layer_feeds_the_next(name, layers):
    """A node hears from exactly as far away as there are layers."""
    torch.manual_seed(0)
    encoder, states = ENCODERS[name](8, 1, layers), torch.randn(8, 8, requires_grad=True)
    encoder(states, *path(8))[0].sum().backward()
    assert states.grad.any(1).tolist() == [distance <= layers for distance in range(8)]
    assert all(parameter.grad.any() for parameter in encoder.parameters())


def test_z_is_sampled_only_in_training():
    torch.manual_seed(0)
    autoencoder, states = VGAE(GCN(4, 1), 4, 500), torch.randn(3, 4)
    z, mean, log_deviation = autoencoder(states, *path(3))
    assert ((z - mean) / log_deviation.exp()).std().item() == approx(1, abs=0.1)
    assert torch.equal(autoencoder.eval()(states, *path(3)).z, mean)


def test_negative_edges_are_fresh_and_never_edges():
    edges = path(30)[0]
    first, second = negative_edges(edges, 30), negative_edges(edges, 30)
    assert first.tolist() != second.tolist()
    assert ((first[0] - first[1]).abs() > 1).all()


def test_roots_are_joined_and_nodes_get_the_six_types():
    example = GraphExample.of(read(DATA / "police.xml")[0])
    assert (0, "next-sentence", 4) in example.edges
    gold = GoldTensors.of(example)
    assert [TYPES[type] for type in gold.types] == "ver ent ent ent func ver1 ent ver ent".split()
    assert gold.chains.tolist() == [-1, 0, 1, -1, -1, 1, 0, -1, -1]


def test_the_joint_loss_has_the_terms_of_equations_15_and_16():
    example = GraphExample.of(read(DATA / "police.xml")[0])
    network = AmrCorefNetwork(TINY, NodeVocabulary().extended([example]))
    graph = network.tensors(example)
    assert set(network.losses(graph)) == {"edge", "kl"}
    losses = network.losses(graph, GoldTensors.of(example))
    assert set(losses) == {"edge", "kl", "type", "antecedent", "shortlist"}
    sum(losses.values()).backward()
    assert [name for name, parameter in network.named_parameters() if not parameter.grad.any()] == []
