"""Reading Universal Anaphora, as in CODI-CRAC and ARRAU: CoNLL-U with a column for each layer of labels.

Only the IDENTITY layer makes chains, so bridging and discourse deixis make no link. Nor does `ElementOf`,
which marks a split antecedent. Words are numbered through the document, and `Min` uses those numbers.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from evocoref.document import Chain, Document, Mention, Sentence, Word
from evocoref.errors import InputError
from evocoref.formats.corpora.conllu import SentenceLines, sentence_lines
from evocoref.formats.corpora.conllu_text import comment_parts
from evocoref.formats.corpora.detokenising import detokenise
from evocoref.formats.corpora.entities import MAX_NESTING, TOO_MANY_OPEN
from evocoref.formats.corpora.spacing import misc_items
from evocoref.formats.corpora.turns import Turn, build_posts, default_name
from evocoref.formats.corpora.word_spans import Span, WordIndex, chain_of
from evocoref.formats.options import ReadOptions

_DEFAULT_COLUMNS = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC IDENTITY"
_NON_REFERRING = "-Pseudo"  # ends the EntityID of an expletive, an idiom, a predicate and the like
_SIGNS = re.compile(r"^# *global\.columns *=.*\bIDENTITY\b|^\d+\s.*\s\)*\(EntityID=", re.MULTILINE)
_BRACKET = re.compile(r"\((?P<opens>[^()]*)|(?P<closes>[^()]*)\)|[^()]+")


def recognises(head: str) -> bool:
    return _SIGNS.search(head) is not None


def read_universal_anaphora(lines: Iterable[str], source: str, options: ReadOptions) -> Iterator[Document]:
    """Yield a document for each `# newdoc`. A file without one is one document, named after the file."""
    names = _DEFAULT_COLUMNS.split()
    sentences = sentence_lines(map(str.lstrip, lines), split_at_comments=True)
    for count, group in groupby(sentences, key=lambda sentence: sentence.document):
        with options.catching_faults():
            yield _document(group, default_name(source, count), names, source)


def _document(sentences: Iterable[SentenceLines], name: str, names: list[str], source: str) -> Document:
    """Read one document. Update `names`, since a `# global.columns` holds for the documents that follow."""
    document, markables = Document(name, [], source=source), _Markables(source)
    turns: list[Turn] = []
    speaker, position = None, 0
    for _, comments, rows in sentences:
        values = dict(comment_parts(text) for _, text in comments)
        document.id = values.get("newdoc id") or document.id
        document.lang = values.get("lang") or values.get("meta::lang") or document.lang
        if values.keys() & {"speaker", "turn_id", "setting"}:  # a speaker is named once for a whole turn
            speaker = values.get("speaker") or None
        names[:] = values.get("global.columns", "").split() or names
        if "IDENTITY" not in names:
            raise InputError(source, rows[0][0], "the columns lack IDENTITY. Try --format conllu")
        column, words = names.index("IDENTITY"), list[Word]()
        turns.append(Turn(Sentence(0, words, values.get("sent_id", "")), rows[0][0], speaker))
        for line, text in rows:
            cells = [cell.strip() for cell in text.strip().split("\t" if "\t" in text.strip() else None)]
            if len(cells) <= max(column, 1):
                cause = f"IDENTITY is column {column + 1}, but this line has {len(cells)} columns"
                raise InputError(source, line, cause)
            if cells[0] not in (str(position + 1), str(len(words) + 1)):
                cause = f"ID {cells[0]!r} is out of order: word {position + 1} is next"
                hint = "Empty nodes are read from CorefUD only" if "." in cells[0] else "Is a line missing?"
                raise InputError(source, line, f"{cause}. {hint}")
            words.append(Word(cells[1], 0, 0))
            if cells[column] not in ("_", ""):
                markables.read(cells[column], position, line)
            position += 1
    detokenise(turns)
    document.sentences, document.posts = [turn.sentence for turn in turns], build_posts(turns, source)
    document.chains = markables.chains(WordIndex(document.sentences))
    return document


class _Markables:
    """Reads one document's IDENTITY column. The parts of a discontinuous markable share a MarkableID."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._attributes: dict[str, dict[str, str]] = {}  # by MarkableID
        self._parts: dict[str, list[Span]] = {}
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
        attributes = misc_items(label)
        if not (attributes.get("EntityID") and (name := attributes.get("MarkableID"))):
            raise InputError(self._source, line, "a markable needs an EntityID and a MarkableID")
        entity = self._attributes.setdefault(name, attributes)["EntityID"]
        if entity != attributes["EntityID"]:
            cause = f"{name} already belongs to entity {entity}. Give this markable another MarkableID"
            raise InputError(self._source, line, cause)
        if len(self._open) == MAX_NESTING:
            raise InputError(self._source, line, TOO_MANY_OPEN)
        self._open.append((name, position, line))

    def _end(self, name: str, position: int, line: int) -> None:
        """Close the markable that is named, as in `m1)`, or for a bare `)` the innermost one."""
        matching = [index for index, opened in enumerate(self._open) if name in ("", opened[0])]
        if not matching:
            raise InputError(self._source, line, f"{name}) closes a markable that was never opened")
        name, first, _ = self._open.pop(matching[-1])
        self._parts.setdefault(name, []).append((first, position))

    def chains(self, index: WordIndex) -> list[Chain]:
        """Return the chains. A non-referring markable, such as a dummy pronoun, is in none."""
        if self._open:
            name, _, line = self._open[0]
            raise InputError(self._source, line, f"{name} opens here and is never finished: close it with )")
        entities: dict[str, list[Mention]] = {}
        for name, attributes in self._attributes.items():
            if not (entity := attributes["EntityID"]).endswith(_NON_REFERRING):
                # `Min` is the head if it is one word. Published files also hold ranges and stray numbers.
                head = re.fullmatch(r"(\d{1,9})(,\1|,)?", attributes.get("Min", ""))
                mention = index.mention(self._parts[name], int(head[1]) - 1 if head else None)
                entities.setdefault(entity, []).append(mention)
        return [chain_of(mentions) for mentions in entities.values()]
