"""`evocoref search`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from evocoref.cli.common import err
from evocoref.cli.flags import with_flag_groups
from evocoref.cli.output import Output, output_file
from evocoref.cli.resolving import Inputs, Labels, Reading, Resolving, Text, resolutions
from evocoref.resolution import Detail
from evocoref.runtime.terminal import counted


@with_flag_groups
def search(
    *,
    query: Annotated[str, typer.Argument(help="The name of the thing. Case and accents are ignored.")],
    inputs: Inputs = None,
    text: Text = None,
    to: Annotated[str, typer.Option(help="text, json, csv or html.")] = "text",
    alias: Annotated[
        list[str] | None,
        typer.Option(help="Another name for it, or a .txt file with one on each line.", metavar="NAME"),
    ] = None,
    replies: Annotated[
        bool, typer.Option("--replies", help="Add the direct replies to each post that is about it.")
    ] = False,
    output: Output = None,
    min_confidence: Annotated[
        float | None,
        typer.Option(help="Leave out less sure hits. Default: 0.7, and 0.5 in English.", metavar="P"),
    ] = None,
    labels: Labels = None,
    resolving: Resolving,
    reading: Reading,
) -> None:
    """Find each post that refers to a thing, by name or through a chain, with the reason."""
    from evocoref.search import Query, write_hits
    from evocoref.search.disk_list import disk_list
    from evocoref.search.searching import Searcher, ThreadFilter

    wanted = Query(query, [name for given in alias or () for name in _read_aliases(given)])
    searcher = Searcher(wanted, min_confidence, replies)
    detail = Detail.VOTES if to == "html" else Detail.NAMING
    with disk_list() as skipped:
        threads = ThreadFilter(wanted, skipped)
        with (
            resolutions(inputs, text, resolving, reading, detail, threads.admits, labels=labels) as stream,
            output_file(output, to) as file,
        ):
            stream.begin()
            hits = searcher.hits(stream, partial(threads.recall, stream.resolve), by_thread=to == "html")
            if to == "html":
                from evocoref.reports.thread_page import write_hit_page

                matches = write_hit_page(wanted, hits, file, stream.skipped)
            else:
                matches = write_hits(hits, to, file)
    counts = [
        counted(matches.total(), "post"),
        f"{matches['chain']:,} of them only through a chain",
        f"{matches['alias']:,} by another name" if matches["alias"] else "",
        f"{matches['reply']:,} as replies" if replies else "",
    ]
    err.print(f"Found {', '.join(filter(None, counts))}.")


def _read_aliases(given: str) -> list[str]:
    from evocoref.runtime.files import read_lines

    if not given.lower().endswith(".txt"):
        return [given]
    return [line.strip() for line in read_lines(Path(given)) if any(map(str.isalnum, line))]
