"""A run's report: its curves, weights, scores and typical errors on one offline page."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from evocoref.reports.breakdown import ERRORS, Breakdown
from evocoref.reports.pages import template, without_folders
from evocoref.reports.plots import FrontPoint, History, as_svg, fitness_figure, fitness_name, front_figure
from evocoref.reports.rule_rows import RuleRow
from evocoref.reports.run_summary import ROWS, STAGES, remarks, scored_on
from evocoref.reports.trade_off import TradeOff, trade_off_figure
from evocoref.scoring import Scores
from evocoref.storage.files import atomic_write
from evocoref.voting.heuristics import heuristic_of

HEADLINE = (
    "lang",
    "heuristics",
    "engine",
    "fitness",
    "population",
    "generations",
    "pc",
    "pm",
    "seed",
    "genes",
    "rules_found",
    "conditions",
)
ERROR_GROUPS = 12


class Gene(NamedTuple):
    name: str
    weight: float  # in the saved model
    stages: list[float]


class HeuristicGenes(NamedTuple):
    """One heuristic's genes, by descending absolute weight."""

    name: str
    description: str
    worth: float | None
    genes: list[Gene]


def write_run_page(
    path: Path,
    *,
    run: Mapping[str, Any],
    history: History,
    scores: Mapping[str, Scores],
    breakdown: Breakdown | None,
    weights: Mapping[str, float] = {},
    stages: Mapping[str, Mapping[str, float]] = {},
    worth: Mapping[str, float] = {},
    descriptions: Mapping[str, str],
    in_words: Callable[[str], str] | None = None,
    rules: Sequence[RuleRow] = (),
    front: Sequence[FrontPoint] = (),
    trade_offs: Sequence[TradeOff] = (),
) -> None:
    """Write the report.

    `stages` has the weights after each stage of training, `worth` the fitness that is lost without each
    heuristic, and `rules` the found or added rules.
    """
    breakdown = breakdown or Breakdown()
    history, fitness, dev = list(history), str(run.get("fitness", "")), bool(run.get("dev"))
    done = dict(run) if front or not history else dict(run) | {"generations": len(history) - 1}
    page = template("run.html").generate(
        headline={key.removesuffix("_found"): _setting(done[key]) for key in HEADLINE if key in done},
        settings={key: _setting(value) for key, value in run.items() if key != "scheduler"},
        curves=Markup(as_svg(fitness_figure({"": history}, "", fitness, dev))) if history else "",
        front=Markup(as_svg(front_figure(front, fitness, dev))) if front else "",
        trade_offs=trade_offs,
        trade_off_plot=Markup(as_svg(trade_off_figure(trade_offs, dev))) if trade_offs else "",
        fitness=fitness_name(fitness),
        scores={ROWS.get(name, name): row for name, row in scores.items()},
        scored_on=scored_on(run),
        remarks=remarks(run, scores),
        rules=rules,
        in_words=in_words or (lambda gene: ""),
        stages=[STAGES[name] for name in stages],
        families=_families(weights, stages, worth, descriptions),
        scale=max((abs(w) for stage in (weights, *stages.values()) for w in stage.values()), default=0) or 1,
        kinds=breakdown.kinds,
        errors=list(breakdown.errors.items())[:ERROR_GROUPS],
        error_names=ERRORS,
        error_totals={
            name: sum(errors.count for (error, _), errors in breakdown.errors.items() if error == name)
            for name in ERRORS
        },
    )
    with atomic_write(path) as file:
        file.writelines(page)


def _setting(value: Any) -> str:
    shown = _without_paths(value)
    return shown if isinstance(shown, str) else json.dumps(shown, ensure_ascii=False)


def _without_paths(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _without_paths(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_without_paths, value))
    return value if isinstance(value, int | float | None) else without_folders(str(value))


def _families(
    weights: Mapping[str, float],
    stages: Mapping[str, Mapping[str, float]],
    worth: Mapping[str, float],
    descriptions: Mapping[str, str],
) -> list[HeuristicGenes]:
    """Group the genes by heuristic, with the one that is worth most first."""
    grouped = defaultdict(list)
    for gene, weight in sorted(weights.items(), key=lambda item: -abs(item[1])):
        grouped[heuristic_of(gene)].append(Gene(gene, weight, [s.get(gene, 0.0) for s in stages.values()]))
    names = sorted(grouped, key=lambda name: -worth.get(name, 0))
    return [
        HeuristicGenes(name, descriptions.get(name, ""), worth.get(name), grouped[name]) for name in names
    ]
