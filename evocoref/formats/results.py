"""Writing resolutions in the format that `--to` names."""

import io
from collections.abc import Callable, Iterable, Iterator
from importlib.metadata import entry_points
from itertools import chain, islice
from typing import IO

from evocoref.document import Document
from evocoref.errors import EvocorefError
from evocoref.formats.records import json_line, resolution_record, safe_json, tree_order
from evocoref.reports.terminal import printable
from evocoref.resolution import Resolution

__all__ = ["Writer", "write_results", "writer_for"]

Writer = Callable[[Iterable[Resolution], IO[str]], None]
DEEPEST_INDENT = 10


def write_results(resolutions: Iterable[Resolution], to: str, file: IO[str]) -> None:
    """Write each resolution as it comes. If they end in an error, what is written is still a valid file."""
    writer_for(to)(resolutions, file)


def writer_for(name: str) -> Writer:
    """One of our writers, or a plugin's from the entry-point group `evocoref.writers`."""
    if name in _WRITERS:
        return _WRITERS[name]
    plugins = entry_points(group="evocoref.writers")
    if name not in plugins.names:
        choices = ", ".join([*_WRITERS, *sorted(plugins.names)])
        raise EvocorefError(f"there is no output format {name!r}: choose one of {choices}")
    return plugins[name].load()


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
    from evocoref.formats.conllu import write_conllu

    write_conllu((resolution.document for resolution in resolutions), file)


def _write_brackets(resolutions: Iterable[Resolution], file: IO[str]) -> None:
    """JSON Lines of posts, or plain text if all there is is one text without an author."""
    from evocoref.formats.brackets import bracketed_posts
    from evocoref.formats.posts import write_posts

    documents: Iterator[Document] = (resolution.document for resolution in resolutions)
    opening = list(islice(documents, 1))
    if opening and len(opening[0].posts) == 1 and not opening[0].posts[0].author:
        try:
            opening += islice(documents, 1)
        finally:
            if len(opening) == 1:
                file.write(printable(bracketed_posts(opening.pop())[0]).rstrip("\n") + "\n")
    for document in chain(opening, documents):
        lines = io.StringIO()
        write_posts([document], lines, texts=bracketed_posts)
        file.write(safe_json(lines.getvalue()))


def _write_graphml(resolutions: Iterable[Resolution], file: IO[str]) -> None:
    from evocoref.formats.graphml import write_graphml

    write_graphml(resolutions, file)


def _write_html(resolutions: Iterable[Resolution], file: IO[str]) -> None:
    from evocoref.reports.thread_page import write_thread_page

    write_thread_page(resolutions, file)


_WRITERS: dict[str, Writer] = {
    "text": _write_text,
    "json": _write_json,
    "conllu": _write_conllu,
    "brackets": _write_brackets,
    "html": _write_html,
    "graphml": _write_graphml,
}
