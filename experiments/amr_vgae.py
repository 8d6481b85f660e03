"""Where the VGAE should help on Czech UMR: with few labelled documents, and as a second pass.

Every run has the default schedule, and dev chooses nothing.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import cache, partial

import torch
from amr_runs import Figures, Runs, examples
from torch import Tensor

from evocoref.resolution import Resolution
from evocoref.scoring import score
from evocoref_amr.network.autoencoder import edge_loss, negative_edges
from evocoref_amr.network.examples import GoldTensors, GraphExample, GraphTensors, NodeVocabulary
from evocoref_amr.network.model import AmrCorefNetwork
from evocoref_amr.network.resolver import Prediction
from evocoref_amr.network.storage import StoredNetwork, fingerprint
from evocoref_amr.network.training import Trainer
from evocoref_amr.settings import GraphDesign, GraphSchedule

TRAIN, DEV = "cs_umr/train", "cs_umr/dev"
PLAIN = GraphDesign(variational=False, edge_loss=False)
FIRST_PASS = "first-pass"  # the role of an edge that the first pass predicted


def resolved(network: AmrCorefNetwork, example: GraphExample) -> Resolution:
    return Prediction(network, example, network.tensors(example)).resolution()


def on_dev(network: AmrCorefNetwork, dev: list[GraphExample]) -> Figures:
    return {
        "Mean F1": score((example.document, resolved(network, example).document) for example in dev).conll
    }


@cache
def pretrained(seed: int) -> StoredNetwork:
    return Trainer(GraphDesign(), GraphSchedule(2, seed=seed)).pretrain(examples("cs_umr/pretrain"))


def few_labels(count: int, design: GraphDesign, pretraining: bool, seed: int) -> Figures:
    """Each seed has its example documents, and the rows share them."""
    trainer = Trainer(design, GraphSchedule(seed=seed), pretrained(seed) if pretraining else None)
    [trained] = trainer.train(examples(TRAIN)[seed::9][:count])
    return on_dev(trained.network, examples(DEV))


class LinkDecoder(AmrCorefNetwork):
    """Its decoder also learns the gold coreference edges."""

    def losses(self, graph: GraphTensors, gold: GoldTensors | None = None) -> dict[str, Tensor]:
        assert gold
        anaphors, antecedents, _ = graph.pairs
        right = (gold.chains[anaphors] == gold.chains[antecedents]) & (gold.chains[anaphors] >= 0)
        links, z = graph.pairs[:2, right], self.encode(graph).z
        return super().losses(graph, gold) | {"links": edge_loss(z, links, negative_edges(links, len(z)))}


class LinkTrainer(Trainer):
    def _network(self, vocabulary: NodeVocabulary) -> AmrCorefNetwork:
        torch.manual_seed(self.schedule.seed)
        return LinkDecoder(self.design, vocabulary, dropout=self.schedule.dropout)


def with_links(example: GraphExample, network: AmrCorefNetwork) -> GraphExample:
    nodes = {(p.mention.sentence, p.mention.head): node for node, p in enumerate(example.profiles)}
    links = resolved(network, example).links.items()
    ends = [
        (nodes[m.sentence, m.head], nodes[link.antecedent.sentence, link.antecedent.head])
        for m, link in links
    ]
    linked = copy(example)
    linked.edges = example.edges + [(anaphor, FIRST_PASS, antecedent) for anaphor, antecedent in ends]
    return linked


@cache
def first_pass(seed: int) -> tuple[AmrCorefNetwork, list[GraphExample], list[GraphExample]]:
    """The first network, and train and dev with links from a network that never saw them."""
    whole, *folds = Trainer(PLAIN, GraphSchedule(seed=seed)).train(examples(TRAIN), folds=2)
    train = [
        with_links(
            example, next(fold.network for fold in folds if fingerprint(example.document) not in fold.seen)
        )
        for example in examples(TRAIN)
    ]
    return whole.network, train, [with_links(example, whole.network) for example in examples(DEV)]


def second_pass(trainer: type[Trainer], design: GraphDesign, seed: int) -> Figures:
    _, train, dev = first_pass(seed)
    [trained] = trainer(design, GraphSchedule(seed=seed)).train(train)
    return on_dev(trained.network, dev)


def main() -> None:
    runs = Runs(__doc__)
    systems = {
        "No VGAE": (PLAIN, False),
        "VGAE": (GraphDesign(), False),
        "VGAE, pretrained": (GraphDesign(), True),
    }
    runs.table(
        "Few labels",
        {
            f"{count} documents: {name}": partial(few_labels, count, *system)
            for count in (10, 30)
            for name, system in systems.items()
        },
    )
    passes: dict[str, Callable[[int], Figures]] = {
        "The first pass": lambda seed: on_dev(first_pass(seed)[0], examples(DEV)),
        "A second pass without the VGAE": partial(second_pass, Trainer, PLAIN),
        "The VGAE, decoding links": partial(
            second_pass, LinkTrainer, replace(GraphDesign(), edge_loss=False)
        ),
    }
    runs.table("Second pass", passes)


if __name__ == "__main__":
    main()
