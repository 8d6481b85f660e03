"""Front ends: from text to Universal Dependencies, with spaCy, Stanza or UDPipe."""

from pathlib import Path

from evocoref.errors import EvocorefError
from evocoref.frontends.downloads import SpacyModel
from evocoref.frontends.parser import Parser
from evocoref.frontends.settings import Parsing, Split
from evocoref.frontends.spacy_models import spacy_model
from evocoref.frontends.spacy_parser import SpacyParser, sentences_from_doc
from evocoref.frontends.stanza_parser import StanzaParser
from evocoref.frontends.udpipe_parser import UDPipeParser
from evocoref.frontends.vectors import word_vectors
from evocoref.frontends.vocabulary import Vocabulary

__all__ = [
    "Parser",
    "Parsing",
    "SpacyModel",
    "Split",
    "Vocabulary",
    "load_parser",
    "sentences_from_doc",
    "spacy_model",
    "word_vectors",
]

_PARSERS: dict[str, type[Parser]] = {"spacy": SpacyParser, "stanza": StanzaParser, "udpipe": UDPipeParser}


def load_parser(parsing: Parsing, name: str = "spacy", slang: Path | None = None) -> Parser:
    """Create the parser called `name`, such as "spacy" or "udpipe:MODEL". Its model loads on first use."""
    kind, _, model = name.partition(":")
    if kind not in _PARSERS:
        raise EvocorefError(
            f"Unknown parser {kind!r}. Choose from {', '.join(_PARSERS)}, each with [:MODEL]."
        )
    return _PARSERS[kind](parsing, model, slang)
