"""Building the training examples of `evocoref train` from a user's files."""

from collections.abc import Sequence
from pathlib import Path

import torch

from evocoref import registry
from evocoref.document import Document
from evocoref.errors import EvocorefError, InputError
from evocoref.formats import read_documents
from evocoref.model import find_model
from evocoref.resolving.voter import Voter
from evocoref.training.corpus import parse_gold
from evocoref_neural.encoder.reader import Encoder
from evocoref_neural.naming.examples import NamingExample
from evocoref_neural.naming.labelling import labelled_examples, unlabelled_examples
from evocoref_neural.naming.network import NamingNetwork
from evocoref_neural.naming.running import with_teacher_targets
from evocoref_neural.text.network import NETWORK_FILE


def hybrid_voter(lang: str) -> Voter:
    return Voter(registry.language(lang), registry.vote_set(lang, "hybrid"))


def gold_examples(gold: list[Document], lang: str, encoder: Encoder) -> list[NamingExample]:
    parse_gold(gold, entities=True)
    return list(labelled_examples(gold, hybrid_voter(lang), encoder))


def teacher_examples(
    teacher: str, paths: Sequence[Path], lang: str, encoder: Encoder, device: torch.device
) -> list[NamingExample]:
    """Examples from unlabelled threads, with the answers of a shipped model or of a folder's network."""
    folder = Path(teacher) if Path(teacher, NETWORK_FILE).is_file() else find_model(teacher).parent
    if not (folder / NETWORK_FILE).exists():
        raise InputError(folder, None, "--teacher needs a network that `evocoref train` wrote, or its model")
    network = NamingNetwork.read(folder)
    if network.encoder.tokenizer.get_vocab() != encoder.tokenizer.get_vocab():
        raise EvocorefError(f"{network.encoder.name} cannot teach {encoder.name}: their word pieces differ")
    documents = [document for document in read_documents(paths) if document.lang in (None, lang)]
    if not documents:
        raise InputError(paths[0], None, f"--unlabelled has no thread in {lang}")
    for document in documents:
        document.lang = lang
    parse_gold(documents, entities=True)
    return list(
        with_teacher_targets(network, unlabelled_examples(documents, hybrid_voter(lang), encoder), device)
    )
