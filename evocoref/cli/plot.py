"""`evocoref plot`."""

from pathlib import Path
from typing import Annotated

import typer

from evocoref.cli.common import err


def plot(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Folders that `evolve` wrote.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .png, .svg or .pdf file.")] = Path(
        "fitness.png"
    ),
    title: Annotated[str, typer.Option(help="A title for the plot.")] = "",
    against: Annotated[
        str | None,
        typer.Option(
            help="generation or evaluations. Default: evaluations if engines or populations differ."
        ),
    ] = None,
) -> None:
    """Plot the fitness curve of a run, or overlay those of several."""
    from evocoref.reports.plots import plot_runs

    plot_runs(runs, output, title, against)
    err.print(f"Wrote {output}")
