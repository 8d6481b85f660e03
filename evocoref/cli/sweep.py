"""`evocoref sweep`."""

from pathlib import Path
from typing import Annotated

import typer

from evocoref.cli.flags import with_flag_groups
from evocoref.cli.resolving import Reading
from evocoref.cli.training_flags import Backend, RunFlags, WeightFlags, given_settings

GRID_HELP = (
    "A setting and its values, as in pc=0.5,0.7. Also share=0.25,0.5,1 of the training documents, and "
    "without=none,HEURISTIC or without=each. Repeat it to cross several."
)


@with_flag_groups
def sweep(
    *,
    context: typer.Context,
    grid: Annotated[list[str] | None, typer.Option(help=GRID_HELP, metavar="NAME=VALUES")] = None,
    seeds: Annotated[int, typer.Option(help="How many seeds, counting from --seed.")] = 3,
    folds: Annotated[int | None, typer.Option(help="Cross-validate by document in this many folds.")] = None,
    dev: Annotated[
        list[Path] | None, typer.Option(help="Labelled files to score on. Default: a fifth.")
    ] = None,
    run_flags: RunFlags,
    weight_flags: WeightFlags,
    backend: Backend = "processes",
    reading: Reading,
) -> None:
    """Evolve over a grid of settings, with several seeds or folds, and write tables and plots."""
    from evocoref.cli.run_display import print_sweep, show_sweep_run
    from evocoref.training import sweeps
    from evocoref.training.sweeps.grid import parse_grid

    given = given_settings(context)
    given["grid"] = parse_grid(grid or ())
    with reading.options() as options:
        finished = sweeps.sweep(**given, on_run=show_sweep_run, read_options=options)
    print_sweep(finished)
