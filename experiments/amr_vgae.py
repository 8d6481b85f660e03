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
from evocoref_amr.network.examples import Example, Gold, Tensors, Vocabulary
from evocoref_amr.network.model import Network
from evocoref_amr.network.resolver import Prediction
from evocoref_amr.network.storage import StoredNetwork, fingerprint
from evocoref_amr.network.training import Trainer
from evocoref_amr.settings import Design, Schedule

TRAIN, DEV = "cs_umr/train", "cs_umr/dev"
PLAIN = Design(variational=False, edge_loss=False)
FIRST_PASS = "first-pass"  # the role of an edge that the first pass predicted


def resolved(network: Network, example: Example) -> Resolution:
    return Prediction(network, example, network.tensors(example)).resolution()


def on_dev(network: Network, dev: list[Example]) -> Figures:
    return {"Mean F1": score((own.document, resolved(network, own).document) for own in dev).conll}


@cache
def pretrained(seed: int) -> StoredNetwork:
    return Trainer(Design(), Schedule(2, seed=seed)).pretrain(examples("cs_umr/pretrain"))


def few_labels(count: int, design: Design, pretraining: bool, seed: int) -> Figures:
    """Each seed has its own documents, and the rows share them."""
    trainer = Trainer(design, Schedule(seed=seed), pretrained(seed) if pretraining else None)
    [trained] = trainer.train(examples(TRAIN)[seed::9][:count])
    return on_dev(trained.network, examples(DEV))


class LinkDecoder(Network):
    """Its decoder also learns the gold coreference edges."""

    def losses(self, graph: Tensors, gold: Gold | None = None) -> dict[str, Tensor]:
        assert gold
        anaphors, antecedents, _ = graph.pairs
        right = (gold.chains[anaphors] == gold.chains[antecedents]) & (gold.chains[anaphors] >= 0)
        links, z = graph.pairs[:2, right], self.encode(graph).z
        return super().losses(graph, gold) | {"links": edge_loss(z, links, negative_edges(links, len(z)))}


class LinkTrainer(Trainer):
    def _network(self, vocabulary: Vocabulary) -> Network:
        torch.manual_seed(self.schedule.seed)
        return LinkDecoder(self.design, vocabulary, dropout=self.schedule.dropout)


def with_links(example: Example, network: Network) -> Example:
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
def first_pass(seed: int) -> tuple[Network, list[Example], list[Example]]:
    """The first network, and train and dev with links from a network that never saw them."""
    whole, *folds = Trainer(PLAIN, Schedule(seed=seed)).train(examples(TRAIN), folds=2)
    train = [
        with_links(own, next(fold.network for fold in folds if fingerprint(own.document) not in fold.seen))
        for own in examples(TRAIN)
    ]
    return whole.network, train, [with_links(own, whole.network) for own in examples(DEV)]


def second_pass(trainer: type[Trainer], design: Design, seed: int) -> Figures:
    _, train, dev = first_pass(seed)
    [trained] = trainer(design, Schedule(seed=seed)).train(train)
    return on_dev(trained.network, dev)


def main() -> None:
    runs = Runs(__doc__)
    systems = {"No VGAE": (PLAIN, False), "VGAE": (Design(), False), "VGAE, pretrained": (Design(), True)}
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
        "The VGAE, decoding links": partial(second_pass, LinkTrainer, replace(Design(), edge_loss=False)),
    }
    runs.table("Second pass", passes)


if __name__ == "__main__":
    main()
