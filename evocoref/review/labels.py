"""The labels file that answers are saved to. Other programs may edit it meanwhile."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import EllipsisType
from typing import Any

from filelock import FileLock

from evocoref.document import Document
from evocoref.errors import EvocorefError
from evocoref.formats.corpora import standoff
from evocoref.formats.corpora.standoff import FORMAT_VERSION, VERSION_KEY, ReferentLabel, Span, read_labels
from evocoref.resolving.corrections import Corrections, by_thread
from evocoref.runtime.files import read_lines
from evocoref.runtime.guards import lock_file
from evocoref.storage.files import atomic_write

Answer = list[Span] | None  # the spans of the names, [] for "nothing named", or None for no answer
Replacing = Answer | EllipsisType  # the only answer that a new one may replace, or ... for any
_HEADER = json.dumps({VERSION_KEY: FORMAT_VERSION})


def default_labels(export: Path) -> Path:
    """Return the default labels file of an export: in the current folder, and named after it."""
    path, here = Path(os.path.abspath(export)), Path.cwd()
    if path.parent == here:
        return Path(f"{path.name}.labels.jsonl")
    # A platform gives all its exports one name, so only their folders tell them apart.
    place = path.relative_to(here) if path.is_relative_to(here) else path
    return Path(f"{path.name}-{hashlib.sha256(os.fsencode(place.as_posix())).hexdigest()[:6]}.labels.jsonl")


def labels_on(thread: Document, corrections: Corrections) -> list[ReferentLabel]:
    """Return the labels that apply to a thread. Unlike `standoff.fitting`, it warns of no others."""
    texts, labels = standoff.texts_of(thread), standoff.upgraded(corrections.get(thread.id, []), thread)
    return list(standoff.in_force([label for label in labels if not standoff.mismatch(label, texts)]))


def _record(thread: str, texts: Mapping[str, str], anaphor: Span, names: list[Span]) -> dict[str, Any]:
    digests = {post: standoff.text_digest(texts[post]) for post, _, _ in (anaphor, *names)}
    return {"thread": thread, "anaphors": [anaphor], "names": names, "digests": digests}


class LabelsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(lock_file(path))
        self._stamp: tuple[int, ...] = ()
        self._corrections: Corrections = {}

    def create(self) -> None:
        """Create the file if it is absent, so that an unwritable path fails before the first answer."""
        with self._lock:
            if not self.path.exists():
                self._write([_HEADER])

    def corrections(self) -> Corrections:
        """Return the answers in the file. The same object is returned until the file changes."""
        with self._lock:
            stat = self.path.stat() if self.path.exists() else None
            stamp = (stat.st_mtime_ns, stat.st_size, stat.st_ino) if stat else ()
            if stamp != self._stamp:
                self._corrections, self._stamp = by_thread(read_labels(self.path) if stat else ()), stamp
            return self._corrections

    def save(self, thread: Document, anaphor: Span, answer: Answer, replacing: Replacing = ...) -> Answer:
        """Set a person's answer on an anaphor, and return their earlier answer.

        Other lines stay as written: a language model's, and those about another text with the same ids.
        """
        texts = standoff.texts_of(thread)
        with self._lock:
            referents = self.corrections().get(thread.id, [])
            lines, earlier = self._lines(), None
            for stored, referent in zip(referents, standoff.upgraded(referents, thread), strict=True):
                if anaphor in referent.anaphors and not (referent.llm or standoff.mismatch(referent, texts)):
                    spans = zip(stored.anaphors, referent.anaphors, strict=True)
                    earlier, rest = referent.names, [written for written, span in spans if span != anaphor]
                    record = json.loads(lines[referent.line - 1].lstrip("\ufeff")) | {"anaphors": rest}
                    lines[referent.line - 1] = json.dumps(record) if rest else ""
            if replacing not in (..., earlier):
                raise EvocorefError("this word was answered again elsewhere, and that later answer stays")
            if answer is not None:
                lines.append(json.dumps(_record(thread.id, texts, anaphor, answer)))
            self._write(lines)
            return earlier

    def answered(self, thread: Document) -> set[Span]:
        """Return the anaphors of a thread that have an answer, from anyone."""
        return {span for label in labels_on(thread, self.corrections()) for span in label.anaphors}

    def add_llm_answers(self, replies: Iterable[tuple[Document, Mapping[Span, list[Span]], str]]) -> int:
        """Save a language model's answers on the anaphors that have none yet, and return their count."""
        with self._lock:
            new = {}
            for thread, answers, llm in replies:
                texts, answered = standoff.texts_of(thread), self.answered(thread)
                for anaphor, names in answers.items():
                    if anaphor not in answered:
                        new[thread.id, anaphor] = _record(thread.id, texts, anaphor, names) | {"llm": llm}
            self._write([*self._lines(), *map(json.dumps, new.values())])
            return len(new)

    def _lines(self) -> list[str]:
        lines = list(read_lines(self.path)) if self.path.exists() else []
        return lines if "".join(lines).strip() else [_HEADER]

    def _write(self, lines: list[str]) -> None:
        with atomic_write(self.path) as file:
            file.writelines(f"{line.strip()}\n" for line in lines if line.strip())
        self._stamp = (-1,)  # two writes may fall within one tick of the file's clock
