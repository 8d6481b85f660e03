"""The export under review: its files, how they are read and resolved, and the key of its cache."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from evocoref import registry
from evocoref.document import Document
from evocoref.errors import EvocorefError, InputError
from evocoref.formats import ReadOptions, read_documents
from evocoref.formats.folders import list_files
from evocoref.resolving.settings import ResolverSettings


@dataclass(frozen=True)
class Export:
    paths: list[Path]
    options: ReadOptions
    settings: ResolverSettings

    @property
    def key(self) -> str:
        """The name of the cache: a digest of the files, flags, models and code, but not of the answers."""
        files = list_files(self.paths)
        if not all(path.is_file() for path in files):
            raise EvocorefError("review reads its input again, so it needs files. Save the input as one")
        files += [*registry.installed_files(), *list_files(self.settings.files)]
        stamps = [(str(path.resolve()), (stat := path.stat()).st_size, stat.st_mtime_ns) for path in files]
        reading = replace(self.options, on_skip=None, skipped=[])
        return hashlib.sha256(ascii((stamps, reading, self.settings)).encode()).hexdigest()[:32]

    def documents(self) -> Iterator[Document]:
        self.options.skipped.clear()
        return filter(refuse_corpus, read_documents(self.paths, options=self.options))


def refuse_corpus(document: Document) -> bool:
    """Raise an error for a document that comes split into words, and return True for any other."""
    if document.sentences:
        cause = "this is a corpus, and only posts or plain text can be given answers"
        raise InputError(document.source, None, f"{cause}. To see its links: evocoref resolve --to html")
    return True
