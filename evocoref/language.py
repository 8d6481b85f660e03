"""The interface between a language plugin and the core."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from numpy.typing import NDArray

from evocoref.document import Document
from evocoref.frontends import Parsing
from evocoref.frontends.spacy_models import spacy_model
from evocoref.linguistics.learned_grammar import LearnedGrammar
from evocoref.linguistics.rewriting import Rewriter
from evocoref.voting import Profile, VoteSet, heuristics_in
from evocoref.voting.paper import PAPER
from evocoref.voting.universal import CHAINS, UNIVERSAL


class MentionFinder(Protocol):
    def profiles(
        self,
        document: Document,
        vectors: Callable[[Sequence[str]], NDArray] | None = None,
        events: bool = False,
    ) -> Sequence[Profile]:
        """Find the mentions of a parsed document, in order. With `events`, verbs are mentions too."""


@dataclass(frozen=True)
class Language:
    """A language plugin. Register it in the entry-point group `evocoref.languages`, under its code."""

    code: str
    name: str
    grammar: MentionFinder
    sets: Mapping[str, VoteSet]
    parsing: Parsing | None = None  # None where documents are graphs and need no parser
    rewriter: Rewriter = field(default_factory=Rewriter)
    models_folder: Path | None = None  # holds a folder for each shipped model
    search_confidence: float = 0.7  # the default least confidence of a search hit

    @property
    def models(self) -> dict[str, Path]:
        found = self.models_folder.glob("*/model.json") if self.models_folder else ()
        return dict(sorted((path.parent.name, path) for path in found))


def general_language(code: str, learned: Mapping[str, Any]) -> Language:
    """Build a language that has no plugin. It uses no word vectors, so parsed input needs no spaCy model."""
    full = VoteSet("The universal votes.", heuristics_in(UNIVERSAL, CHAINS), semantic=False)
    parsing = Parsing(code, spacy_model(code))
    return Language(code, code, LearnedGrammar(learned), {"full": full, "paper": PAPER}, parsing)
