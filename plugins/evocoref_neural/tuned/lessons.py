"""What a network learns from a document, and files of such lessons, which need no parser to be read."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.storage.files import atomic_write
from evocoref.voting.ballots import offsets_of
from evocoref_neural.encoder.jobs import Request
from evocoref_neural.encoder.windows import Layout
from evocoref_neural.tuned.inputs import Inputs, choices_of


class Lesson(NamedTuple):
    fingerprint: str  # two parses of one text share it
    importance: float
    inputs: Inputs
    wordings: NDArray  # for each mention, a number that those worded alike share
    options: NDArray  # bool (pairs, 3): the scores that the lesson judges
    # bool (pairs, 3): the right options. A teacher gives each option's probability instead, as a float.
    targets: NDArray

    def named_anaphors(self) -> NDArray:
        """The mentions whose name it judges."""
        request = self.inputs.request
        choices = choices_of(request.anaphors, request.antecedents)[self.options]
        return np.unique(choices[choices % 2 == 1]) // 2


def narrowed(lesson: Lesson) -> Lesson:
    """The lesson without the pairs that it does not judge, or the mentions that are in no other."""
    kept, (request, places, traits, features) = lesson.options.any(1), lesson.inputs
    used, ends = np.unique([request.anaphors[kept], request.antecedents[kept]], return_inverse=True)
    request = Request(request.layout, request.sources[used], request.targets[used], *ends.reshape(2, -1))
    return lesson._replace(
        inputs=Inputs(request, places[used], traits[used], features[kept]),
        wordings=lesson.wordings[used],
        options=lesson.options[kept],
        targets=lesson.targets[kept],
    )


def _tables(lesson: Lesson) -> list[NDArray]:
    (layout, *mentions_and_pairs), *described = lesson.inputs
    return [layout.ids, layout.words, layout.before, *mentions_and_pairs, *described, *lesson[3:]]


def write_lessons(path: Path, lessons: Sequence[Lesson]) -> None:
    tables = [_tables(lesson) for lesson in lessons]
    with atomic_write(path, "wb") as file:
        np.savez(
            file,
            *map(np.concatenate, zip(*tables, strict=True)),
            rows=[list(map(len, row)) for row in tables],
            fingerprints=[lesson.fingerprint for lesson in lessons],
            importance=[lesson.importance for lesson in lessons],
        )


def read_lessons(path: Path) -> list[Lesson]:
    with np.load(path, allow_pickle=False) as file:
        columns = [
            np.split(file[f"arr_{n}"], offsets_of(rows)[1:-1]) for n, rows in enumerate(file["rows"].T)
        ]
        rows = zip(file["fingerprints"].tolist(), file["importance"].tolist(), *columns, strict=True)
    return [
        Lesson(
            name, importance, Inputs(Request(Layout(*tables[:3]), *tables[3:7]), *tables[7:10]), *tables[10:]
        )
        for name, importance, *tables in rows
    ]
