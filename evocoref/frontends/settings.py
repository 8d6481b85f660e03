"""The parsing settings that a language plugin supplies."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from evocoref.document import Word
from evocoref.frontends.downloads import SpacyModel
from evocoref.frontends.vocabulary import Vocabulary


class Split(NamedTuple):
    """The words of one token. `parts[main]` takes the token's dependents.

    The parts' heads index the sentence before any splitting, so the token's own index means the main part.
    """

    parts: list[Word]
    main: int


@dataclass(frozen=True)
class Parsing:
    """One language's settings. The hooks are module-level functions, so that a parser can be pickled."""

    lang: str
    spacy: SpacyModel
    # Converts a sentence that spaCy parsed to Universal Dependencies, in place.
    convert: "Callable[[list[Word], Vocabulary], None] | None" = None
    # Finds a converted sentence's multiword tokens, by index. The second argument is None for raw text.
    # For input whose tokens came split, it holds the forms of each such token's words, by index.
    split: "Callable[[list[Word], dict[int, list[str]] | None, Vocabulary], dict[int, Split]] | None" = None
    # Given a passage's words and punctuation, gives better spellings for the parser to read, by index.
    respell: "Callable[[Sequence[str], Vocabulary], dict[int, str]] | None" = None
    # Given the same, finds the names that read as a clause, such as "Meet the Press".
    titles: "Callable[[Sequence[str], Vocabulary], Iterable[range]] | None" = field(
        default=None, kw_only=True
    )
    slang: Path | None = None  # TSV: slang, standard form
    # Articles, prepositions and the like: a closing hashtag that follows one is part of the sentence.
    linking_words: frozenset[str] = frozenset()
    # Pronouns, articles and the like: an opening handle that precedes one is not the subject.
    opening_words: frozenset[str] = frozenset()
    stand_in: str = "Alex"  # the name that the parser reads in place of a handle or a title
    version: int = 1  # increase it when a hook's output changes, so that cached parses are not used
