"""`evocoref explain`."""

from typing import Annotated

import typer

from evocoref.cli.flags import with_flag_groups
from evocoref.cli.output import Output, output_file
from evocoref.cli.resolving import Inputs, Labels, Reading, Resolving, Text, resolutions
from evocoref.resolution import Detail


@with_flag_groups
def explain(
    *,
    inputs: Inputs = None,
    text: Text = None,
    to: Annotated[str, typer.Option(help="text, json or html.")] = "text",
    output: Output = None,
    unlinked: Annotated[bool, typer.Option("--unlinked", help="Explain unlinked mentions too.")] = False,
    all_votes: Annotated[bool, typer.Option("--all-votes", help="List the small votes one by one.")] = False,
    labels: Labels = None,
    resolving: Resolving,
    reading: Reading,
) -> None:
    """Show the votes that add up to each link's score, and the runners-up."""
    from evocoref.formats.writers.results import write_results
    from evocoref.reports.explanation import write_explanations

    with (
        resolutions(inputs, text, resolving, reading, Detail.VOTES, labels=labels) as stream,
        output_file(output, to) as file,
    ):
        stream.begin()
        if to == "html":
            write_results(stream, to, file)
        else:
            write_explanations(stream, file, to, unlinked, all_votes)
