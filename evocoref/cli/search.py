"""`evocoref search`."""

from pathlib import Path
from typing import Annotated

import typer

from evocoref.cli.common import err
from evocoref.cli.flags import with_flag_groups
from evocoref.cli.output import Output, output_file
from evocoref.cli.resolving import Inputs, Labels, Reading, Resolving, Text, resolutions
from evocoref.resolution import Detail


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
    output: Output = None,
    min_confidence: Annotated[
        float | None,
        typer.Option(help="Leave out hits with a lower confidence than this. Default: 0.2.", metavar="P"),
    ] = None,
    labels: Labels = None,
    resolving: Resolving,
    reading: Reading,
) -> None:
    """Find each post that refers to a thing, by name or through a chain, with the reason."""
    from evocoref.search import Query, write_hits
    from evocoref.search import search as find

    wanted = Query(query, [name for given in alias or () for name in _read_aliases(given)])
    detail = Detail.VOTES if to == "html" else Detail.NAMING
    # Most threads of an export never name the thing, and need no parse.
    with (
        resolutions(inputs, text, resolving, reading, detail, wanted.may_match, labels=labels) as stream,
        output_file(output, to) as file,
    ):
        stream.begin()
        hits = find(wanted, stream, min_confidence)
        if to == "html":
            from evocoref.reports.thread_page import write_hit_page

            matches = write_hit_page(wanted, hits, file, stream.skipped)
        else:
            matches = write_hits(hits, to, file)
    posts = "post" if matches.total() == 1 else "posts"
    err.print(f"Found {matches.total():,} {posts}, {matches['chain']:,} of them only through a chain.")


def _read_aliases(given: str) -> list[str]:
    from evocoref.runtime.files import read_lines

    if not given.lower().endswith(".txt"):
        return [given]
    return [line.strip() for line in read_lines(Path(given)) if any(map(str.isalnum, line))]
