"""`evocoref entities`."""

from typing import Annotated

import typer

from evocoref.cli.common import err
from evocoref.cli.flags import with_flag_groups
from evocoref.cli.output import Output, output_file
from evocoref.cli.resolving import Inputs, Labels, Reading, Resolving, Text, resolutions
from evocoref.resolution import Detail


@with_flag_groups
def entities(
    *,
    inputs: Inputs = None,
    text: Text = None,
    to: Annotated[str, typer.Option(help="text, json or csv.")] = "text",
    output: Output = None,
    top: Annotated[int | None, typer.Option(help="List only the first N.", min=1, metavar="N")] = None,
    min_confidence: Annotated[
        float | None,
        typer.Option(help="Count only references with at least this confidence. Default: 0.5.", metavar="P"),
    ] = None,
    labels: Labels = None,
    resolving: Resolving,
    reading: Reading,
) -> None:
    """List the people and things of an export, with the posts that name each and that only refer to it."""
    from evocoref.search import listing

    listing.check_format(to)
    with (
        resolutions(inputs, text, resolving, reading, Detail.CHAINS, labels=labels) as stream,
        output_file(output, to) as file,
    ):
        found = listing.entities(stream, min_confidence)
        listing.write_entities(found[:top], to, file)
    err.print(f"People and things found: {len(found):,}.")
