"""A run's report: its curves, weights, scores and typical errors on one offline page."""

import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from evocoref.reports.breakdown import ERRORS, Breakdown
from evocoref.reports.pages import template
from evocoref.reports.plots import History, fitness_svg
from evocoref.runtime.files import atomic_write
from evocoref.scoring import Scores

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
)
ERROR_GROUPS = 12
GENES_SHOWN = 25  # of each heuristic


class Gene(NamedTuple):
    name: str
    weight: float
    baseline: float | None


class Family(NamedTuple):
    """One heuristic's genes, the heaviest first."""

    name: str
    description: str
    genes: list[Gene]


def write_run_page(
    path: Path,
    *,
    run: Mapping[str, Any],
    history: History,
    weights: Mapping[str, float],
    baseline: Mapping[str, float],
    descriptions: Mapping[str, str],
    scores: Mapping[str, Scores],
    breakdown: Breakdown | None,
) -> None:
    """`baseline` holds the hand or starting weights, and `scores` a row for each model and split."""
    breakdown = breakdown or Breakdown()
    page = template("run.html").generate(
        headline={key: run[key] for key in HEADLINE if key in run},
        settings={key: _setting(value) for key, value in run.items()},
        curves=Markup(fitness_svg(history, str(run.get("fitness", "")))),
        scores=scores,
        families=_families(weights, baseline, descriptions),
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
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _families(
    weights: Mapping[str, float], baseline: Mapping[str, float], descriptions: Mapping[str, str]
) -> list[Family]:
    grouped = defaultdict(list)
    for gene, weight in weights.items():
        grouped[gene.partition("[")[0]].append(Gene(gene, weight, baseline.get(gene)))
    return [
        Family(name, descriptions.get(name, ""), sorted(genes, key=lambda gene: -abs(gene.weight)))
        for name, genes in grouped.items()
    ]
