"""The terminal output of `evolve`, `discover` and `sweep`: live progress, then the results."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.text import Text

from evocoref.cli.common import err, note, number_table, out, warn
from evocoref.evolution import Generation
from evocoref.reports.plots import fitness_name
from evocoref.reports.rule_rows import RuleRow
from evocoref.reports.run_summary import ROWS, STAGES, remarks, scored_on
from evocoref.reports.sweep_tables import SweepRun
from evocoref.reports.trade_off import TradeOff, spaced_points
from evocoref.runtime.terminal import printable
from evocoref.scoring import Scores
from evocoref.training.parts import as_flags, stored_code
from evocoref.training.run import Run
from evocoref.voting.heuristics import heuristic_of

if TYPE_CHECKING:
    from evocoref.training.discovery.progress import RoundResult
    from evocoref.training.discovery.run import Discovery
    from evocoref.training.sweeps import Sweep

SWEEP_HEADINGS = {"train": "Training fitness", "f1": "Held-out link F1", "conll": "Held-out CoNLL F1"}
GENES_SHOWN, RULES_SHOWN, DIFFERENCES_SHOWN = 20, 12, 20
LOGGED_EVERY = 100  # generations, where stderr is no terminal


@contextmanager
def progress() -> Iterator[dict[str, Any]]:
    """Yield the callbacks with which `evolve` shows its progress."""
    columns = (
        TextColumn("{task.fields[unit]}"),
        MofNCompleteColumn(),
        BarColumn(),
        TextColumn("{task.description}"),
    )
    bar = Progress(*columns, TimeRemainingColumn(), console=err, disable=not err.is_terminal)

    def start(settings: Mapping[str, Any]) -> None:
        unit, limit = ("Evaluations", "budget") if settings["budget"] else ("Generation", "generations")
        bar.add_task("", total=settings[limit], unit=unit)
        bar.start()

    def show(generation: Generation) -> None:
        state = f"best {generation.best:.1f}, mean {generation.mean:.1f}"
        if generation.dev is not None:
            state += f", held out {generation.dev:.1f}"
        [task] = bar.tasks
        done = generation.generation if task.fields["unit"] == "Generation" else generation.evaluations
        bar.update(task.id, completed=done, description=state)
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
    print_weights(run)
    if run.front:
        print_front(run.front)
    print_scores(run.scores, run.record)
    written = "model.json, fitness.png" + ", front.csv, front.png" * bool(run.front) + " and report.html"
    end_command(run.record, run.folder, written, run.record["interrupted"])


def print_weights(run: Run) -> None:
    """Show the weights after each stage of training, with the heuristic that is worth most first."""
    genes = sorted(run.weights, key=lambda g: (-run.worth.get(heuristic_of(g), 0), -abs(run.weights[g])))
    if len(genes) > GENES_SHOWN:
        heaviest: dict[str, str] = {}
        for gene in genes:
            heaviest.setdefault(heuristic_of(gene), gene)
        genes = list(heaviest.values())[:GENES_SHOWN]
        out.print(
            f"The {len(genes)} of {len(heaviest)} heuristics that are worth most, each by its heaviest gene. "
            f"report.html has all {len(run.weights):,} genes."
        )
    table = number_table(["Gene"], *(STAGES[name] for name in run.stages), "Worth")
    for gene in genes:
        weights = (f"{stage[gene]:+.3f}" for stage in run.stages.values())
        worth = run.worth.get(heuristic_of(gene))
        table.add_row(printable(gene), *weights, "" if worth is None else f"{round(worth, 2):z.2f}")
    out.print(table)
    out.print(
        printable(f"Worth is the {fitness_name(run.record['fitness'])} that is lost without the heuristic.")
    )


def print_front(front: Sequence[TradeOff]) -> None:
    table = number_table(["Point"], "Precision", "Recall", "F1", "Held-out precision", "Recall", "F1")
    for point, taken, *scores in spaced_points(front):
        table.add_row(f"{point}" + " (taken)" * taken, *("" if x is None else f"{x:.1f}" for x in scores))
    out.print(table)
    out.print(f"front.csv has all {len(front)} points. To save another as the model, add --resume --take N.")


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
    end_command(found.record, found.folder, written, found.record["interrupted"])


def show_sweep_run(run: SweepRun, done: int, total: int) -> None:
    settings = run.point | {"seed": run.seed} | ({"fold": run.fold} if run.fold else {})
    where = ", ".join(f"{name} {value}" for name, value in settings.items())
    note(f"{done}/{total} {where}: link F1 {run.f1:.1f}, CoNLL {run.conll:.1f}")


def print_sweep(sweep: "Sweep") -> None:
    if sweep.runs:
        names = list(sweep.runs[0].point)
        table = number_table(names, "Runs", "Evaluations", *SWEEP_HEADINGS.values())
        for row in sweep.summary:
            scores = (
                f"{row[score]:.1f}" + (f" ± {row[f'{score}_sd']:.1f}" if row["runs"] > 1 else "")
                for score in SWEEP_HEADINGS
            )
            table.add_row(
                *(printable(str(row[name])) for name in names),
                str(row["runs"]),
                f"{row['evaluations_made']:,}",
                *scores,
            )
        out.print(table)
        print_differences(sweep.differences)
    written = "the tables and plots" if sweep.runs else ""
    end_command(sweep.record, sweep.folder, written, interrupted=sweep.missing > 0)


def print_differences(rows: Sequence[Mapping[str, Any]]) -> None:
    """Show the first paired differences of a sweep."""

    def interval(row: Mapping[str, Any], score: str) -> str:
        if row[score] is None:
            return ""
        margin = f" ± {row[f'{score}_high'] - row[score]:.1f}" if row["pairs"] > 1 else ""
        return f"{row[score]:+.1f}{margin}"

    if rows:
        table = number_table(["Difference"], *SWEEP_HEADINGS.values())
        for row in rows[:DIFFERENCES_SHOWN]:
            at = f", at {row['at']}" if row["at"] else ""
            text = f"{row['setting']}: {row['value']} - {row['against']}{at}"
            table.add_row(printable(text), *(interval(row, score) for score in SWEEP_HEADINGS))
        out.print(table)
        out.print(
            "Differences are paired by seed and fold, with 95% intervals: one that spans 0 may be chance. "
            f"differences.csv has all {len(rows):,}."
        )


def print_rules(rows: Sequence[RuleRow], title: str, record: Mapping[str, Any]) -> None:
    table = number_table([title], "Weight", "Fires on", "Worth")
    for row in rows:
        text = row.sentence if record["command"] == "discover" else f"{row.name}: {row.sentence}"
        example = f"\n{printable(str(row.example))}" if row.example else ""
        cell = Text.assemble(printable(text), (example, "dim"))
        table.add_row(cell, f"{row.weight:+.2f}", f"{row.share:.1%}", f"{row.worth:.2f}")
    out.print(table)
    out.print(printable(f"Worth is the {fitness_name(record['fitness'])} that is lost without it."))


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


def end_command(record: Mapping[str, Any], path: Path, written: str, interrupted: bool) -> None:
    """Say what was written. After Ctrl-C, also say how to resume, and exit with its status."""
    folder = printable(shlex.quote(str(path)))
    if written:
        err.print(f"Wrote {written} in {folder}", soft_wrap=True)
    if interrupted:
        command = f"evocoref {record['command']} --out {folder} --resume {as_flags(stored_code(record))}"
        warn(f"Interrupted. To carry on: {command.strip()}")
        raise typer.Exit(130)
