"""Keep a run's finished batches on disk, so that an interrupted run need not resolve them again.

A resumed run writes its whole output from them, so every format gives the same file as an unbroken run.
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
from evocoref.resolving.batches import Batches
from evocoref.resolving.plain_data import decode, encode
from evocoref.runtime.files import DAMAGED_ARCHIVE
from evocoref.storage.files import WriteError
from evocoref.voting.mistakes import warn_once

Results = Iterator[list[Resolution]]


class ChangedInputError(EvocorefError):
    """A batch differs from the one that the interrupted run resolved in its place."""


@dataclass(frozen=True)
class Journal:
    folder: Path
    resume: bool

    def results(self, batches: Batches, resolve: Callable[[Batches], Results]) -> Results:
        """Yield the saved batches if resuming, and then resolve, save and yield the rest."""
        number = posts = 0
        while self.resume and (saved := self.read(number)):
            if saved["input"] != _digest(documents := next(batches, [])):
                raise ChangedInputError(
                    "the input differs from the interrupted run's. To start again, drop --resume"
                )
            yield decode(saved["results"])
            number += 1
            posts += sum(len(document.posts) for document in documents)
        if self.resume:
            logging.getLogger("evocoref").info("Posts taken from an interrupted run: %s", f"{posts:,}")
        digests: deque[str] = deque()

        def remaining() -> Batches:
            for documents in batches:
                digests.append(_digest(documents))
                yield documents

        for place, batch in enumerate(resolve(remaining()), number):
            self.write(place, {"input": digests.popleft(), "results": encode(batch)})
            yield batch

    def read(self, name: int | str) -> Any:
        """Return a saved value, or None if it is absent or damaged."""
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
