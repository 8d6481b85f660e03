"""`evocoref search`."""

from typing import Annotated

import typer

from evocoref.cli.common import err
from evocoref.cli.flags import with_flag_groups
from evocoref.cli.resolving import Inputs, Output, Reading, Resolving, Text, output_file, resolutions


@with_flag_groups
def search(
    *,
    query: Annotated[str, typer.Argument(help="The name of the thing. Case and accents are ignored.")],
    inputs: Inputs = None,
    text: Text = None,
    to: Annotated[str, typer.Option(help="text, json or csv.")] = "text",
    output: Output = None,
    min_confidence: Annotated[
        float | None,
        typer.Option(help="Leave out posts that are less sure than this; 0.2 unless given.", metavar="P"),
    ] = None,
    resolving: Resolving,
    reading: Reading,
) -> None:
    """Find each post that refers to a thing, by name or through a chain, with the reason."""
    from evocoref.search import Query, write_hits
    from evocoref.search import search as find

    wanted = Query(query)
    # Most threads of an export never name the thing, and need no parse.
    with (
        resolutions(inputs, text, resolving, reading, wanted.may_match) as stream,
        output_file(output) as file,
    ):
        matches = write_hits(find(wanted, stream, min_confidence), to, file)
    posts = "post" if matches.total() == 1 else "posts"
    err.print(f"Found {matches.total():,} {posts}, {matches['chain']:,} of them only through a chain.")
