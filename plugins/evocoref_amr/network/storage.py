"""Networks and checkpoints on disk. Each is one safetensors file, with all else as JSON in its header."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from evocoref.document import Document
from evocoref.errors import EvocorefError, InputError
from evocoref.runtime.files import atomic_write
from evocoref_amr.network.examples import Vocabulary
from evocoref_amr.network.model import Network
from evocoref_amr.settings import Design

FORMAT_VERSION = 1


def network_path(folder: Path) -> Path:
    return folder / "network.safetensors"


def fold_path(folder: Path, number: int) -> Path:
    return folder / f"fold-{number}.safetensors"


def fold_paths(folder: Path) -> list[Path]:
    return sorted(folder.glob("fold-*.safetensors"))


def fingerprint(document: Document) -> str:
    """A digest of the graphs' concepts and edges: the same under another name, format or labels."""
    graphs = (sentence.graph for sentence in document.sentences if sentence.graph)
    content = [([node.concept for node in graph.nodes], graph.edges) for graph in graphs]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def write_tensors(path: Path, tensors: Mapping[str, Tensor], about: Mapping[str, Any]) -> None:
    header = {"evocoref": json.dumps({"format_version": FORMAT_VERSION, **about})}
    with atomic_write(path, "wb") as file:
        file.write(
            save({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}, header)
        )


@contextmanager
def read_tensors(path: Path) -> Iterator[tuple[dict[str, Tensor], dict[str, Any]]]:
    """The tensors and the header. Whatever goes wrong while they are used is a fault of the file."""
    if not path.is_file():
        raise InputError(path, None, "there is no such file. Name a folder that `evocoref amr` wrote")
    try:
        with safe_open(path, "pt") as file:
            about = json.loads((file.metadata() or {})["evocoref"])
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        if about["format_version"] != FORMAT_VERSION:
            cause = (
                f"its format_version is {about['format_version']!r}, and this evocoref reads {FORMAT_VERSION}"
            )
            raise InputError(path, None, f"{cause}. Upgrade evocoref, or train again")
        yield tensors, about
    except InputError:
        raise
    except (
        SafetensorError,
        OSError,
        LookupError,
        TypeError,
        ValueError,
        RuntimeError,
        EvocorefError,
    ) as error:
        cause = f"the file is damaged, or is not ours ({str(error).partition(chr(10))[0]})"
        raise InputError(path, None, f"{cause}. Copy it or train it again") from error


class Stored(NamedTuple):
    network: Network
    seen: frozenset[str]  # the fingerprints of the documents whose chains it learned; none after pretraining

    def save(self, path: Path) -> None:
        network = self.network
        about = {
            "design": asdict(network.design),
            "bert_width": network.bert_width,
            "vocabulary": network.vocabulary.tables,
            "seen": sorted(self.seen),
        }
        write_tensors(path, network.state_dict(), about)

    @classmethod
    def load(cls, path: Path, device: torch.device | str = "cpu") -> "Stored":
        with read_tensors(path) as (tensors, about), torch.random.fork_rng([]):
            network = Network(Design(**about["design"]), Vocabulary(about["vocabulary"]), about["bert_width"])
            network.load_state_dict(tensors)
            seen = frozenset(about["seen"])
        return cls(network.to(device).eval(), seen)
