"""`evocoref resolve`."""

from contextlib import ExitStack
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
    resume: Annotated[
        bool, typer.Option("--resume", help="Carry on an interrupted run with the same -o, input and flags.")
    ] = False,
    labels: Labels = None,
    min_confidence: MinConfidence = None,
    resolving: Resolving,
    reading: Reading,
) -> None:
    """Find the chains in texts, exports of threads, corpora or semantic graphs."""
    from evocoref.cli import resuming
    from evocoref.formats.writers.results import reads_votes, writer_for

    write, journal = writer_for(to, rows), resuming.journal_for(output, resume)
    with ExitStack() as stack:
        stream = stack.enter_context(
            resolutions(
                inputs, text, resolving, reading, None, min_confidence, labels, reads_votes(to), journal
            )
        )
        if output and journal:
            flags = {name: value for name, value in vars(resolving).items() if name not in resolving.workers}
            flags |= vars(reading) | {"text": text, "to": to, "rows": rows, "min_confidence": min_confidence}
            stack.enter_context(
                resuming.keeping(journal, output, inputs or [], resolving.config(labels=labels), flags)
            )
        file = stack.enter_context(output_file(output, to, journal.folder if journal else None))
        stream.begin()
        write(stream, file)
