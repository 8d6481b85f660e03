"""The flags that `evolve`, `discover` and `sweep` share. Their defaults here only show in --help."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

import typer

from evocoref.cli.flags import flag
from evocoref.cli.resolving import Add, Graphs, Off, ParserName, Partial, Reading, Reparse, Scheduler, Slang

Backend = Annotated[str, flag("Workers", "threads, processes or dask.")]


@dataclass
class RunFlags:
    """The flags of all three commands."""

    corpus: Annotated[list[Path] | None, typer.Argument(help="Labelled files. Default: bundled threads.")] = (
        None
    )
    partial: Partial = None
    weight: Annotated[
        list[str] | None, typer.Option(help="How much an input counts in the gradient fit.", metavar="FILE=N")
    ] = None
    out: Annotated[Path | None, typer.Option(help="The folder to write. Default: a new one in runs/.")] = None
    resume: Annotated[bool, typer.Option("--resume", help="Carry on with the work in --out.")] = False
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the work in --out.")] = False
    lang: Annotated[str | None, flag("Model", "The corpus's language. Default: es for the bundled one.")] = (
        None
    )
    init: Annotated[str | None, flag("Model", "A model to start from: a shipped name or a folder.")] = None
    add: Add = None
    seed: Annotated[int, flag("Search", "The random seed. The same seed gives the same result.")] = 0
    parser: ParserName = "spacy"
    reparse: Reparse = False
    slang: Slang = None
    jobs: Annotated[int, flag("Workers", "How many workers.", min=1)] = 1
    scheduler: Scheduler = None


@dataclass
class WeightFlags:
    """The flags of a search for weights, for `evolve` and `sweep`."""

    heuristics: Annotated[str | None, flag("Model", "paper (the default), full, hybrid or hybrid-vgae.")] = (
        None
    )
    off: Off = None
    graphs: Graphs = None
    pc: Annotated[float, flag("Search", "The probability that a pair of parents is crossed.")] = 0.7
    pm: Annotated[float, flag("Search", "The probability that each gene of a child mutates.")] = 0.01
    population: Annotated[int, flag("Search", "How many chromosomes a generation has.")] = 50
    generations: Annotated[int, flag("Search", "The most generations; 100 on graphs.")] = 1000
    evaluations: Annotated[
        int, flag("Search", "Stop after scoring this many chromosomes, in place of --generations; 0 never.")
    ] = 0
    elite: Annotated[int, flag("Search", "How many of the fittest chromosomes survive unchanged.")] = 1
    tournament: Annotated[int, flag("Search", "How many chromosomes compete to be a parent.")] = 3
    restart: Annotated[
        int | None,
        flag(
            "Search",
            "Start anew after this many generations without a gain. Default: 100 if random, else never.",
        ),
    ] = None
    fitness: Annotated[
        str,
        flag(
            "Search",
            "f1, precision, recall, accuracy, conll (on graphs), lea, names, balanced or FILE:NAME.",
        ),
    ] = "f1"
    chromosome: Annotated[
        str | None, flag("Search", "weights, or scales of the fitted weights (for names and balanced).")
    ] = None
    engine: Annotated[
        str, flag("Search", "deap, pygad, cma, nsga2, random, an installed engine or FILE:NAME.")
    ] = "deap"
    start: Annotated[
        str | None,
        flag("Search", "random (for paper), gradient (for the rest), hand; with --init, refit or init."),
    ] = None
    selection: Annotated[str, flag("Search", "tournament, roulette, rank or FILE:NAME.")] = "tournament"
    crossover: Annotated[str, flag("Search", "one-point, two-point, uniform, blend or FILE:NAME.")] = (
        "one-point"
    )
    mutation: Annotated[str, flag("Search", "gaussian, uniform or FILE:NAME.")] = "gaussian"
    step: Annotated[float | None, flag("Search", "A mutation's standard deviation. Default: by --start.")] = (
        None
    )
    pull: Annotated[
        float | None, flag("Search", "L2 penalty toward the starting weights. Default: 0, or 2 with --init.")
    ] = None
    patience: Annotated[int, flag("Search", "Stop after this many generations without a gain; 0 never.")] = 0


def given_settings(context: typer.Context) -> dict[str, Any]:
    """Return the settings that the user typed. The rest are defaults, or come from the run to resume."""
    reading = {field.name for field in fields(Reading)}
    return {
        name: value
        for name, value in context.params.items()
        if name not in reading and getattr(context.get_parameter_source(name), "name", "") == "COMMANDLINE"
    }
