"""Reading CoNLL-2012: one word a line, with coreference brackets in the last column.

The first columns are the shared task's (document, part, number, word...), the ten of CoNLL-U, or the few that
`short_conll` reads.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from evocoref.document import Document, Sentence, Word
from evocoref.errors import InputError
from evocoref.formats.corpora import short_conll
from evocoref.formats.corpora.conllu_rows import Row, read_rows
from evocoref.formats.corpora.detokenising import detokenise
from evocoref.formats.corpora.entities import ChainReader
from evocoref.formats.corpora.turns import Turn, build_posts, default_name
from evocoref.formats.options import ReadOptions

_BEGIN = re.compile(r"#\s*begin document\s*(.*)")
_END = re.compile(r"#\s*end document")
_NAME_AND_PART = re.compile(r"\((.*)\);?\s*(?:part 0*(\d*))?")
_SPEAKER_COLUMN = 9


def read_conll2012(lines: Iterable[str], source: str, options: ReadOptions) -> Iterator[Document]:
    """Yield a document for each `#begin document`. Parts after part 0 are named `NAME-PART`."""
    for name, sentences in _parts(lines, source):
        with options.catching_faults():
            yield _document(name, sentences, source)


def _parts(lines: Iterable[str], source: str) -> Iterator[tuple[str, list[list[Row]]]]:
    name = stem = default_name(source)
    sentences: list[list[Row]] = [[]]
    for number, line in enumerate(chain(lines, ["#end document"]), 1):
        line = line.rstrip("\r\n").lstrip("\ufeff")
        if (begin := _BEGIN.match(line)) or _END.match(line):
            if _width(sentences):
                yield name, sentences
            name, sentences = (_name(begin[1].strip()) if begin else "") or stem, [[]]
        elif not line.strip():
            sentences.append([])
        else:
            sentences[-1].append((number, short_conll.split_columns(line)))


def _width(sentences: list[list[Row]]) -> int:
    """Return the commonest number of columns, or 0. The first line may be a title, so it cannot decide."""
    rows = (columns for rows in sentences for _, columns in rows if not columns[0].startswith("#"))
    widths = Counter(map(len, rows))
    return max(widths, key=widths.__getitem__, default=0)


def _without_comments(rows: list[Row], width: int) -> list[Row]:
    return [row for row in rows if not row[1][0].startswith("#") or short_conll.is_word_row(row[1], width)]


def _name(header: str) -> str:
    found = _NAME_AND_PART.fullmatch(header)
    return "-".join(filter(None, found.groups())) if found else header


def _document(name: str, sentences: list[list[Row]], source: str) -> Document:
    chains, turns = ChainReader(source), []
    width = _width(sentences)
    short = width in short_conll.WIDTHS
    sentences = [_without_comments(rows, width) for rows in sentences]
    numbered = False
    if short:
        every_row = [row for rows in sentences for row in rows]
        short_conll.check_rows(every_row, width, source)
        numbered = short_conll.has_numbered_words(every_row)
        if width == 4 and not numbered:
            sentences = list(short_conll.split_turns(sentences, source))
    for rows in filter(None, sentences):
        word_rows = [row for row in rows if row[1][0].isdecimal()]
        if short:
            # GICoref stars a mention that uses a person's former name or the wrong pronoun.
            word_rows = [(line, [columns[-1].replace("*", "")]) for line, columns in rows]
            sentence = Sentence(0, [Word(columns[2 if numbered else 0].strip(), 0, 0) for _, columns in rows])
            speaker = rows[0][1][1] if width == 4 and not numbered else ""
        elif word_rows and all(_has_ud_columns(number, row[1]) for number, row in enumerate(word_rows, 1)):
            sentence, _ = read_rows(((line, columns[:10]) for line, columns in rows), source)
            sentence.empties, speaker = [], ""
        else:
            word_rows = rows
            sentence, speaker = _shared_task_sentence(rows, source)
        labels = [
            (position, bracket, line)
            for position, (line, columns) in enumerate(word_rows)
            for bracket in map(str.strip, columns[-1].split("|"))
            if bracket not in short_conll.BLANKS
        ]
        chains.add(sentence, labels, ["eid"])
        turns.append(Turn(sentence, rows[0][0], None if speaker in short_conll.BLANKS else speaker))
    if short:
        detokenise(turns)
    posts = build_posts(turns, source)
    return Document(name, posts, sentences=chains.sentences, chains=chains.chains(), source=source)


def _has_ud_columns(number: int, columns: list[str]) -> bool:
    return len(columns) > 10 and columns[0] == str(number) and columns[6].isdecimal()


def _shared_task_sentence(rows: list[Row], source: str) -> tuple[Sentence, str]:
    for line, columns in rows:
        if len(columns) < 5:
            cause = "CoNLL-2012 needs document, part, number, word and, last, the coreference column"
            raise InputError(source, line, f"{cause}; this line has {len(columns)} columns")
    first = rows[0][1]
    speaker = first[_SPEAKER_COLUMN] if len(first) > _SPEAKER_COLUMN + 1 else ""
    words = [Word(columns[3], 0, 0) for _, columns in rows]
    return Sentence(0, words), speaker
