"""Pretraining (equation 16) and training (equation 15), from documents to a folder."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path

import torch

from evocoref.document import Document
from evocoref.errors import EvocorefError
from evocoref.scoring import score
from evocoref.storage.files import atomic_write
from evocoref_amr.network.autoencoder import edge_logits, negative_edges
from evocoref_amr.network.examples import GoldTensors, GraphExample, GraphTensors, NodeVocabulary
from evocoref_amr.network.model import HIDDEN_EDGES, AmrCorefNetwork
from evocoref_amr.network.resolver import Prediction
from evocoref_amr.network.storage import StoredNetwork, fingerprint, fold_paths, save_networks
from evocoref_amr.settings import GraphDesign, GraphSchedule
from evocoref_neural.curves import write_curves
from evocoref_neural.devices import choose_device, seeded
from evocoref_neural.encoder.word_states import word_states
from evocoref_neural.folds import assign_folds, digest_of, training_set
from evocoref_neural.storage import FORMAT_VERSION
from evocoref_neural.training import (
    History,
    TrainingCheckpoint,
    TrainingStep,
    best_epoch,
    fit,
    warmed_up_rate,
)

EDGE_METRIC, CHAIN_METRIC = "held-out edges, AUC", "CoNLL F1"

log = logging.getLogger("evocoref")


def held_out_edges(network: AmrCorefNetwork, graphs: Sequence[GraphTensors]) -> float:
    """The AUC in percent: how often an edge hidden from the encoder outscores a non-edge of its graph."""
    wins = []
    with torch.no_grad(), torch.random.fork_rng([]):
        torch.default_generator.manual_seed(0)
        for graph in graphs:
            hidden = torch.rand(len(graph.roles)) < HIDDEN_EDGES
            negatives = negative_edges(graph.edges, len(graph.concepts))[:, :200]
            rest = graph._replace(edges=graph.edges[:, ~hidden], roles=graph.roles[~hidden])
            z = network.encode(rest.to(network.device)).mean.cpu()
            wins.append(
                (edge_logits(z, graph.edges[:, hidden])[:, None] > edge_logits(z, negatives)).flatten()
            )
    return 100 * torch.cat(wins).float().mean().nan_to_num(0.5).item()


@dataclass
class Trainer:
    """Runs pretraining or training. With `out`, it writes checkpoints, curves and networks there."""

    design: GraphDesign = field(default_factory=GraphDesign)
    schedule: GraphSchedule = field(default_factory=GraphSchedule)
    init: StoredNetwork | None = None  # a network of the same design to start from
    out: Path | None = None
    resume: bool = False
    device: str = "auto"
    on_step: Callable[[str, int, int], None] = lambda *_: None  # takes the stage, and steps done and planned
    history: History = field(default_factory=list, init=False)

    def pretrain(self, examples: Sequence[GraphExample], dev: Sequence[GraphExample] = ()) -> StoredNetwork:
        """Train the autoencoder alone, on graphs without labels."""
        if not self.design.edge_loss:
            raise EvocorefError("pretraining learns from the edge loss: leave out --no-edge-loss")
        network = self._network(self._vocabulary(examples))
        data = [(graph, None) for graph in self._tensors(network, examples)]
        dev_score = partial(held_out_edges, network, self._tensors(network, dev)) if dev else None
        self.history = self._fit("network", network, data, dev_score, self._run_digest(examples, dev))
        stored = StoredNetwork(network, self.init.seen if self.init else frozenset())
        self._write([stored], examples, EDGE_METRIC)
        return stored

    def train(
        self, examples: Sequence[GraphExample], dev: Sequence[GraphExample] = (), folds: int = 0
    ) -> list[StoredNetwork]:
        """Train a network, and then one for each fold, from the same start but without its documents."""
        vocabulary, run_digest = self._vocabulary(examples), self._run_digest(examples, dev)
        network = self._network(vocabulary)
        data = list(zip(self._tensors(network, examples), map(GoldTensors.of, examples), strict=True))
        dev_score = partial(_conll, network, dev, self._tensors(network, dev)) if dev else None
        if self.out and not self.resume:
            for stale in fold_paths(self.out / "checkpoints"):
                stale.unlink()
        self.history = self._fit("network", network, data, dev_score, run_digest)
        fingerprints = [fingerprint(example.document) for example in examples]
        inherited = self.init.seen if self.init else frozenset()
        stored = [StoredNetwork(network, inherited.union(fingerprints))]
        distinct = len(set(fingerprints))
        folds = min(folds, distinct) if distinct > 1 else 0
        for fold in range(folds):
            kept = set(training_set(assign_folds(fingerprints, folds), held_out=fold))
            fold_data = [item for item, text in zip(data, fingerprints, strict=True) if text in kept]
            network = self._network(vocabulary)
            self._fit(f"fold-{fold + 1}", network, fold_data, None, f"{run_digest} {folds}")
            stored.append(StoredNetwork(network, inherited.union(kept)))
        self._write(stored, examples, CHAIN_METRIC)
        return stored

    def _vocabulary(self, examples: Sequence[GraphExample]) -> NodeVocabulary:
        return (self.init.network.vocabulary if self.init else NodeVocabulary()).extended(examples)

    def _network(self, vocabulary: NodeVocabulary) -> AmrCorefNetwork:
        device, bert, layers = choose_device(self.device), self.design.bert, self.design.bert_layers
        bert_width = word_states([], bert, layers, str(device), cache=False).shape[1] if bert else 0
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(self.schedule.seed)
            network = AmrCorefNetwork(self.design, vocabulary, bert_width, self.schedule.dropout)
        if self.init:
            network.start_from(self.init.network)
        return network.to(device)

    def _tensors(self, network: AmrCorefNetwork, examples: Sequence[GraphExample]) -> list[GraphTensors]:
        graphs = []
        for example in examples:
            graphs.append(network.tensors(example, cache=True))
            self.on_step("inputs", len(graphs), len(examples))
        return graphs

    def _run_digest(self, examples: Sequence[GraphExample], dev: Sequence[GraphExample]) -> str:
        """A digest of all that a resumed run must share. Epochs are left out, so that it may ask for more."""
        settings = asdict(self.design), asdict(replace(self.schedule, epochs=None, patience=None))
        data = [[(fingerprint(e.document), _labels(e.document)) for e in split] for split in (examples, dev)]
        return digest_of([settings, data, bool(self.init)], 64)

    def _fit(
        self,
        stage: str,
        network: AmrCorefNetwork,
        data: Sequence[tuple[GraphTensors, GoldTensors | None]],
        dev_score: Callable[[], float] | None,
        run_digest: str,
    ) -> History:
        """Train one network, a document a step."""
        schedule, device, checkpoint = self.schedule, network.device, None
        if self.out:
            path = self.out / "checkpoints" / f"{stage}.safetensors"
            checkpoint = TrainingCheckpoint(path, run_digest, self.resume)
        epochs = schedule.epochs_for(len(data))

        def steps_of(epoch: int) -> Iterator[TrainingStep]:
            torch.manual_seed(schedule.seed * 100_003 + epoch - 1)
            for step, index in enumerate(torch.randperm(len(data)).tolist(), (epoch - 1) * len(data) + 1):
                graph, gold = data[index]
                losses = network.losses(graph.to(device), gold and gold.to(device))
                if not all(loss.isfinite() for loss in losses.values()):
                    raise EvocorefError(f"the loss diverged in epoch {epoch}: lower --learning-rate")
                decay = 2 * (1 - step / (epochs * len(data))) + 0.02  # below 1 in the second half of the run
                yield TrainingStep(losses, [warmed_up_rate(schedule.learning_rate, step, decay)])
                self.on_step(stage, step, epochs * len(data))

        log.info("Training %s", stage)
        with seeded(schedule.seed, device):
            return fit(
                network,
                torch.optim.Adam(network.parameters(), fused=device.type in ("cpu", "cuda")),
                steps_of,
                epochs=epochs,
                documents=len(data),
                dev_scores=dev_score and (lambda: {"dev": dev_score()}),
                patience=schedule.patience or max(epochs // 3, 3),
                checkpoint=checkpoint,
            )

    def _write(self, stored: Sequence[StoredNetwork], examples: Sequence[GraphExample], metric: str) -> None:
        if not self.out:
            return
        save_networks(stored, self.out)
        record = {
            "format_version": FORMAT_VERSION,
            "resolver": "vgae",
            "lang": "amr",
            "design": asdict(self.design),
            "schedule": asdict(replace(self.schedule, epochs=self.schedule.epochs_for(len(examples)))),
            "folds": len(stored) - 1,
            "trained_on": {"documents": len(examples), "nodes": sum(len(e.profiles) for e in examples)},
            "kept": best_epoch(self.history),
        }
        with atomic_write(self.out / "model.json") as file:
            file.write(json.dumps(record, indent=1) + "\n")
        write_curves(self.history, self.out, metric)


def _labels(document: Document) -> list[list[tuple[int, int, str]]]:
    return [[(m.sentence, m.head, m.role) for m in chain.mentions] for chain in document.chains]


def _conll(
    network: AmrCorefNetwork, examples: Sequence[GraphExample], graphs: Sequence[GraphTensors]
) -> float:
    predictions = (Prediction(network, *both) for both in zip(examples, graphs, strict=True))
    return score((p.document, p.resolution().document) for p in predictions).conll
