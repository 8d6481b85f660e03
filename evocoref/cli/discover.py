"""`evocoref discover`."""

from pathlib import Path
from typing import Annotated

import typer

from evocoref.cli.flags import flag, with_flag_groups
from evocoref.cli.resolving import Reading
from evocoref.cli.training_flags import Backend, RunFlags, given_settings


@with_flag_groups
def discover(
    *,
    context: typer.Context,
    dev: Annotated[
        list[Path] | None, typer.Option(help="Labelled files that choose the set of rules.")
    ] = None,
    run_flags: RunFlags,
    rules: Annotated[int | None, flag("Model", "The most rules. Default: 50, or 10 with --init.")] = None,
    chain_rules: Annotated[
        int | None, flag("Model", "How many of them see whole chains. Default: 15% from 100 rules up.")
    ] = None,
    take: Annotated[int | None, flag("Model", "Take the best set with at most this many rules.")] = None,
    events: Annotated[bool | None, flag("Model", "Whether verbs are mentions. Default: as labelled.")] = None,
    pc: Annotated[float, flag("Search", "The probability that a pair of rules is crossed.")] = 0.5,
    pm: Annotated[float, flag("Search", "The probability that a child has a condition mutated.")] = 0.9,
    population: Annotated[int, flag("Search", "How many rules each of the four islands has.")] = 40,
    generations: Annotated[int, flag("Search", "How many generations each round has.")] = 10,
    sample: Annotated[int | None, flag("Search", "How many links a round samples. Default: 50,000.")] = None,
    fitness: Annotated[str, flag("Search", "conll, f1, accuracy, names or balanced.")] = "conll",
    backend: Backend = "processes",
    reading: Reading,
) -> None:
    """Evolve rules that read as sentences, on labelled data, and write a run folder."""
    from evocoref.cli.run_display import print_discovery, show_round
    from evocoref.training.discovery import run

    with reading.options() as options:
        found = run.discover(**given_settings(context), on_round=show_round, read_options=options)
    print_discovery(found)
