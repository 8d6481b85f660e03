"""`evocoref sweep`."""

import inspect
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evocoref.cli.common import err, out
from evocoref.cli.evolve import evolve
from evocoref.cli.flags import with_flag_groups
from evocoref.cli.resolving import Reading
from evocoref.runtime.terminal import printable

if TYPE_CHECKING:
    from evocoref.reports.sweep_tables import SweepRun
    from evocoref.training.sweeps.running import Sweep

GRID_HELP = (
    "A setting and its values, as in pc=0.5,0.7. Also share=0.25,0.5,1 of the training documents, and "
    "without=none,HEURISTIC or without=each. Repeat it to cross several."
)
HEADINGS = {"train": "Training fitness", "f1": "Held-out link F1", "conll": "Held-out CoNLL F1"}


def _with_flags_of_evolve(command: Callable[..., None]) -> Callable[..., None]:
    own = {n: p for n, p in inspect.signature(command).parameters.items() if p.kind != p.VAR_KEYWORD}
    rest = [p for n, p in inspect.signature(inspect.unwrap(evolve)).parameters.items() if n not in own]
    command.__signature__ = inspect.Signature([*own.values(), *rest])  # type: ignore[attr-defined]
    return command


@with_flag_groups
@_with_flags_of_evolve
def sweep(
    *,
    context: typer.Context,
    grid: Annotated[list[str] | None, typer.Option(help=GRID_HELP, metavar="NAME=VALUES")] = None,
    seeds: Annotated[int, typer.Option(help="How many seeds, counting from --seed.")] = 3,
    folds: Annotated[int | None, typer.Option(help="Cross-validate by document in this many folds.")] = None,
    dev: Annotated[list[Path] | None, typer.Option(help="Labelled files to score on; else a fifth.")] = None,
    out: Annotated[Path | None, typer.Option(help="The sweep's folder; else a new one under runs/.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Make the runs that --out lacks.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the sweep in --out.")] = False,
    backend: Annotated[
        str, typer.Option(help="processes, threads or dask.", rich_help_panel="Workers")
    ] = "processes",
    reading: Reading,
    **flags: Any,
) -> None:
    """Evolve over a grid of settings, with several seeds or folds, and write tables and plots."""
    values = locals() | flags
    # Only what was typed is passed on, so that --resume can take the rest from the folder.
    given = {
        name: values[name]
        for name in context.params
        if name in values and getattr(context.get_parameter_source(name), "name", "") == "COMMANDLINE"
    }
    from evocoref.training.sweeps.grid import parse_grid

    given["grid"] = parse_grid(grid or ())
    from evocoref.training import sweeps

    with reading.options() as options:
        finished = sweeps.sweep(**given, on_run=_print_run, read_options=options)
    folder = printable(shlex.quote(str(finished.folder)))
    if finished.runs:
        _print_summary(finished)
        err.print(f"Wrote results.csv, summary.csv and the plots in {folder}", soft_wrap=True)
    if finished.missing:
        command = f"evocoref sweep --out {folder} --resume"
        err.print(
            f"Interrupted. For the {finished.missing:,} runs left: {command}", style="yellow", soft_wrap=True
        )
        raise typer.Exit(130)


def _print_run(run: "SweepRun", done: int, total: int) -> None:
    settings = run.point | {"seed": run.seed} | ({"fold": run.fold} if run.fold else {})
    where = ", ".join(f"{name} {value}" for name, value in settings.items())
    err.print(
        printable(f"{done}/{total} {where}: link F1 {run.f1:.1f}, CoNLL {run.conll:.1f}"), soft_wrap=True
    )


def _print_summary(finished: "Sweep") -> None:
    from rich import box
    from rich.table import Column, Table

    names = list(finished.runs[0].point)
    numbers = (Column(heading, justify="right") for heading in ("Runs", *HEADINGS.values()))
    table = Table(*(Column(name, overflow="fold") for name in names), *numbers, box=box.SIMPLE)
    for row in finished.summary:
        scores = (
            f"{row[score]:.1f}" + (f" ± {row[f'{score}_sd']:.1f}" if row["runs"] > 1 else "")
            for score in HEADINGS
        )
        table.add_row(*(printable(str(row[name])) for name in names), str(row["runs"]), *scores)
    out.print(table)
