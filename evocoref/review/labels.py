"""The labels file that answers are saved to. Other programs may edit it meanwhile."""

import hashlib
import json
import os
from pathlib import Path

from filelock import FileLock

from evocoref.document import Document
from evocoref.formats.corpora import standoff
from evocoref.formats.corpora.standoff import FORMAT_VERSION, VERSION_KEY, Span, read_labels
from evocoref.resolving.corrections import Corrections, by_thread
from evocoref.runtime.files import read_lines
from evocoref.runtime.guards import lock_file
from evocoref.storage.files import atomic_write

Answer = list[Span] | None  # the names; none for "nothing named"; or None where there is no answer


def default_labels(export: Path) -> Path:
    """A file in the current folder that is named after an export."""
    path, here = Path(os.path.abspath(export)), Path.cwd()
    if path.parent == here:
        return Path(f"{path.name}.labels.jsonl")
    # A platform gives all its exports one name, so only their folders tell them apart.
    place = path.relative_to(here) if path.is_relative_to(here) else path
    return Path(f"{path.name}-{hashlib.sha256(os.fsencode(place.as_posix())).hexdigest()[:6]}.labels.jsonl")


class LabelsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(lock_file(path))
        self._stamp: tuple[int, ...] = ()
        self._corrections: Corrections = {}

    def create(self) -> None:
        """So that a place that cannot be written is found before the first answer."""
        with self._lock:
            if not self.path.exists():
                self._write([])

    def corrections(self) -> Corrections:
        """The same object, until the file changes."""
        with self._lock:
            about = self.path.stat() if self.path.exists() else None
            stamp = (about.st_mtime_ns, about.st_size, about.st_ino) if about else ()
            if stamp != self._stamp:
                self._corrections, self._stamp = by_thread(read_labels(self.path) if about else ()), stamp
            return self._corrections

    def save(self, thread: Document, anaphor: Span, answer: Answer) -> Answer:
        """Replace an anaphor's answer, and give the one that it had.

        Other lines stay as written, such as those about another text with the same ids.
        """
        texts = standoff.texts_of(thread)
        with self._lock:
            referents = self.corrections().get(thread.id, [])
            lines = list(read_lines(self.path)) if self.path.exists() else []
            earlier = None
            for referent in referents:
                if anaphor in referent.anaphors and not standoff.mismatch(referent, texts):
                    earlier, rest = referent.names, [span for span in referent.anaphors if span != anaphor]
                    record = json.loads(lines[referent.line - 1].lstrip("\ufeff")) | {"anaphors": rest}
                    lines[referent.line - 1] = json.dumps(record) if rest else ""
            if answer is not None:
                digests = {post: standoff.text_digest(texts[post]) for post, _, _ in (anaphor, *answer)}
                new = json.dumps(
                    {"thread": thread.id, "anaphors": [anaphor], "names": answer, "digests": digests}
                )
                lines = [*(lines if "".join(lines).strip() else [_HEADER]), new]
            self._write(lines)
            return earlier

    def _write(self, lines: list[str]) -> None:
        with atomic_write(self.path) as file:
            file.writelines(f"{line.strip()}\n" for line in lines or [_HEADER] if line.strip())
        self._stamp = (-1,)  # two writes may fall within one tick of the file's clock


_HEADER = json.dumps({VERSION_KEY: FORMAT_VERSION})
