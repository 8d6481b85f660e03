"""`evocoref evolve`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from evocoref.cli.flags import typed, with_flag_groups
from evocoref.cli.resolving import (
    Add,
    Graphs,
    Jobs,
    Off,
    ParserName,
    Partial,
    Reading,
    Reparse,
    Scheduler,
    Slang,
)


def _model(help: str, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Model")


def _search(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="Search")


@with_flag_groups
def evolve(
    *,
    context: typer.Context,
    corpus: Annotated[
        list[Path] | None, typer.Argument(help="Labelled files; else the bundled threads.")
    ] = None,
    dev: Annotated[
        list[Path] | None, typer.Option(help="Labelled files on which to choose the generation.")
    ] = None,
    partial: Partial = None,
    weight: Annotated[
        list[str] | None, typer.Option(help="How much an input counts in the gradient fit.", metavar="FILE=N")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The run folder; else a new one under runs/.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on the run in --out.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the run in --out.")] = False,
    lang: Annotated[str | None, _model("The corpus's language; es for the bundled one.")] = None,
    heuristics: Annotated[str | None, _model("paper (the default), full, hybrid or hybrid-vgae.")] = None,
    init: Annotated[str | None, _model("A model to adapt: a shipped name or a folder.")] = None,
    add: Add = None,
    off: Off = None,
    pc: Annotated[float, _search("The chance that a pair of parents is crossed.")] = 0.7,
    pm: Annotated[float, _search("The chance that each gene of a child moves.")] = 0.01,
    population: Annotated[int, _search("Chromosomes in a generation.")] = 50,
    generations: Annotated[int, _search("The most generations; 100 on graphs.")] = 1000,
    fitness: Annotated[
        str, _search("f1, accuracy, conll, names, or balanced (the last two); conll on graphs.")
    ] = "f1",
    chromosome: Annotated[
        str | None, _search("weights, or scales of the fitted weights (for names and balanced).")
    ] = None,
    engine: Annotated[str, _search("deap, pygad or cma.")] = "deap",
    start: Annotated[
        str | None, _search("random (for paper), gradient (for the rest), hand; with --init, refit or init.")
    ] = None,
    selection: Annotated[str, _search("tournament, roulette or rank.")] = "tournament",
    crossover: Annotated[str, _search("one-point, two-point, uniform or blend.")] = "one-point",
    mutation: Annotated[str, _search("gaussian or uniform.")] = "gaussian",
    step: Annotated[float | None, _search("The size of a gene's move; else suited to the start.")] = None,
    pull: Annotated[
        float | None, _search("Fitness lost by straying from the start; else 0, or 2 from --init.")
    ] = None,
    patience: Annotated[int, _search("Stop after this many generations without a gain; 0 never.")] = 0,
    seed: Annotated[int, _search("One seed gives one result.")] = 0,
    parser: ParserName = "spacy",
    reparse: Reparse = False,
    slang: Slang = None,
    graphs: Graphs = None,
    jobs: Jobs = 1,
    backend: Annotated[
        str, typer.Option(help="threads, processes or dask.", rich_help_panel="Workers")
    ] = "threads",
    scheduler: Scheduler = None,
    reading: Reading,
) -> None:
    """Evolve the weight of each vote on labelled data, and write a run folder."""
    given = typed(context, locals())
    from evocoref.cli.run_display import print_run, progress
    from evocoref.training import run

    with reading.options() as options, progress() as callbacks:
        finished = run.evolve(**given, **callbacks, read_options=options)
    print_run(finished)
    if finished.record["interrupted"]:
        raise typer.Exit(130)
