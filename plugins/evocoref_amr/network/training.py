"""Pretraining (equation 16) and training (equation 15), from documents to a folder."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path

import torch

from evocoref.document import Document
from evocoref.errors import EvocorefError
from evocoref.scoring import score
from evocoref.storage.files import atomic_write
from evocoref_amr.network.autoencoder import edge_logits, negative_edges
from evocoref_amr.network.examples import Example, Gold, Tensors, Vocabulary
from evocoref_amr.network.fitting import fit
from evocoref_amr.network.model import HIDDEN_EDGES, Network, frozen_encoder
from evocoref_amr.network.resolver import Prediction
from evocoref_amr.network.storage import StoredNetwork, fingerprint, save_networks
from evocoref_amr.settings import Design, Schedule
from evocoref_neural.checkpoints import Checkpoint, History, best_epoch
from evocoref_neural.curves import write_curves
from evocoref_neural.devices import choose_device
from evocoref_neural.folds import assign_folds, training_set
from evocoref_neural.storage import FORMAT_VERSION

EDGE_METRIC, CHAIN_METRIC = "held-out edges, AUC", "CoNLL F1"

Data = Sequence[tuple[Tensors, Gold | None]]


def held_out_edges(network: Network, graphs: Sequence[Tensors]) -> float:
    """How often, from 0 to 100, an edge hidden from the encoder outscores a non-edge of its graph."""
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
    """One run. With `out`, its checkpoints, curves and networks are written there."""

    design: Design = field(default_factory=Design)
    schedule: Schedule = field(default_factory=Schedule)
    init: StoredNetwork | None = None  # a network of the same design to start from
    out: Path | None = None
    resume: bool = False
    device: str = "auto"
    on_step: Callable[[str, int, int, History], None] = lambda *_: None  # the stage, then as `fitting.Step`
    history: History = field(default_factory=list, init=False)

    def pretrain(self, examples: Sequence[Example], dev: Sequence[Example] = ()) -> StoredNetwork:
        if not self.design.edge_loss:
            raise EvocorefError("pretraining learns from the edge loss: leave out --no-edge-loss")
        network = self._network(self._vocabulary(examples))
        data = [(graph, None) for graph in self._tensors(network, examples)]
        on_dev = partial(held_out_edges, graphs=self._tensors(network, dev)) if dev else None
        self.history = self._fit("network", network, data, on_dev, self._run_digest(examples, dev))
        stored = StoredNetwork(network, self.init.seen if self.init else frozenset())
        self._write([stored], examples, EDGE_METRIC)
        return stored

    def train(
        self, examples: Sequence[Example], dev: Sequence[Example] = (), folds: int = 0
    ) -> list[StoredNetwork]:
        """The network, then one for each fold: from the same start, but without that fold's documents."""
        vocabulary, run_digest = self._vocabulary(examples), self._run_digest(examples, dev)
        network = self._network(vocabulary)
        data = list(zip(self._tensors(network, examples), map(Gold.of, examples), strict=True))
        on_dev = partial(_conll, dev, self._tensors(network, dev)) if dev else None
        self.history = self._fit("network", network, data, on_dev, run_digest)
        fingerprints = [fingerprint(example.document) for example in examples]
        inherited = self.init.seen if self.init else frozenset()
        stored = [StoredNetwork(network, inherited.union(fingerprints))]
        distinct = len(set(fingerprints))
        folds = min(folds, distinct) if distinct > 1 else 0
        for fold in range(folds):
            kept = set(training_set(assign_folds(fingerprints, folds), held_out=fold))
            fold_data = [item for item, own in zip(data, fingerprints, strict=True) if own in kept]
            network = self._network(vocabulary)
            self._fit(f"fold-{fold + 1}", network, fold_data, None, f"{run_digest} {folds}")
            stored.append(StoredNetwork(network, inherited.union(kept)))
        self._write(stored, examples, CHAIN_METRIC)
        return stored

    def _vocabulary(self, examples: Sequence[Example]) -> Vocabulary:
        return (self.init.network.vocabulary if self.init else Vocabulary()).extended(examples)

    def _network(self, vocabulary: Vocabulary) -> Network:
        device = choose_device(self.device)
        encoder = frozen_encoder(self.design, device)
        bert_width = encoder.width if encoder else 0
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(self.schedule.seed)
            network = Network(self.design, vocabulary, bert_width, self.schedule.dropout)
        if self.init:
            network.start_from(self.init.network)
        return network.to(device)

    def _tensors(self, network: Network, examples: Sequence[Example]) -> list[Tensors]:
        graphs = []
        for example in examples:
            graphs.append(network.tensors(example, cache=True))
            self.on_step("inputs", len(graphs), len(examples), [])
        return graphs

    def _run_digest(self, examples: Sequence[Example], dev: Sequence[Example]) -> str:
        """A digest of all that a resumed run must share. Epochs are left out, so that it may ask for more."""
        settings = asdict(self.design), asdict(replace(self.schedule, epochs=None, patience=None))
        data = [[(fingerprint(e.document), _labels(e.document)) for e in own] for own in (examples, dev)]
        return hashlib.sha256(json.dumps([settings, data, bool(self.init)]).encode()).hexdigest()

    def _fit(
        self,
        stage: str,
        network: Network,
        data: Data,
        on_dev: Callable[[Network], float] | None,
        run_digest: str,
    ) -> History:
        path = self.out and self.out / "checkpoints" / f"{stage}.safetensors"
        checkpoint = Checkpoint(path, run_digest, self.resume) if path else None
        if path and stage == "network" and not self.resume:
            for stale in path.parent.glob("fold-*.safetensors"):
                stale.unlink()
        return fit(network, data, self.schedule, on_dev, checkpoint, partial(self.on_step, stage))

    def _write(self, stored: Sequence[StoredNetwork], examples: Sequence[Example], metric: str) -> None:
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


def _conll(examples: Sequence[Example], graphs: Sequence[Tensors], network: Network) -> float:
    predictions = (Prediction(network, *both) for both in zip(examples, graphs, strict=True))
    return score((own.document, own.resolution().document) for own in predictions).conll
