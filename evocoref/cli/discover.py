"""`evocoref discover`."""

from pathlib import Path
from typing import Annotated

import typer

from evocoref.cli.flags import flag, typed, with_flag_groups
from evocoref.cli.resolving import Add, Jobs, ParserName, Partial, Reading, Reparse, Scheduler, Slang


@with_flag_groups
def discover(
    *,
    context: typer.Context,
    corpus: Annotated[
        list[Path] | None, typer.Argument(help="Labelled files; else the bundled threads.")
    ] = None,
    dev: Annotated[list[Path] | None, typer.Option(help="Labelled files on which to draw the front.")] = None,
    partial: Partial = None,
    weight: Annotated[
        list[str] | None, typer.Option(help="How much an input counts.", metavar="FILE=N")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The run folder; else a new one under runs/.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on the run in --out.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the run in --out.")] = False,
    lang: Annotated[str | None, flag("Model", "The corpus's language, with a plugin or without.")] = None,
    init: Annotated[str | None, flag("Model", "A model to find the missing rules of.")] = None,
    add: Add = None,
    rules: Annotated[int | None, flag("Model", "The most rules; else 50, or 10 with --init.")] = None,
    chain_rules: Annotated[
        int | None, flag("Model", "How many of them see whole chains; else 15% of 100 or more.")
    ] = None,
    take: Annotated[int | None, flag("Model", "Take the best set with at most this many rules.")] = None,
    events: Annotated[
        bool | None, flag("Model", "Whether verbs are mentions; else the labels decide.")
    ] = None,
    pc: Annotated[float, flag("Search", "The chance that a pair of rules is crossed.")] = 0.5,
    pm: Annotated[float, flag("Search", "The chance that a child has a condition changed.")] = 0.9,
    population: Annotated[int, flag("Search", "Rules on each of the four islands.")] = 40,
    generations: Annotated[int, flag("Search", "Generations in each round.")] = 10,
    sample: Annotated[
        int | None, flag("Search", "Links that the islands see in a round; else 50,000.")
    ] = None,
    fitness: Annotated[str, flag("Search", "conll, f1, accuracy, names or balanced.")] = "conll",
    seed: Annotated[int, flag("Search", "One seed gives one result.")] = 0,
    parser: ParserName = "spacy",
    reparse: Reparse = False,
    slang: Slang = None,
    jobs: Jobs = 1,
    backend: Annotated[str, flag("Workers", "processes, threads or dask.")] = "processes",
    scheduler: Scheduler = None,
    reading: Reading,
) -> None:
    """Evolve rules that read as sentences, on labelled data, and write a run folder."""
    given = typed(context, locals())
    from evocoref.cli.run_display import print_discovery, show_round
    from evocoref.training.discovery import run

    with reading.options() as options:
        found = run.discover(**given, on_round=show_round, read_options=options)
    print_discovery(found)
    if found.record["interrupted"]:
        raise typer.Exit(130)
