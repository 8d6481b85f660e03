"""The terminal output of `evolve`, `discover` and `sweep`: live progress, then the results."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.text import Text

from evocoref.cli.common import err, number_table, out, warn
from evocoref.evolution import Generation
from evocoref.reports.plots import FITNESS_NAMES
from evocoref.reports.rule_rows import RuleRow
from evocoref.reports.run_summary import ROWS, remarks, scored_on
from evocoref.reports.sweep_tables import SweepRun
from evocoref.runtime.terminal import printable
from evocoref.scoring import Scores
from evocoref.training.run import Run

if TYPE_CHECKING:
    from evocoref.training.discovery.progress import RoundResult
    from evocoref.training.discovery.run import Discovery
    from evocoref.training.sweeps import Sweep

SWEEP_HEADINGS = {"train": "Training fitness", "f1": "Held-out link F1", "conll": "Held-out CoNLL F1"}
GENES_SHOWN, RULES_SHOWN = 20, 12
LOGGED_EVERY = 100  # generations, where stderr is no terminal


@contextmanager
def progress() -> Iterator[dict[str, Any]]:
    """Yield the callbacks with which `evolve` shows its progress."""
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
    if run.added:
        print_rules(run.added, "Your heuristic", run.record)
    before = next(iter(run.scores)).capitalize()
    genes = list(run.weights)
    if len(genes) > GENES_SHOWN:
        genes = sorted(genes, key=lambda gene: -abs(run.weights[gene] - run.baseline[gene]))[:GENES_SHOWN]
        out.print(
            f"The {GENES_SHOWN} of {len(run.weights):,} genes that moved most; report.html has them all."
        )
    weights = number_table(["Gene"], before, "Evolved")
    for gene in genes:
        weights.add_row(printable(gene), f"{run.baseline[gene]:+.3f}", f"{run.weights[gene]:+.3f}")
    out.print(weights)

    print_scores(run.scores, run.record)
    end_command("evolve", run.folder, "model.json, fitness.png and report.html", run.record["interrupted"])


def show_round(done: int, planned: int, result: "RoundResult") -> None:
    state = f"rules {len(result.rules)}, conditions {result.conditions}, train {result.train:.2f}"
    held_out = "" if result.held_out is None else f", held out {result.held_out:.2f}"
    err.print(f"Round {done}/{planned}: {state}{held_out}")


def print_discovery(found: "Discovery") -> None:
    if len(found.rules) > RULES_SHOWN:
        out.print(
            f"The {RULES_SHOWN} of {len(found.rules)} rules that are worth most; rules.txt has them all."
        )
    print_rules(found.rules[:RULES_SHOWN], "Rule", found.record)
    print_scores(found.scores, found.record)
    written = "model.json, rules.txt, front.png and report.html"
    end_command("discover", found.folder, written, found.record["interrupted"])


def show_sweep_run(run: SweepRun, done: int, total: int) -> None:
    settings = run.point | {"seed": run.seed} | ({"fold": run.fold} if run.fold else {})
    where = ", ".join(f"{name} {value}" for name, value in settings.items())
    err.print(
        printable(f"{done}/{total} {where}: link F1 {run.f1:.1f}, CoNLL {run.conll:.1f}"), soft_wrap=True
    )


def print_sweep(sweep: "Sweep") -> None:
    if sweep.runs:
        names = list(sweep.runs[0].point)
        table = number_table(names, "Runs", *SWEEP_HEADINGS.values())
        for row in sweep.summary:
            scores = (
                f"{row[score]:.1f}" + (f" ± {row[f'{score}_sd']:.1f}" if row["runs"] > 1 else "")
                for score in SWEEP_HEADINGS
            )
            table.add_row(*(printable(str(row[name])) for name in names), str(row["runs"]), *scores)
        out.print(table)
    written = "results.csv, summary.csv and the plots" if sweep.runs else ""
    end_command("sweep", sweep.folder, written, interrupted=sweep.missing > 0)


def print_rules(rows: Sequence[RuleRow], title: str, record: Mapping[str, Any]) -> None:
    table = number_table([title], "Weight", "Fires on", "Worth")
    for row in rows:
        text = row.sentence if record["command"] == "discover" else f"{row.name}: {row.sentence}"
        example = f"\n{printable(str(row.example))}" if row.example else ""
        cell = Text.assemble(printable(text), (example, "dim"))
        table.add_row(cell, f"{row.weight:+.2f}", f"{row.share:.1%}", f"{row.worth:.2f}")
    out.print(table)
    out.print(f"Worth is the {FITNESS_NAMES[record['fitness']]} that is lost without it.")


def print_scores(scores: Mapping[str, Scores], record: Mapping[str, Any]) -> None:
    table = number_table(
        [f"On {scored_on(record)}"], "Link precision", "Recall", "F1", "CoNLL F1", "Names F1"
    )
    for name, found in scores.items():
        figures = (*found.links.to_json().values(), found.conll, found.names.f1)
        table.add_row(ROWS[name], *(f"{figure:.1f}" for figure in figures))
    out.print(table)
    for remark in remarks(record, scores):
        out.print(remark)


def end_command(command: str, path: Path, written: str, interrupted: bool) -> None:
    """Say what was written. After Ctrl-C, also say how to resume, and exit with its status."""
    folder = printable(shlex.quote(str(path)))
    if written:
        err.print(f"Wrote {written} in {folder}", soft_wrap=True)
    if interrupted:
        warn(f"Interrupted. To carry on: evocoref {command} --out {folder} --resume")
        raise typer.Exit(130)
