"""From a user's files to the lessons of `evocoref train`."""

from collections.abc import Sequence
from pathlib import Path

import torch

from evocoref import registry
from evocoref.errors import EvocorefError, InputError
from evocoref.formats import read_documents
from evocoref.model import find_model
from evocoref.resolving.voter import Voter
from evocoref.training.corpus import parse_gold, read_gold
from evocoref_neural.encoder.weights import Adapters
from evocoref_neural.hybrid import TextNetworks, frozen_design
from evocoref_neural.text.design import NETWORK_FILE
from evocoref_neural.tuned.design import TunedDesign
from evocoref_neural.tuned.lessons import Lesson
from evocoref_neural.tuned.modules import TunedModule
from evocoref_neural.tuned.network import TunedNetwork
from evocoref_neural.tuned.preparing import labelled_lessons, unlabelled_lessons
from evocoref_neural.tuned.running import taught


class Corpora:
    """The labelled documents of one language, for training and for dev."""

    def __init__(self, corpus: Sequence[Path], dev: Sequence[Path], lang: str | None) -> None:
        self._train = read_gold(corpus, lang)
        self.lang = self._train[0].lang or ""
        self._dev = read_gold(dev, self.lang)
        self._voter = Voter(registry.language(self.lang), registry.vote_set(self.lang, "hybrid"))

    def lessons(self, design: TunedDesign) -> tuple[list[Lesson], list[Lesson]]:
        parse_gold([*self._train, *self._dev], entities=True)
        encoder = design.encoder_with(Adapters())
        train, dev = (list(labelled_lessons(gold, self._voter, encoder)) for gold in (self._train, self._dev))
        return train, dev

    def taught_lessons(
        self, design: TunedDesign, teacher: str, paths: Sequence[Path], device: torch.device
    ) -> list[Lesson]:
        """Lessons on unlabelled threads, with the answers of a shipped model or a folder's network."""
        folder = Path(teacher) if Path(teacher, NETWORK_FILE).is_file() else find_model(teacher).parent
        network = (
            TextNetworks(frozen_design(self.lang)).load(folder) if (folder / NETWORK_FILE).exists() else None
        )
        if not isinstance(network, TunedNetwork):
            raise InputError(
                folder, None, "--teacher needs a network that `evocoref train` wrote, or a model with one"
            )
        encoder = design.encoder_with(Adapters())
        if network.encoder.tokenizer.get_vocab() != encoder.tokenizer.get_vocab():
            raise EvocorefError(
                f"{network.encoder.name} cannot teach {encoder.name}: their word pieces differ"
            )
        documents = [document for document in read_documents(paths) if document.lang in (None, self.lang)]
        if not documents:
            raise InputError(paths[0], None, f"--unlabelled has no thread in {self.lang}")
        for document in documents:
            document.lang = self.lang
        parse_gold(documents, entities=True)
        lessons = list(unlabelled_lessons(documents, self._voter, encoder))
        return taught(
            [TunedModule.of(network.stored, device, name) for name in network.stored.scorers], lessons
        )
