"""CorefUD CoNLL-U, with trees or with words alone."""

from collections.abc import Iterable, Iterator
from pathlib import PurePath

from evocoref.document import Document
from evocoref.errors import InputError
from evocoref.formats.conllu_rows import Row, read_rows
from evocoref.formats.conllu_writer import comment_parts, write_conllu
from evocoref.formats.entities import FIELDS, ChainReader
from evocoref.formats.turns import Turn, build_posts, read_post_comment

__all__ = ["read_conllu", "write_conllu"]

Comment = tuple[int, str]  # a line's number and its text


def read_conllu(lines: Iterable[str], source: str) -> Iterator[Document]:
    """A document for each `# newdoc`. A file without one is one document, named after the file."""
    source = str(source)
    stem = PurePath(source).name.partition(".")[0] or "document"
    fields, count = FIELDS.split("-"), 0
    document, chains = Document(stem, [], source=source), ChainReader(source)
    turns: list[Turn] = []
    for comments, rows in _blocks(lines):
        notes = {name: (value, line) for line, text in comments for name, value in [comment_parts(text)]}
        values = {name: value for name, (value, _) in notes.items()}
        if "newdoc" in values or "newdoc id" in values:
            if turns:
                yield _finish(document, turns, chains)
            count += 1
            document = Document(values.get("newdoc id") or f"{stem}-{count}", [], source=source)
            turns, chains = [], ChainReader(source)
        if "global.Entity" in values:
            fields = values["global.Entity"].split("-")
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
    if turns:
        yield _finish(document, turns, chains)


def _blocks(lines: Iterable[str]) -> Iterator[tuple[list[Comment], list[Row]]]:
    """Each sentence's comments and rows. Comments that stand alone go with the next sentence."""
    comments: list[Comment] = []
    rows: list[Row] = []
    for number, line in enumerate(lines, 1):
        line = line.rstrip("\r\n")
        if line.startswith("#"):
            comments.append((number, line))
        elif line and not line.isspace():
            rows.append((number, line.rstrip("\t ").split("\t")))
        elif rows:
            yield comments, rows
            comments, rows = [], []
    if rows:
        yield comments, rows


def _finish(document: Document, turns: list[Turn], chains: ChainReader) -> Document:
    document.posts = build_posts(turns, document.source)
    document.sentences, document.chains = chains.sentences, chains.chains()
    return document
