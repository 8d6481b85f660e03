"""The training examples of a naming network, and .npz files of them, which need no parser to be read."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.storage.files import atomic_write
from evocoref.voting.ballots import offsets_of
from evocoref_neural.encoder.requests import EncoderRequest
from evocoref_neural.encoder.windows import TokenizedDocument
from evocoref_neural.naming.inputs import NamingInputs, decisions_of, option_probabilities
from evocoref_neural.text.scoring import renumbered


class NamingExample(NamedTuple):
    """One document's inputs and targets."""

    fingerprint: str  # two parses of one text share it
    importance: float  # the weight of its loss
    inputs: NamingInputs
    wordings: NDArray  # for each mention, a number that those worded alike share
    options: NDArray  # bool (pairs, 3): the scores that are trained
    targets: NDArray  # (pairs, 3): which options are right or, as floats, a teacher's probabilities

    @property
    def from_teacher(self) -> bool:
        return self.targets.dtype != bool

    def decisions(self) -> NDArray:
        """For each option, the decision that it belongs to."""
        return decisions_of(self.inputs.request.anaphors, self.inputs.request.antecedents)[self.options]

    def probabilities(self, scores: NDArray) -> tuple[NDArray, NDArray]:
        """As `option_probabilities`, given a score for each option."""
        return option_probabilities(scores, self.decisions(), len(self.wordings))

    def named_anaphors(self) -> NDArray:
        """The mentions whose name is trained."""
        decisions = self.decisions()
        return np.unique(decisions[decisions % 2 == 1]) // 2

    def pruned(self) -> "NamingExample":
        """A copy without the pairs that have no option, or the mentions that are then in no pair."""
        kept, (request, view_words, traits, features) = self.options.any(1), self.inputs
        used, later, earlier = renumbered(request.anaphors[kept], request.antecedents[kept])
        request = EncoderRequest(request.tokens, request.sources[used], request.targets[used], later, earlier)
        return self._replace(
            inputs=NamingInputs(request, view_words[used], traits[used], features[kept]),
            wordings=self.wordings[used],
            options=self.options[kept],
            targets=self.targets[kept],
        )


def write_examples(path: Path, examples: Sequence[NamingExample]) -> None:
    """Write each array concatenated over the examples, with the number of rows that each example has."""
    arrays = [(*e.inputs.request.arrays(), *e.inputs[1:], e.wordings, e.options, e.targets) for e in examples]
    with atomic_write(path, "wb") as file:
        np.savez(
            file,
            *map(np.concatenate, zip(*arrays, strict=True)),
            rows=[list(map(len, row)) for row in arrays],
            fingerprints=[example.fingerprint for example in examples],
            importance=[example.importance for example in examples],
        )


def read_examples(path: Path) -> list[NamingExample]:
    with np.load(path, allow_pickle=False) as file:
        columns = [
            np.split(file[f"arr_{n}"], offsets_of(rows)[1:-1]) for n, rows in enumerate(file["rows"].T)
        ]
        rows = zip(file["fingerprints"].tolist(), file["importance"].tolist(), *columns, strict=True)
    examples = []
    for text, importance, *arrays in rows:
        request = EncoderRequest(TokenizedDocument(*arrays[:3]), *arrays[3:7])
        examples.append(NamingExample(text, importance, NamingInputs(request, *arrays[7:10]), *arrays[10:]))
    return examples
