"""A list of documents or resolutions in a temporary file, so that a search's memory stays small."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from evocoref.document import Document
from evocoref.resolution import Resolution
from evocoref.resolving.plain_data import decode, encode
from evocoref.runtime.temporary import room_in_tmpdir, temporary_file

POSTS_IN_MEMORY = 5000  # encoding is slow, and most searches hold fewer


class DiskList:
    """Keeps its first items in memory, and the rest in a file."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._posts = file, 0
        self._items: list[Document | Resolution | int] = []  # a number is an offset in the file

    def __len__(self) -> int:
        return len(self._items)

    def append(self, item: Document | Resolution) -> None:
        self._posts += len((item.document if isinstance(item, Resolution) else item).posts)
        if self._posts <= POSTS_IN_MEMORY:
            self._items.append(item)
            return
        with room_in_tmpdir():
            self._items.append(self._file.seek(0, os.SEEK_END))
            self._file.write(json.dumps(encode(item), separators=(",", ":")).encode() + b"\n")
            self._file.flush()

    def __getitem__(self, number: int) -> Any:
        if not isinstance(item := self._items[number], int):
            return item
        self._file.seek(item)
        return decode(json.loads(self._file.readline()))


@contextmanager
def disk_list() -> Iterator[DiskList]:
    with temporary_file() as file:
        yield DiskList(file)
