"""The plots of a sweep. Each shows the mean and the standard deviation over seeds and folds."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evocoref.reports.plots import (
    GREY,
    escape_label,
    evaluations_axis,
    fitness_name,
    new_figure,
    save_figure,
    series_colour,
    style_axes,
)
from evocoref.reports.sweep_tables import NOTHING, SweepRun, grouped, mean_and_deviation

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


PANELS = {"train": "Training fitness", "f1": "Held-out link F1", "conll": "Held-out CoNLL F1"}
AXIS_NAMES = {
    "pc": "Crossover probability (pc)",
    "pm": "Mutation probability (pm)",
    "share": "Share of the training documents",
}
LOGARITHMIC = 20  # values that span this ratio get a logarithmic axis
LEGEND_ROWS = 20


def plot_setting(runs: Sequence[SweepRun], name: str, path: Path) -> None:
    """Plot scores against one setting of the grid, with a colour for each combination of the others."""
    values = list(dict.fromkeys(run.point[name] for run in runs))
    numeric = all(type(value) in (int, float) for value in values)
    series = _series(runs, [other for other in runs[0].point if other != name])
    # Folds differ by more than most heuristics are worth, so plot the change from the matching full run.
    full = {_pairing_key(run): run for run in runs if name == "without" and run.point[name] == NOTHING}
    if full:
        values.remove(NOTHING)
    figure = new_figure(11, 3.8 if numeric else 1.8 + min(len(values) * (0.15 + 0.12 * len(series)), 40))
    panels = figure.subplots(1, len(PANELS), sharey=not numeric)
    for axes, (score, title) in zip(panels, PANELS.items(), strict=True):
        for number, (label, group) in enumerate(series.items()):
            samples = defaultdict(list)
            for run in group:
                if run.point[name] in values and (not full or _pairing_key(run) in full):
                    base = getattr(full[_pairing_key(run)], score) if full else 0
                    samples[run.point[name]].append(getattr(run, score) - base)
            style = {
                "color": series_colour(number, len(series)),
                "label": label if axes is panels[0] else None,
            }
            if numeric:
                _draw_line(axes, samples, style)
            else:
                shift = 0.7 * ((number + 0.5) / len(series) - 0.5)
                _draw_bars(axes, {values.index(v) + shift: scores for v, scores in samples.items()}, style)
        axes.set_title(f"{title}, change" if full else title, loc="left", fontsize="medium")
        if numeric:
            _number_axis(axes, values)
            axes.set_xlabel(AXIS_NAMES.get(name, name))
        else:
            axes.set_yticks(range(len(values)), [_shown(value) for value in values])
            axes.set_ylim(len(values) - 0.5, -0.5)
            panels[0].set_ylabel("Heuristic switched off" if name == "without" else name)
        if full:
            axes.axvline(0, color=GREY, linewidth=0.8)
        style_axes(axes, "y" if numeric else "x")
    _save(figure, runs, len(series), path)


def plot_curves(runs: Sequence[SweepRun], path: Path) -> None:
    """Plot the best fitness of each point of the grid: by evaluations under a budget, else by generation."""
    budgeted = all(run.budget_curve for run in runs)
    figure = new_figure(9, 4.6)
    axes = figure.subplots()
    series = _series(runs, list(runs[0].point))
    for number, (label, group) in enumerate(series.items()):
        steps = [run.budget_curve if budgeted and run.budget_curve else run.curve for run in group]
        first = max(curve[0][0] for curve in steps)
        places = sorted({place for curve in steps for place, _ in curve if place >= first})
        curves = np.array([_best_so_far(curve, places) for curve in steps])
        mean, deviation = np.array(list(map(mean_and_deviation, curves.T.tolist()))).T
        colour = series_colour(number, len(series))
        marker = "o" if len(mean) == 1 else ""
        axes.plot(places, mean, color=colour, label=label, marker=marker, drawstyle="steps-post")
        axes.fill_between(
            places, mean - deviation, mean + deviation, color=colour, alpha=0.15, lw=0, step="post"
        )
    fitnesses = {fitness_name(run.fitness) for run in runs}
    axes.set_ylabel(escape_label(f"Best training fitness: {' or '.join(sorted(fitnesses))}"))
    if budgeted:
        evaluations_axis(axes)
    else:
        axes.set_xlabel("Generation")
        axes.locator_params("x", integer=True, min_n_ticks=1)
    style_axes(axes, "y")
    _save(figure, runs, len(series), path)


def _best_so_far(curve: Sequence[tuple[int, float]], places: Sequence[int]) -> NDArray:
    """Return a curve's value at each place. A run that stopped early keeps its last value."""
    known, best = np.array(curve).T
    return best[np.searchsorted(known, places, side="right") - 1]


def _pairing_key(run: SweepRun) -> tuple:
    return run.seed, run.fold, *(value for name, value in run.point.items() if name != "without")


def _series(runs: Iterable[SweepRun], names: Sequence[str]) -> dict[str, list[SweepRun]]:
    return {
        ", ".join(f"{name} {_shown(value)}" for name, value in zip(names, values, strict=True)): group
        for values, group in grouped(runs, names).items()
    }


def _draw_line(axes: "Axes", samples: Mapping[float, list[float]], style: dict[str, Any]) -> None:
    places = sorted(samples)
    mean, deviation = np.array([mean_and_deviation(samples[place]) for place in places]).T
    axes.plot(places, mean, marker="o", markersize=5, **style)
    axes.fill_between(places, mean - deviation, mean + deviation, color=style["color"], alpha=0.15, lw=0)
    for place, scores in samples.items():
        axes.plot([place] * len(scores), scores, ".", color=style["color"], alpha=0.4, markersize=4)


def _draw_bars(axes: "Axes", samples: Mapping[float, list[float]], style: dict[str, Any]) -> None:
    if samples:
        mean, deviation = np.array(list(map(mean_and_deviation, samples.values()))).T
        axes.errorbar(mean, list(samples), xerr=deviation, fmt="o", markersize=5, capsize=2, **style)
    for place, scores in samples.items():
        axes.plot(scores, [place] * len(scores), ".", color=style["color"], alpha=0.4, markersize=4)


def _number_axis(axes: "Axes", values: Sequence[float]) -> None:
    least = min(filter(None, values), default=1)
    if max(values) >= LOGARITHMIC * least:
        axes.set_xscale("log") if all(values) else axes.set_xscale("symlog", linthresh=least, linscale=0.5)
        axes.minorticks_off()
    if len(values) <= 8:
        axes.set_xticks(values, [_shown(value) for value in values], fontsize="small")


def _shown(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else escape_label(str(value))


def _save(figure: "Figure", runs: Sequence[SweepRun], series: int, path: Path) -> None:
    if series > 1:
        columns = math.ceil(series / LEGEND_ROWS)
        legend = figure.legend(loc="outside right upper", frameon=False, fontsize="small", ncols=columns)
        room = legend.get_window_extent()
        width, height = figure.get_size_inches()
        figure.set_size_inches(width + room.width / figure.dpi, max(height, room.height / figure.dpi + 0.3))
    repeats = len({(run.seed, run.fold) for run in runs})
    note = f"Mean and standard deviation of {repeats} runs" if repeats > 1 else "One run each"
    figure.supxlabel(note, x=0.005, ha="left", fontsize="small", color=GREY)
    save_figure(figure, path)
