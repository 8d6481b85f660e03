"""What `evolve` shows: live progress, then the weights and the held-out scores."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column, Table

from evocoref.cli.common import err, out
from evocoref.evolution import Generation
from evocoref.runtime.terminal import printable
from evocoref.training.run import Run

GENES_SHOWN = 20
LOGGED_EVERY = 100  # generations, where stderr is no terminal


@contextmanager
def progress() -> Iterator[dict[str, Any]]:
    """The callbacks for `evolve`."""
    columns = TextColumn("Generation"), MofNCompleteColumn(), BarColumn(), TextColumn("{task.description}")
    bar = Progress(*columns, TimeRemainingColumn(), console=err, disable=not err.is_terminal)

    def start(settings: Mapping[str, Any]) -> None:
        bar.add_task("", total=settings["generations"])
        bar.start()

    def show(generation: Generation) -> None:
        state = f"best {generation.best:.2f}, mean {generation.mean:.2f}"
        if generation.dev is not None:
            state += f", held out {generation.dev:.2f}"
        bar.update(bar.task_ids[0], completed=generation.generation, description=state)
        if bar.disable and generation.generation % LOGGED_EVERY == 0:
            err.print(f"Generation {generation.generation}: {state}")

    try:
        yield {"on_start": start, "on_generation": show}
    finally:
        if not bar.disable:
            bar.stop()


def print_run(run: Run) -> None:
    before = next(iter(run.scores)).capitalize()
    genes = list(run.weights)
    if len(genes) > GENES_SHOWN:
        genes = sorted(genes, key=lambda gene: -abs(run.weights[gene] - run.baseline[gene]))[:GENES_SHOWN]
        out.print(
            f"The {GENES_SHOWN} of {len(run.weights):,} genes that moved most; report.html has them all."
        )
    weights = _table("Gene", before, "Evolved")
    for gene in genes:
        weights.add_row(printable(gene), f"{run.baseline[gene]:+.3f}", f"{run.weights[gene]:+.3f}")
    out.print(weights)

    record = run.record
    count = record["held_out_documents"] or record["train_documents"]
    split = "dev" if record["dev"] else "held-out" if record["held_out_documents"] else "training"
    scores = _table(f"On {count} {split} documents", "Link precision", "Recall", "F1", "CoNLL F1", "Names F1")
    for name, found in run.scores.items():
        scores.add_row(
            f"{name.capitalize()} weights",
            *(f"{x:.1f}" for x in (*found.links.to_json().values(), found.conll, found.names.f1)),
        )
    out.print(scores)
    if not record["corpus"]:
        out.print(
            "The bundled threads are model-written and model-labelled: these are no measure of accuracy."
        )
    folder = printable(shlex.quote(str(run.folder)))
    if record["interrupted"]:
        err.print(
            f"Interrupted. To carry on: evocoref evolve --out {folder} --resume",
            style="yellow",
            soft_wrap=True,
        )
    err.print(f"Wrote model.json, fitness.png and report.html in {folder}", soft_wrap=True)


def _table(first: str, *numbers: str) -> Table:
    return Table(
        Column(first, overflow="fold"), *(Column(name, justify="right") for name in numbers), box=box.SIMPLE
    )
