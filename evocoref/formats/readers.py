"""Recognising a text file's format by its content, and calling its reader."""

import io
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain, takewhile
from pathlib import Path
from typing import IO, Protocol

from evocoref import registry
from evocoref.document import Document, Post
from evocoref.errors import EvocorefError, InputError
from evocoref.formats import json_values
from evocoref.formats.corpora import conll2012, conllu, jsonlines, short_conll, standoff, universal_anaphora
from evocoref.formats.entries import MAX_POST_CHARACTERS, Item
from evocoref.formats.generic import tables
from evocoref.formats.options import ReadOptions
from evocoref.formats.platforms import twitter_archive
from evocoref.formats.posts import read_posts
from evocoref.formats.tally import FormatFound, LeftOut
from evocoref.runtime.files import STDIN, join_lines, pieces_of, source_name

HEAD_CHARACTERS = 8000  # how much of a file its format is recognised by
CONLL_FORMATS = {
    "conllu": ("CoNLL-U", conllu.read_conllu),
    "conll2012": ("CoNLL-2012", conll2012.read_conll2012),
    "conllua": ("Universal Anaphora", universal_anaphora.read_universal_anaphora),
}
BUILT_IN = (*CONLL_FORMATS, "jsonlines", "json", "csv", "text")
ALIASES = {"conll": "conll2012", "jsonl": "json", "ndjson": "json", "tsv": "csv", "txt": "text"}
CONLLU_WORD = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){9}")
CONLLU_COMMENT = re.compile(r"^# *(newdoc\b|(sent_id|global\.Entity|global\.columns) *=)", re.MULTILINE)
CONTROL_CHARACTER = re.compile(r"[\x01-\x08\x0e-\x19]")
PLAIN_TEXT, CLUSTERS = FormatFound("plain text"), FormatFound("JSON Lines of clusters")

log = logging.getLogger("evocoref")


class Format(Protocol):
    """What an entry point of the group `evocoref.formats` must provide."""

    def recognises(self, head: str) -> bool: ...

    def read(self, path: Path, lines: Iterable[str]) -> Iterator[Document]: ...


def read_text(file: IO[bytes], path: Path, options: ReadOptions) -> Iterator[Item | standoff.ReferentLabel]:
    """Yield a text file's posts, documents or labels, and the faults that its reader can get past."""
    source, forced = source_name(path), ALIASES.get(options.format or "", options.format)
    head, pieces = _peek(pieces_of(file, source))
    lines, values = join_lines(pieces, source), json_values.read_values(pieces, source)  # only one is used
    if not head.strip() and len(head) < HEAD_CHARACTERS:
        return
    # --format does not apply to a labels file, and must not expose a Twitter archive's private messages.
    if standoff.recognises(head):
        yield from standoff.read_label_lines(lines, source)
    elif (part := twitter_archive.part_of(head)) in twitter_archive.PUBLIC_PARTS:
        yield from read_posts(twitter_archive.whole_tweets(values, path), source, options)
    elif part:
        yield LeftOut("files of a Twitter archive that hold no public posts")
    elif (name := forced or _recognise(head, path, options)) in CONLL_FORMATS:
        title, read = CONLL_FORMATS[name]
        yield FormatFound(title)
        yield from read(lines, source, options)
    elif name == "jsonlines":
        yield CLUSTERS
        yield from jsonlines.read_jsonlines(values, source)
    elif name == "json":
        yield from _read_json(values, source, options)
    elif name == "csv":
        yield from tables.read_table(lines, source, options.columns)
    elif name == "text":
        yield PLAIN_TEXT
        document = text_document(pieces, source, "1" if path == STDIN else _unpacked_name(path).stem)
        document.posts[0].text = document.posts[0].text.rstrip()
        yield document
    elif name in (plugins := registry.plugins(registry.FORMATS)):
        yield FormatFound(name)
        yield from plugins[name].read(path, lines)
    else:
        choices = ", ".join([*BUILT_IN, *plugins])
        raise EvocorefError(f'There is no input format "{name}". Choose from: {choices}')


