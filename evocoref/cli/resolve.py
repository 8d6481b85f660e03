"""`evocoref resolve`."""

from typing import Annotated

import typer

from evocoref.cli.flags import with_flag_groups
from evocoref.cli.output import Output, output_file
from evocoref.cli.resolving import Inputs, Labels, MinConfidence, Reading, Resolving, Text, resolutions


@with_flag_groups
def resolve(
    *,
    inputs: Inputs = None,
    text: Text = None,
    to: Annotated[
        str,
        typer.Option(
            help="text, csv, parquet, json, html, conllu, jsonlines, brackets, graphml or a plugin's."
        ),
    ] = "text",
    rows: Annotated[str | None, typer.Option(help="Of a table: posts, the default, or mentions.")] = None,
    output: Output = None,
    labels: Labels = None,
    min_confidence: MinConfidence = None,
    resolving: Resolving,
    reading: Reading,
) -> None:
    """Find the chains in texts, exports of threads, corpora or semantic graphs."""
    from evocoref.formats.writers.results import writer_for

    write = writer_for(to, rows)
    with (
        resolutions(inputs, text, resolving, reading, min_confidence=min_confidence, labels=labels) as stream,
        output_file(output, to) as file,
    ):
        write(stream, file)
