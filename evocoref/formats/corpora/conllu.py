"""Reading CorefUD CoNLL-U, with trees or with words alone."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import NamedTuple

from evocoref.document import Document
from evocoref.errors import InputError
from evocoref.formats.corpora.conllu_rows import read_rows
from evocoref.formats.corpora.conllu_text import comment_parts
from evocoref.formats.corpora.entities import FIELDS, ChainReader
from evocoref.formats.corpora.turns import Turn, build_posts, default_name, read_post_comment
from evocoref.formats.options import ReadOptions


class SentenceLines(NamedTuple):
    document: int  # how many `# newdoc` comments have come so far
    comments: list[tuple[int, str]]  # each with its line's number
    rows: list[tuple[int, str]]


def read_conllu(lines: Iterable[str], source: str, options: ReadOptions | None = None) -> Iterator[Document]:
    """Yield a document for each `# newdoc`. A file without one is one document, named after the file."""
    fields = FIELDS.split("-")
    for count, sentences in groupby(sentence_lines(lines), key=lambda sentence: sentence.document):
        with (options or ReadOptions()).catching_faults():
            yield _document(sentences, default_name(source, count), fields, str(source))


def _document(sentences: Iterable[SentenceLines], name: str, fields: list[str], source: str) -> Document:
    """Read one document. Update `fields`, since a `# global.Entity` holds for the documents that follow."""
    document, chains = Document(name, [], source=source), ChainReader(source)
    turns: list[Turn] = []
    for _, comments, rows in sentences:
        values = dict(comment_parts(text) for _, text in comments)
        document.id = values.get("newdoc id") or document.id
        if "global.Entity" in values:
            fields[:] = values["global.Entity"].split("-")
        document.lang = document.lang or values.get("lang") or values.get("meta::lang") or None
        sentence, labels = read_rows(((line, text.rstrip(" \t").split("\t")) for line, text in rows), source)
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
            line = max(line for line, text in comments if comment_parts(text)[0] == "post")
            turns[-1].post = read_post_comment(values["post"], source, line)
    document.posts = build_posts(turns, source)
    document.sentences, document.chains = chains.sentences, chains.chains()
    return document


def sentence_lines(lines: Iterable[str], split_at_comments: bool = False) -> Iterator[SentenceLines]:
    """Group lines into sentences, which end at a blank line. Lone comments go with the next sentence."""
    comments, rows, count = list[tuple[int, str]](), list[tuple[int, str]](), 0
    for number, line in enumerate(chain(lines, [""]), 1):
        line = line.rstrip("\r\n").lstrip("\ufeff")  # joined files keep their byte-order marks
        if rows and (not line.strip() or (split_at_comments and line.startswith("#"))):
            count += any(comment_parts(text)[0] in ("newdoc", "newdoc id") for _, text in comments)
            yield SentenceLines(count, comments, rows)
            comments, rows = [], []
        if line.startswith("#"):
            comments.append((number, line.rstrip("\t")))  # a spreadsheet pads comments to ten columns
        elif line.strip():
            rows.append((number, line))
