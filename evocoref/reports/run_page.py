"""A run's report: its curves, weights, scores and typical errors on one offline page."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from evocoref.reports.breakdown import ERRORS, Breakdown
from evocoref.reports.pages import template, without_folders
from evocoref.reports.plots import FITNESS_NAMES, FrontPoint, History, fitness_svg, front_svg
from evocoref.reports.rule_rows import RuleRow
from evocoref.reports.run_summary import ROWS, remarks, scored_on
from evocoref.scoring import Scores
from evocoref.storage.files import atomic_write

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
GENES_SHOWN = 25  # of each heuristic


class Gene(NamedTuple):
    name: str
    weight: float
    baseline: float | None


class HeuristicGenes(NamedTuple):
    """One heuristic's genes, by descending absolute weight."""

    name: str
    description: str
    genes: list[Gene]


def write_run_page(
    path: Path,
    *,
    run: Mapping[str, Any],
    history: History,
    scores: Mapping[str, Scores],
    breakdown: Breakdown | None,
    weights: Mapping[str, float] | None = None,
    baseline: Mapping[str, float] | None = None,
    descriptions: Mapping[str, str] | None = None,
    in_words: Callable[[str], str] | None = None,
    rules: Sequence[RuleRow] = (),
    front: Sequence[FrontPoint] = (),
) -> None:
    """Write the report. `baseline` holds the starting weights, and `rules` the found or added rules."""
    breakdown, weights, baseline = breakdown or Breakdown(), weights or {}, baseline or {}
    history, fitness, dev = list(history), str(run.get("fitness", "")), bool(run.get("dev"))
    done = dict(run) if front else dict(run) | {"generations": len(history) - 1}
    page = template("run.html").generate(
        headline={key.removesuffix("_found"): done[key] for key in HEADLINE if key in done},
        settings={key: _setting(value) for key, value in run.items() if key != "scheduler"},
        curves=Markup(fitness_svg(history, fitness, dev)),
        front=Markup(front_svg(front, fitness, dev)) if front else "",
        fitness=FITNESS_NAMES.get(fitness, fitness),
        scores={ROWS.get(name, name): row for name, row in scores.items()},
        scored_on=scored_on(run),
        remarks=remarks(run, scores),
        rules=rules,
        in_words=in_words or (lambda gene: ""),
        families=_families(weights, baseline, descriptions or {}),
        scale=max(map(abs, [*weights.values(), *baseline.values()]), default=0) or 1,
        genes_shown=GENES_SHOWN,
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
    weights: Mapping[str, float], baseline: Mapping[str, float], descriptions: Mapping[str, str]
) -> list[HeuristicGenes]:
    grouped = defaultdict(list)
    for gene, weight in weights.items():
        grouped[gene.partition("[")[0]].append(Gene(gene, weight, baseline.get(gene)))
    return [
        HeuristicGenes(name, descriptions.get(name, ""), sorted(genes, key=lambda gene: -abs(gene.weight)))
        for name, genes in grouped.items()
    ]
