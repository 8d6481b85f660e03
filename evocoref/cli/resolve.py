"""`evocoref resolve`."""

from typing import Annotated

import typer

from evocoref.cli.flags import with_flag_groups
from evocoref.cli.resolving import (
    Inputs,
    MinConfidence,
    Output,
    Reading,
    Resolving,
    Text,
    output_file,
    resolutions,
)


@with_flag_groups
def resolve(
    *,
    inputs: Inputs = None,
    text: Text = None,
    to: Annotated[
        str, typer.Option(help="text, json, conllu, jsonlines, brackets, html, graphml or a plugin's.")
    ] = "text",
    output: Output = None,
    min_confidence: MinConfidence = None,
    resolving: Resolving,
    reading: Reading,
) -> None:
    """Find the chains in texts, exports of threads, corpora or semantic graphs."""
    from evocoref.formats.writers.results import writer_for

    write = writer_for(to)
    with (
        resolutions(inputs, text, resolving, reading, min_confidence=min_confidence) as stream,
        output_file(output) as file,
    ):
        write(stream, file)
