"""`evocoref evolve`."""

from pathlib import Path
from typing import Annotated

import typer

from evocoref.cli.flags import with_flag_groups
from evocoref.cli.resolving import Reading
from evocoref.cli.training_flags import Backend, RunFlags, WeightFlags, given_settings


@with_flag_groups
def evolve(
    *,
    context: typer.Context,
    dev: Annotated[list[Path] | None, typer.Option(help="Labelled files that choose the generation.")] = None,
    take: Annotated[
        int | None, typer.Option(help="The point of nsga2's front to save. Default: the fittest.")
    ] = None,
    run_flags: RunFlags,
    weight_flags: WeightFlags,
    backend: Backend = "threads",
    reading: Reading,
) -> None:
    """Evolve the weight of each vote on labelled data, and write a run folder."""
    from evocoref.cli.run_display import print_run, progress
    from evocoref.training import run

    with reading.options() as options, progress() as callbacks:
        finished = run.evolve(**given_settings(context), **callbacks, read_options=options)
    print_run(finished)
