"""Universal Anaphora, as in CODI-CRAC and ARRAU: CoNLL-U's columns, then a column for each layer of labels.

Only the IDENTITY layer makes chains, so bridging and discourse deixis make no link. Nor does `ElementOf`,
which marks a split antecedent. Words are numbered through the document, and `Min` uses those numbers.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from evocoref.document import Chain, Document, Mention, Sentence, Word
from evocoref.errors import InputError
from evocoref.formats.corpora.conllu_text import comment_parts
from evocoref.formats.corpora.detokenising import detokenise
from evocoref.formats.corpora.entities import MAX_NESTING
from evocoref.formats.corpora.turns import Turn, build_posts
from evocoref.formats.corpora.word_spans import Span, WordIndex, chain_of
from evocoref.formats.options import ReadOptions

Line = tuple[int, str]

_IDENTITY_COLUMN = 10  # unless `# global.columns` says otherwise
_NON_REFERRING = "-Pseudo"  # ends the EntityID of an expletive, an idiom, a predicate and the like
_SIGNS = re.compile(r"^# *global\.columns *=.*\bIDENTITY\b|^\d+\s.*\s\)*\(EntityID=", re.MULTILINE)
_BRACKET = re.compile(r"\((?P<opens>[^()]*)|(?P<closes>[^()]*)\)|[^()]+")


def recognises(head: str) -> bool:
    return _SIGNS.search(head) is not None


def read_universal_anaphora(lines: Iterable[str], source: str, options: ReadOptions) -> Iterator[Document]:
    """A document for each `# newdoc`. A file without one is one document, named after the file."""
    for name, column, own in _documents(lines, source):
        try:
            document = _document(name, own, column, source)
        except InputError as fault:
            options.report(fault)
        else:
            if document.sentences:
                yield document


def _documents(lines: Iterable[str], source: str) -> Iterator[tuple[str, int, list[Line]]]:
    """Each document's name, the place of its IDENTITY column, and its lines."""
    name = stem = PurePath(source).name.partition(".")[0] or "document"
    column = next_column = _IDENTITY_COLUMN
    count, own = 0, list[Line]()
    for number, line in enumerate(lines, 1):
        line = line.lstrip("\ufeff").strip()
        key, value = comment_parts(line) if line.startswith("#") else ("", "")
        if key == "global.columns":
            if "IDENTITY" not in value.split():
                raise InputError(source, number, "these columns lack IDENTITY. Try --format conllu")
            next_column = value.split().index("IDENTITY")
        elif key in ("newdoc", "newdoc id"):
            yield name, column, own
            count += 1
            name, own = value or f"{stem}-{count}", []
        else:
            column = next_column if line[:1].isdecimal() else column
            own.append((number, line))
    yield name, column, own


def _document(name: str, lines: list[Line], column: int, source: str) -> Document:
    markables = _Markables(source)
    turns: list[Turn] = []
    speaker, lang, sentence_id = None, None, ""
    in_sentence, just_named, position = False, False, 0
    for number, line in lines:
        if not line or line.startswith("#"):
            in_sentence = False
            key, value = comment_parts(line)
            if key == "speaker":  # named once for a whole turn
                speaker, just_named = value or None, True
            elif key in ("turn_id", "setting") and not just_named:
                speaker = None
            elif key == "sent_id":
                sentence_id = value
            elif key in ("lang", "meta::lang"):
                lang = value or None
            continue
        if not in_sentence:
            turns.append(Turn(Sentence(0, [], sentence_id), number, speaker))
            in_sentence, just_named, sentence_id = True, False, ""
        words = turns[-1].sentence.words
        columns = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()
        if len(columns) <= max(column, 1):
            cause = (
                f"IDENTITY is column {column + 1} in Universal Anaphora; this line has {len(columns)} columns"
            )
            raise InputError(source, number, cause)
        if columns[0] not in (str(position + 1), str(len(words) + 1)):
            cause = f"ID {columns[0]!r} is out of order: word {position + 1} is next"
            hint = "Empty nodes are read from CorefUD only" if "." in columns[0] else "Is a line missing?"
            raise InputError(source, number, f"{cause}. {hint}")
        words.append(Word(columns[1], 0, 0))
        if columns[column] not in ("_", ""):
            markables.read(columns[column], position, number)
        position += 1
    detokenise(turns)
    sentences = [turn.sentence for turn in turns]
    chains = markables.chains(WordIndex(sentences))
    return Document(name, build_posts(turns, source), lang, sentences, chains, source=source)


@dataclass(slots=True)
class _Markable:
    attributes: dict[str, str]
    parts: list[Span] = field(default_factory=list)

    @property
    def head(self) -> int | None:
        """`Min` is the head if it is one word. Published files also hold ranges and stray numbers."""
        first, _, last = self.attributes.get("Min", "").partition(",")
        return int(first) - 1 if first.isdecimal() and len(first) < 10 and last in ("", first) else None


class _Markables:
    """One document's IDENTITY column. The parts of a discontinuous markable share a MarkableID."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._by_id: dict[str, _Markable] = {}
        self._open: list[tuple[str, int, int]] = []  # MarkableID, first word and line

    def read(self, cell: str, position: int, line: int) -> None:
        for bracket in _BRACKET.finditer(cell):
            if bracket["opens"] is not None:
                self._begin(bracket["opens"], position, line)
            elif bracket["closes"] is not None:
                self._end(bracket["closes"], position, line)
            else:
                cause = f"cannot read {cell[:60]!r} as IDENTITY: write (EntityID=1|MarkableID=m1, ) or _"
                raise InputError(self._source, line, cause)

    def _begin(self, label: str, position: int, line: int) -> None:
        attributes = dict(item.partition("=")[::2] for item in label.split("|"))
        if not (attributes.get("EntityID") and (name := attributes.get("MarkableID"))):
            raise InputError(self._source, line, "a markable needs an EntityID and a MarkableID")
        entity = self._by_id.setdefault(name, _Markable(attributes)).attributes["EntityID"]
        if entity != attributes["EntityID"]:
            cause = f"{name} already belongs to entity {entity}. Give this markable another MarkableID"
            raise InputError(self._source, line, cause)
        if len(self._open) == MAX_NESTING:
            cause = f"more than the limit of {MAX_NESTING} markables are open here. Close each with its )"
            raise InputError(self._source, line, cause)
        self._open.append((name, position, line))

    def _end(self, name: str, position: int, line: int) -> None:
        """A bare `)` closes the innermost markable. Crossing ones are closed by name, as in `m1)`."""
        matching = [index for index, opened in enumerate(self._open) if name in ("", opened[0])]
        if not matching:
            raise InputError(self._source, line, f"{name}) closes a markable that was never opened")
        name, first, _ = self._open.pop(matching[-1])
        self._by_id[name].parts.append((first, position))

    def chains(self, index: WordIndex) -> list[Chain]:
        """A non-referring markable, such as a dummy pronoun, is in no chain."""
        if self._open:
            name, _, line = self._open[0]
            raise InputError(self._source, line, f"{name} opens here and is never finished: close it with )")
        entities: dict[str, list[Mention]] = {}
        for markable in self._by_id.values():
            entity = markable.attributes["EntityID"]
            if not entity.endswith(_NON_REFERRING):
                entities.setdefault(entity, []).append(index.mention(markable.parts, markable.head))
        return [chain_of(mentions) for mentions in entities.values()]
