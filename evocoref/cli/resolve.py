"""`evocoref resolve`."""

from contextlib import ExitStack
from typing import Annotated, Any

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
    rows: Annotated[
        str | None, typer.Option(help="What a table has a row for: posts (default), sentences or mentions.")
    ] = None,
    output: Output = None,
    resume: Annotated[
        bool,
        typer.Option("--resume", help="Continue an interrupted run that had the same -o, input and flags."),
    ] = False,
    labels: Labels = None,
    min_confidence: MinConfidence = None,
    rewrite: Annotated[
        str, typer.Option(help="sentence names each referent once in a sentence; all replaces every anaphor.")
    ] = "sentence",
    resolving: Resolving,
    reading: Reading,
) -> None:
    """Find the chains in texts, exports of threads, corpora or semantic graphs."""
    from evocoref.cli import resuming
    from evocoref.formats.writers.results import detail_for, writer_for

    write, journal = writer_for(to, rows), resuming.journal_for(output, resume)
    settings: dict[str, Any] = {"min_confidence": min_confidence, "rewrite": rewrite, "labels": labels}
    settings["write_graphs"] = getattr(write, "reads_graphs", False)
    with ExitStack() as stack:
        stream = stack.enter_context(
            resolutions(inputs, text, resolving, reading, detail_for(to), journal=journal, **settings)
        )
        if output and journal:
            flags = resolving.model_flags | vars(reading)
            flags |= {
                "text": text,
                "to": to,
                "rows": rows,
                "min_confidence": min_confidence,
                "rewrite": rewrite,
            }
            stack.enter_context(
                resuming.open_journal(journal, output, inputs or [], resolving.settings(**settings), flags)
            )
        file = stack.enter_context(output_file(output, to, journal.folder if journal else None))
        stream.begin()
        write(stream, file)