def _unpacked_name(path: Path) -> Path:
    return Path(re.sub(r"(?i)\.(gz|bz2|xz|zst)$", "", path.name))


def _read_json(values: Iterator[json_values.Value], source: str, options: ReadOptions) -> Iterator[Item]:
    """Read posts or a corpus. The first whole value decides, since "clusters" may lie beyond the head."""
    for value in values:
        if isinstance(value, InputError):
            yield value
        elif not options.format and jsonlines.is_corpus_record(value[1]):
            yield CLUSTERS
            yield from jsonlines.read_jsonlines(chain([value], values), source)
        else:
            yield from read_posts(chain([value], values), source, options)


def text_document(pieces: Iterable[str], source: str, name: str) -> Document:
    """Make a document of one post from plain text."""
    text = io.StringIO(newline="")
    for piece in pieces:
        text.write(piece)
        if text.tell() > MAX_POST_CHARACTERS:
            cause = f"plain text is one post, and this is longer than the limit of {MAX_POST_CHARACTERS:,}"
            raise InputError(source, None, f"{cause} characters. Split it, or name its format with --format")
    return Document(name, [Post("1", text.getvalue())], source=source)


def _peek(pieces: Iterator[str]) -> tuple[str, Iterator[str]]:
    """Return the start of a text, and all its pieces. A fault in the start is raised when they reach it."""
    top, size = [], 0
    try:
        while size < HEAD_CHARACTERS and (piece := next(pieces, None)) is not None:
            top.append(piece)
            size += len(piece)
    except InputError as fault:
        if not "".join(top).strip():
            raise
        pieces = _raising(fault)
    return "".join(top)[:HEAD_CHARACTERS], chain(top, pieces)


def _raising(fault: InputError) -> Iterator[str]:
    yield from ()
    raise fault


def _recognise(head: str, path: Path, options: ReadOptions) -> str:
    lines = [line for line in head.split("\n") if line.strip()]
    first = next((line for line in lines if not line.startswith("#")), "")
    if any(re.match(r"# ?begin document", line) for line in takewhile(lambda line: line[0] == "#", lines)):
        return "conll2012"
    if re.match(r"\d", first or "0") and universal_anaphora.recognises(head):
        return "conllua"
    if CONLLU_WORD.fullmatch(first):
        return "conllu"
    plugins: dict[str, Format] = registry.plugins(registry.FORMATS)
    for name, plugin in plugins.items():
        try:
            if plugin.recognises(head):
                return name
        except Exception as error:
            log.warning("The format plugin %s failed on %s: %r", name, source_name(path), error)
    if CONLLU_COMMENT.search(head):  # damaged, or with very long comments
        return "conllu"
    if json_values.recognises(head):
        return "json"
    if (share := short_conll.share_of_word_rows(head)) < 1 and tables.recognises(head, options.columns):
        return "csv"
    if share > 0.5:  # if it is damaged, its reader names the line
        return "conll2012"
    if short_conll.share_of_word_rows(re.sub("[,;]", "\t", head).replace('"', "")) > 0.5:
        cause = "these look like CoNLL columns, saved with commas, semicolons or quotes"
        raise InputError(source_name(path), None, f"{cause}. Save them with tabs and no quotes")
    if len(CONTROL_CHARACTER.findall(head)) > 1:  # a text may hold a stray one
        fix = "Unpack an archive, and save anything else as UTF-8 text"
        raise InputError(source_name(path), None, f"these bytes are not text. {fix}")
    # The suffix is the last resort, so that a damaged export gets an error and is not read as prose.
    suffix = _unpacked_name(path).suffix.lower().lstrip(".")
    return suffix if suffix in BUILT_IN else ALIASES.get(suffix, "text")
