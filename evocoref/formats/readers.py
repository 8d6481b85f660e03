"""Choosing the reader of a file by its content."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain, takewhile
from pathlib import Path
from typing import IO, Any, Protocol

from evocoref import registry
from evocoref.document import Document, Post
from evocoref.errors import EvocorefError, InputError
from evocoref.formats import json_values
from evocoref.formats.corpora import jsonlines, short_conll, standoff, universal_anaphora
from evocoref.formats.entries import MAX_POST_CHARACTERS
from evocoref.formats.generic import tables
from evocoref.formats.options import ReadOptions
from evocoref.formats.platforms import twitter_archive
from evocoref.formats.posts import Item, read_posts
from evocoref.formats.tally import LeftOut, Taken
from evocoref.runtime.files import STDIN, join_lines, pieces_of, source_name

HEAD_CHARACTERS = 8000
BUILT_IN = ("conllu", "conll2012", "conllua", "jsonlines", "json", "csv", "text")
ALIASES = {"conll": "conll2012", "jsonl": "json", "ndjson": "json", "tsv": "csv", "txt": "text"}
CONLLU_WORD = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){9}")
CONLLU_COMMENT = re.compile(r"^# *(newdoc\b|(sent_id|global\.Entity|global\.columns) *=)", re.MULTILINE)
CONTROL_CHARACTER = re.compile(r"[\x01-\x08\x0e-\x19]")
PACKED_SUFFIX = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
PLAIN_TEXT = Taken("plain text")
_TITLES = {
    "conllu": "CoNLL-U",
    "conll2012": "CoNLL-2012",
    "conllua": "Universal Anaphora",
    "jsonlines": "JSON Lines of clusters",
}

log = logging.getLogger("evocoref")


class Format(Protocol):
    """What an entry point of the group `evocoref.formats` gives."""

    def recognises(self, head: str) -> bool: ...

    def read(self, path: Path, lines: Iterable[str]) -> Iterator[Document]: ...


def plugin_formats() -> dict[str, Format]:
    return registry.plugins(registry.FORMATS)


def format_named(name: str) -> str:
    name = ALIASES.get(name, name)
    if name not in BUILT_IN and name not in plugin_formats():
        choices = ", ".join([*BUILT_IN, *plugin_formats()])
        raise EvocorefError(f'There is no input format "{name}". Choose from: {choices}')
    return name


def read_text(file: IO[bytes], path: Path, options: ReadOptions) -> Iterator[Item | standoff.Referent]:
    """A text file's loose posts, its whole documents, and the faults that the reader can get past."""
    source = source_name(path)
    head, pieces = _peek(pieces_of(file, source))
    if not head.strip() and len(head) < HEAD_CHARACTERS:
        return  # an empty file
    if standoff.recognises(head):  # whatever --format says, which is meant for the text beside it
        yield from standoff.read_referents(join_lines(pieces, source), source)
        return
    if part := twitter_archive.part_of(head):  # whatever the flags say, private messages are never read
        if part in twitter_archive.POSTS:
            tweets = twitter_archive.whole_tweets(json_values.read_values(pieces, source), path)
            yield from read_posts(tweets, source, options.columns)
        else:
            yield LeftOut("files of a Twitter archive that hold no public posts")
        return
    name = format_named(options.format) if options.format else _recognise(head, path, options)
    lines = join_lines(pieces, source)
    if name not in ("json", "csv"):
        yield PLAIN_TEXT if name == "text" else Taken(_TITLES.get(name, name))
    if name == "conllu":
        from evocoref.formats.corpora.conllu import read_conllu

        yield from read_conllu(lines, source, options)
    elif name == "conll2012":
        from evocoref.formats.corpora.conll2012 import read_conll2012

        yield from read_conll2012(lines, source, options)
    elif name == "conllua":
        yield from universal_anaphora.read_universal_anaphora(lines, source, options)
    elif name == "jsonlines":
        yield from jsonlines.read_jsonlines(json_values.read_values(pieces, source), source)
    elif name == "json":
        yield from _read_json(json_values.read_values(pieces, source), source, options)
    elif name == "csv":
        yield from tables.read_table(lines, source, options.columns)
    elif name == "text":
        yield text_document(pieces, source, "1" if path == STDIN else _unpacked_name(path).stem)
    else:
        yield from plugin_formats()[name].read(path, lines)


def _unpacked_name(path: Path) -> Path:
    return Path(PACKED_SUFFIX.sub("", path.name))


def _read_json(
    values: Iterator[tuple[int, Any] | InputError], source: str, options: ReadOptions
) -> Iterator[Item]:
    """Posts or a corpus, by the first whole value: its "clusters" may lie beyond the head of the file."""
    for value in values:
        if isinstance(value, InputError):
            yield value
        elif not options.format and jsonlines.is_corpus_record(value[1]):
            yield Taken(_TITLES["jsonlines"])
            yield from jsonlines.read_jsonlines(chain([value], values), source)
        else:
            yield from read_posts(chain([value], values), source, options.columns, options.posts_key)


def text_document(pieces: Iterable[str], source: str, name: str) -> Document:
    parts, size = [], 0
    for piece in pieces:
        parts.append(piece)
        if (size := size + len(piece)) > MAX_POST_CHARACTERS:
            cause = f"plain text is one post, and this is longer than the limit of {MAX_POST_CHARACTERS:,}"
            raise InputError(source, None, f"{cause} characters. Split it, or name its format with --format")
    return Document(name, [Post("1", "".join(parts).rstrip())], source=source)


def _peek(pieces: Iterator[str]) -> tuple[str, Iterator[str]]:
    """The start of the text, and all of it. A fault in the start is kept for when the reader gets there."""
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
    for name, plugin in plugin_formats().items():
        try:
            if plugin.recognises(head):
                return name
        except Exception as error:
            log.warning("The format plugin %s failed on %s: %r", name, source_name(path), error)
    if CONLLU_COMMENT.search(head):  # damaged, or with very long comments
        return "conllu"
    if json_values.recognises(head):
        return "json"
    if (share := short_conll.share_of_words(head)) == 1:
        return "conll2012"
    if tables.recognises(head, options.columns):
        return "csv"
    if share > short_conll.MOST:  # damaged, so its reader names the line
        return "conll2012"
    if short_conll.is_comma_separated(head):
        cause = "these look like CoNLL columns, saved with commas, semicolons or quotes"
        raise InputError(source_name(path), None, f"{cause}. Save them with tabs and no quotes")
    if len(CONTROL_CHARACTER.findall(head)) > 1:  # a text may hold a stray one
        fix = "Unpack an archive, and save anything else as UTF-8 text"
        raise InputError(source_name(path), None, f"these bytes are not text. {fix}")
    # The suffix is the last resort, so that a damaged export gets an error and is not read as prose.
    suffix = _unpacked_name(path).suffix.lower().lstrip(".")
    named = ALIASES.get(suffix, suffix)
    return named if named in BUILT_IN else "text"
