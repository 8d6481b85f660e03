"""CorefUD CoNLL-U, with trees or with words alone."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import PurePath
from typing import NamedTuple

from evocoref.document import Document
from evocoref.errors import InputError
from evocoref.formats.corpora.conllu_rows import Row, read_rows
from evocoref.formats.corpora.conllu_text import comment_parts
from evocoref.formats.corpora.entities import FIELDS, ChainReader
from evocoref.formats.corpora.turns import Turn, build_posts, read_post_comment
from evocoref.formats.options import ReadOptions


class _Block(NamedTuple):
    document: int  # how many `# newdoc` there have been
    comments: list[tuple[int, str]]  # each with its line's number
    rows: list[Row]


def read_conllu(lines: Iterable[str], source: str, options: ReadOptions | None = None) -> Iterator[Document]:
    """A document for each `# newdoc`. A file without one is one document, named after the file."""
    source, options = str(source), options or ReadOptions()
    stem = PurePath(source).name.partition(".")[0] or "document"
    fields = FIELDS.split("-")
    for count, blocks in groupby(_blocks(lines), key=lambda block: block.document):
        try:
            document = _read_document(blocks, f"{stem}-{count}" if count else stem, fields, source)
        except InputError as fault:
            options.report(fault)
        else:
            yield document


def _read_document(blocks: Iterable[_Block], name: str, fields: list[str], source: str) -> Document:
    """Updates `fields`, since a `# global.Entity` holds for the documents that follow."""
    document, chains = Document(name, [], source=source), ChainReader(source)
    turns: list[Turn] = []
    for _, comments, rows in blocks:
        notes = {name: (value, line) for line, text in comments for name, value in [comment_parts(text)]}
        values = {name: value for name, (value, _) in notes.items()}
        document.id = values.get("newdoc id") or document.id
        if "global.Entity" in values:
            fields[:] = values["global.Entity"].split("-")
        document.lang = document.lang or values.get("lang") or values.get("meta::lang") or None
        sentence, labels = read_rows(rows, source)
        sentence.id, sentence.comments = values.get("sent_id", ""), [text for _, text in comments]
        if not sentence.words:
            raise InputError(source, rows[0][0], "this sentence has no words")
        if len(sentence.words) == 1 and sentence.words[0].misc == "Empty=Yes":  # stands in for an empty post
            sentence.words = []
        else:
            chains.add(sentence, labels, fields)
        speaker = values.get("speaker") or values.get("speaker_id")
        turns.append(Turn(sentence, rows[0][0], speaker or None, values.get("addressee") or None))
        if values.get("post", "").startswith("{"):
            turns[-1].post = read_post_comment(values["post"], source, notes["post"][1])
    document.posts = build_posts(turns, source)
    document.sentences, document.chains = chains.sentences, chains.chains()
    return document


def _blocks(lines: Iterable[str]) -> Iterator[_Block]:
    """Each sentence's comments and rows. Comments that stand alone go with the next sentence."""
    comments: list[tuple[int, str]] = []
    rows: list[Row] = []
    count = 0
    for number, line in enumerate(chain(lines, [""]), 1):
        line = line.rstrip("\r\n").lstrip("\ufeff")  # joined files keep their byte-order marks
        if line.startswith("#"):
            comments.append((number, line.rstrip("\t")))  # a spreadsheet pads comments to ten columns
        elif line and not line.isspace():
            rows.append((number, line.rstrip("\t ").split("\t")))
        elif rows:
            count += any(comment_parts(text)[0] in ("newdoc", "newdoc id") for _, text in comments)
            yield _Block(count, comments, rows)
            comments, rows = [], []
