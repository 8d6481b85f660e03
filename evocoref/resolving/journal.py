"""The finished batches of a run, kept on disk so that an interrupted run need not resolve them again.

A resumed run writes its output afresh from them, so every format gives the same file as an unbroken run.
"""

import gzip
import json
import logging
import os
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import xxhash

from evocoref.document import Document
from evocoref.errors import EvocorefError
from evocoref.resolution import Resolution
from evocoref.resolving.plain_data import decode, encode
from evocoref.runtime.files import DAMAGED_ARCHIVE
from evocoref.storage.files import WriteError
from evocoref.voting.mistakes import warn_once

Batches = Iterator[list[Document]]
Results = Iterator[list[Resolution]]
Answers = dict[str, dict[Any, Any]]  # for each callback of a resolution, what it gave for each argument

_DATA = ("document", "mentions", "links", "answers", "model")
# What a writer asks of these is kept too, or a page would have to run the network again.
_CALLBACKS = ("decide", "probabilities", "in_words")


class ChangedInputError(EvocorefError):
    """A batch is not the one that the interrupted run resolved in its place."""


@dataclass(frozen=True)
class Journal:
    folder: Path
    resume: bool

    def results(
        self,
        batches: Batches,
        resolve: Callable[[Batches], Results],
        adopt: Callable[[list[Resolution]], None],
    ) -> Results:
        """The saved batches, and then the rest as they are resolved. `adopt` gives saved ones callbacks."""
        number = posts = 0
        while self.resume and (saved := self.read(number)):
            if saved["input"] != _digest(next(batches, [])):
                raise ChangedInputError(
                    "the input differs from the interrupted run's. To start again, drop --resume"
                )
            batch = _restored(saved["results"], adopt)
            yield batch
            number += 1
            posts += sum(len(resolution.document.posts) for resolution in batch)
        if self.resume:
            logging.getLogger("evocoref").info("Posts taken from an interrupted run: %s", f"{posts:,}")
        digests: deque[str] = deque()

        def remaining() -> Batches:
            for documents in batches:
                digests.append(_digest(documents))
                yield documents

        for place, batch in enumerate(resolve(remaining()), number):
            answers = [_remember(resolution, {}) for resolution in batch]
            yield batch
            self.write(place, {"input": digests.popleft(), "results": list(map(_record, batch, answers))})

    def read(self, name: int | str) -> Any:
        """A saved value, or None if it is absent or a kill cut it short."""
        try:
            return json.loads(gzip.decompress(self._path(name).read_bytes()))
        except (FileNotFoundError, ValueError, *DAMAGED_ARCHIVE):
            return None

    def write(self, name: int | str, value: Any) -> None:
        try:
            content = gzip.compress(json.dumps(value, separators=(",", ":")).encode(), compresslevel=1)
            with open(self._path(name), "wb", opener=partial(os.open, mode=0o600)) as file:
                file.write(content)
        except TypeError as error:  # a plugin's resolver may put anything in its results
            warn_once(f"These results cannot be kept for --resume: {error}")
        except OSError as error:
            raise WriteError(f"{self.folder} cannot be written: {error.strerror}. Free some space") from error

    def _path(self, name: int | str) -> Path:
        return self.folder / f"{name}.json.gz"


def _digest(documents: list[Document]) -> str:
    content = [(document.id, document.lang, document.posts, document.sentences) for document in documents]
    return xxhash.xxh3_128_hexdigest(json.dumps(encode(content)).encode())


def _remember(resolution: Resolution, answers: Answers) -> Answers:
    """Make a resolution's callbacks look in `answers` first, and add to them."""
    for name in _CALLBACKS:
        if (callback := getattr(resolution, name)) or name in answers:
            setattr(resolution, name, partial(_answer, answers.setdefault(name, {}), callback))
    return answers


def _answer(known: dict[Any, Any], callback: Callable[[Any], Any], argument: Any) -> Any:
    if argument not in known:
        known[argument] = callback(argument)
    return known[argument]


def _record(resolution: Resolution, answers: Answers) -> Any:
    data = {name: getattr(resolution, name) for name in _DATA}
    return encode((data, vars(resolution).get("resolved_posts"), answers))


def _restored(records: list[Any], adopt: Callable[[list[Resolution]], None]) -> list[Resolution]:
    saved = list(map(decode, records))
    batch = [Resolution(**data) for data, _, _ in saved]
    adopt(batch)
    for resolution, (_, resolved_posts, answers) in zip(batch, saved, strict=True):
        _remember(resolution, answers)
        if resolved_posts is not None:
            resolution.resolved_posts = resolved_posts
    return batch
