"""The labels file that answers are saved to. Other programs may edit it meanwhile."""

import json
from pathlib import Path

from filelock import FileLock

from evocoref.formats.corpora.standoff import FORMAT_VERSION, VERSION_KEY, Span, read_labels
from evocoref.resolving.corrections import Corrections, by_thread
from evocoref.runtime.files import atomic_write, read_lines
from evocoref.runtime.guards import lock_file

Answer = list[Span] | None  # the names; none for "nothing named"; or None where there is no answer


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

    def save(self, thread: str, anaphor: Span, answer: Answer) -> Answer:
        """Replace an anaphor's answer, and give the one that it had. Other lines stay as written."""
        with self._lock:
            referents = self.corrections().get(thread, [])
            lines = list(read_lines(self.path)) if self.path.exists() else []
            earlier = None
            for own in (referent for referent in referents if anaphor in referent.anaphors):
                earlier, rest = own.names, [span for span in own.anaphors if span != anaphor]
                record = json.loads(lines[own.line - 1].lstrip("\ufeff")) | {"anaphors": rest}
                lines[own.line - 1] = json.dumps(record) if rest else ""
            if answer is not None:
                new = json.dumps({"thread": thread, "anaphors": [anaphor], "names": answer})
                lines = [*(lines if "".join(lines).strip() else [_HEADER]), new]
            self._write(lines)
            return earlier

    def _write(self, lines: list[str]) -> None:
        with atomic_write(self.path) as file:
            file.writelines(f"{line.strip()}\n" for line in lines or [_HEADER] if line.strip())
        self._stamp = (-1,)  # two writes may fall within one tick of the file's clock


_HEADER = json.dumps({VERSION_KEY: FORMAT_VERSION})
