"""Write resolutions in the format that `--to` names."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import IO

from evocoref import registry
from evocoref.document import Document
from evocoref.errors import EvocorefError
from evocoref.formats.corpora.jsonlines import jsonlines_record
from evocoref.formats.writers.graphml import write_graphml
from evocoref.formats.writers.records import json_line, resolution_record, tree_order
from evocoref.formats.writers.rows import row_format
from evocoref.formats.writers.tables import write_csv, write_parquet
from evocoref.resolution import Detail, Resolution
from evocoref.runtime.terminal import printable

Writer = Callable[[Iterable[Resolution], IO[str]], None]
DEEPEST_INDENT = 10


def write_results(resolutions: Iterable[Resolution], to: str, file: IO[str]) -> None:
    """Write each resolution as it comes. If they end in an error, what is written is still a valid file."""
    writer_for(to)(resolutions, file)


def writer_for(name: str, rows: str | None = None) -> Writer:
    """Return the writer of a format: a built-in one, or one from the entry-point group `evocoref.writers`."""
    if name in _TABLES:
        row_format(rows or "posts")
        return partial(_TABLES[name], rows=rows or "posts")
    if rows:
        raise EvocorefError("--rows applies only to a table. Add --to csv or --to parquet")
    if name in _WRITERS:
        return _WRITERS[name]
    registered = registry.installed(registry.WRITERS)
    if name not in registered:
        choices = ", ".join([*_WRITERS, *_TABLES, *registered])
        raise EvocorefError(f"there is no output format {name!r}: choose one of {choices}")
    return registry.plugin(registry.WRITERS, name)


def detail_for(name: str) -> Detail:
    """Return how much of a resolution a format needs. A plugin's format may read all of it."""
    return Detail.VOTES if name == "graphml" or name not in (*_WRITERS, *_TABLES) else Detail.CHAINS


def _write_text(resolutions: Iterable[Resolution], file: IO[str]) -> None:
    for number, resolution in enumerate(resolutions):
        posts = resolution.document.posts
        lines = [""] if number else []
        for index, depth in tree_order(resolution.document):
            indent = "  " * min(depth, DEEPEST_INDENT)
            text = resolution.resolved_posts[index].rstrip("\r\n")
            if author := posts[index].author:
                text = f"{author}: {text}".replace("\n", "\n  ")
            lines.append(indent + printable(text).replace("\n", f"\n{indent}"))
        file.write("\n".join(lines) + "\n")


def _write_json(resolutions: Iterable[Resolution], file: IO[str]) -> None:
    file.writelines(json_line(resolution_record(resolution)) for resolution in resolutions)


def _write_conllu(resolutions: Iterable[Resolution], file: IO[str]) -> None:
    from evocoref.formats.corpora.conllu_writer import write_conllu

    write_conllu((resolution.document for resolution in resolutions), file, complete=True)


def _write_jsonlines(resolutions: Iterable[Resolution], file: IO[str]) -> None:
    file.writelines(json_line(jsonlines_record(resolution.document)) for resolution in resolutions)


def _write_brackets(resolutions: Iterable[Resolution], file: IO[str]) -> None:
    """Write JSON Lines of posts, or plain text if the whole input is one post without an author."""
    from evocoref.formats.corpora.brackets import bracketed_posts
    from evocoref.formats.writers.posts import post_records

    documents: Iterator[Document] = (resolution.document for resolution in resolutions)
    opening = list(islice(documents, 1))
    if opening and len(opening[0].posts) == 1 and not opening[0].posts[0].author:
        try:
            opening += islice(documents, 1)
        finally:
            if len(opening) == 1:
                file.write(printable(bracketed_posts(opening.pop())[0]).rstrip("\n") + "\n")
    for document in chain(opening, documents):
        file.writelines(map(json_line, post_records(document, bracketed_posts(document))))


_TABLES = {"csv": write_csv, "parquet": write_parquet}
_WRITERS: dict[str, Writer] = {
    "text": _write_text,
    "json": _write_json,
    "conllu": _write_conllu,
    "jsonlines": _write_jsonlines,
    "brackets": _write_brackets,
    "graphml": write_graphml,
}
