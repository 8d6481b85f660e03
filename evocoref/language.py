"""What a language plugin gives the core."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from numpy.typing import NDArray

from evocoref.document import Document
from evocoref.frontends import Parsing
from evocoref.linguistics.rewriting import Rewriter
from evocoref.voting import Profile, VoteSet


class MentionFinder(Protocol):
    def profiles(
        self,
        document: Document,
        vectors: Callable[[Sequence[str]], NDArray] | None = None,
        events: bool = False,
    ) -> Sequence[Profile]:
        """The mentions of a parsed document, in order. With `events`, those that are verbs too."""


@dataclass(frozen=True)
class Language:
    """Register one under the entry-point group `evocoref.languages`, with its code as the name."""

    code: str
    name: str
    grammar: MentionFinder
    sets: Mapping[str, VoteSet]
    parsing: Parsing | None = None  # None where documents are graphs and need no parser
    rewriter: Rewriter = field(default_factory=Rewriter)
    models_folder: Path | None = None  # holds a folder for each shipped model; the default is named `code`

    @property
    def models(self) -> dict[str, Path]:
        found = self.models_folder.glob("*/model.json") if self.models_folder else ()
        return dict(sorted((path.parent.name, path) for path in found))
