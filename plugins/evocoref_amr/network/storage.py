"""Reading and writing the folder of a graph network and its fold networks."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import torch

from evocoref.document import Document
from evocoref.errors import InputError
from evocoref_amr.network.examples import NodeVocabulary
from evocoref_amr.network.model import AmrCorefNetwork
from evocoref_amr.settings import GraphDesign
from evocoref_neural.devices import choose_device
from evocoref_neural.folds import digest_of
from evocoref_neural.storage import as_arrays, read_tensors, write_arrays


def network_path(folder: Path) -> Path:
    return folder / "network.safetensors"


def fold_paths(folder: Path) -> list[Path]:
    return sorted(folder.glob("fold-*.safetensors"))


def fingerprint(document: Document) -> str:
    """A digest of the graphs' concepts and edges: the same under another name, format or labels."""
    graphs = (sentence.graph for sentence in document.sentences if sentence.graph)
    content = [([node.concept for node in graph.nodes], graph.edges) for graph in graphs]
    return digest_of(content, 16)


class StoredNetwork(NamedTuple):
    network: AmrCorefNetwork
    seen: frozenset[str]  # the fingerprints of the documents whose chains it learned; none after pretraining

    def save(self, path: Path) -> None:
        network = self.network
        header = {
            "design": asdict(network.design),
            "bert_width": network.bert_width,
            "vocabulary": network.vocabulary.tables,
            "seen": sorted(self.seen),
        }
        write_arrays(path, as_arrays(network.state_dict()), header)

    @classmethod
    def load(cls, path: Path, device: torch.device | str = "cpu") -> "StoredNetwork":
        with read_tensors(path) as (tensors, header):
            network = AmrCorefNetwork(
                GraphDesign(**header["design"]), NodeVocabulary(header["vocabulary"]), header["bert_width"]
            )
            network.load_state_dict(tensors)
            seen = frozenset(header["seen"])
        return cls(network.to(device).eval(), seen)


def load_trained(path: Path) -> StoredNetwork:
    """Load a network that can resolve, which a pretrained one cannot."""
    stored = StoredNetwork.load(path, choose_device())
    if not stored.seen:
        cause = "this network is only pretrained. Give its folder to `evocoref amr train` as --init"
        raise InputError(path, None, cause)
    return stored


def save_networks(networks: Sequence[StoredNetwork], folder: Path) -> None:
    """Write a network and then its fold networks, and remove any further folds of an earlier run."""
    paths = [network_path(folder), *(folder / f"fold-{n}.safetensors" for n in range(1, len(networks)))]
    for network, path in zip(networks, paths, strict=True):
        network.save(path)
    for stale in set(fold_paths(folder)).difference(paths):
        stale.unlink()
