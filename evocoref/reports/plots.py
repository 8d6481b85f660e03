"""Fitness curves, of one run or of several."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Any, Literal

from evocoref.errors import EvocorefError, InputError
from evocoref.model import read_record
from evocoref.runtime.files import read_lines
from evocoref.runtime.terminal import printable
from evocoref.storage.files import atomic_write

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


# A row is a mapping or an object with the COLUMNS, and with any of the OPTIONAL_COLUMNS.
History = Iterable[Any]
# A rule set: counts of rules and conditions, train and held-out fitness, on the Pareto front, chosen.
FrontPoint = tuple[int, int, float, float | None, bool, bool]

FITNESS_NAMES = {
    "f1": "link F1",
    "precision": "link precision",
    "recall": "link recall",
    "lea": "LEA F1",
    "accuracy": "accuracy",
    "conll": "CoNLL F1",
    "names": "names F1",
    "balanced": "mean of names and CoNLL F1",
}
COLUMNS = ("generation", "best", "mean", "worst")
OPTIONAL_COLUMNS = ("dev", "diversity", "evaluations")
COMPARED = ("lang", "heuristics", "engine", "fitness", "population", "pc", "pm", "seed")
BLUE, ORANGE, GREY = "#2a6fbb", "#c4532d", "#5b6475"
PHONE_INCHES = 3.7


def fitness_name(fitness: str) -> str:
    """Describe a fitness. A user's function goes by its name, without the folders of its file."""
    return FITNESS_NAMES.get(fitness) or PureWindowsPath(fitness).name


def plot_fitness(histories: Mapping[str, History], path: Path, title: str, fitness: str, dev: bool) -> None:
    save_figure(fitness_figure(histories, title, fitness, dev), path)


def plot_front(points: Sequence[FrontPoint], path: Path, fitness: str, dev: bool) -> None:
    save_figure(front_figure(points, fitness, dev), path)


def save_figure(figure: "Figure", path: Path) -> None:
    """Write a picture in the format that the suffix of `path` names."""
    kind = path.suffix.lstrip(".").lower()
    if kind not in ("png", "svg", "pdf"):
        raise EvocorefError(
            f"{path}: cannot tell which kind of picture to write. End the name in .png, .svg or .pdf"
        )
    with atomic_write(path, "wb") as file:
        figure.savefig(file, format=kind, dpi=150)


def as_svg(figure: "Figure") -> str:
    """Draw a figure twice for a page: as it is, and narrow, so that its text can be read on a phone."""

    def draw(css_class: str) -> str:
        file = io.StringIO()
        figure.savefig(file, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        return f'<svg class="{css_class}"{file.getvalue().partition("<svg")[2]}'

    wide = draw("for-desktop")
    figure.set_size_inches(PHONE_INCHES, figure.get_figheight() * 0.85)
    figure.legends.clear()
    figure.legend(loc="outside lower center", frameon=False, ncols=2, columnspacing=1, handlelength=1.2)
    return wide + draw("for-phone")


def plot_runs(folders: Sequence[Path], path: Path, title: str = "", against: str | None = None) -> None:
    """Plot run folders, naming each by the settings in which they differ.

    By default, runs of different engines or populations are drawn against evaluations.
    """
    if against not in (None, "generation", "evaluations"):
        raise EvocorefError(f"--against must be generation or evaluations, not {against!r}")
    folders = list(dict.fromkeys(folder.parent if folder.is_file() else folder for folder in folders))
    histories = [_read_history(folder / "history.csv") for folder in folders]
    # A history may have been copied without its run.json.
    runs = [read_record(file) if (file := folder / "run.json").is_file() else {} for folder in folders]
    differing = [key for key in COMPARED if any(run.get(key) != runs[0].get(key) for run in runs)]
    names = [", ".join(f"{key} {run[key]}" for key in differing if key in run) for run in runs]
    if len(set(names)) < len(names) or not all(names):
        names = [str(folder) for folder in folders]
    fitness = "" if "fitness" in differing else str(runs[0].get("fitness", ""))
    uncounted = [f for f, rows in zip(folders, histories, strict=True) if "evaluations" not in rows[-1]]
    if against == "evaluations" and uncounted:
        raise InputError(uncounted[0], None, "its history.csv has no evaluations. Leave out --against")
    unequal = not uncounted and ("engine" in differing or "population" in differing)
    against = against or ("evaluations" if unequal else "generation")
    on_dev = all(run.get("dev") for run in runs)
    named = dict(zip(names, histories, strict=True))
    save_figure(fitness_figure(named, title, fitness, on_dev, against), path)


def _read_history(path: Path) -> list[dict[str, float]]:
    if not path.is_file():
        raise InputError(path.parent, None, "no history.csv here. Name a folder that `evocoref evolve` wrote")
    rows = []
    reader = csv.DictReader(read_lines(path))
    try:
        for row in reader:
            rows.append({key: float(row[key]) for key in (*COLUMNS, *filter(row.get, OPTIONAL_COLUMNS))})
    except (KeyError, TypeError, ValueError, csv.Error) as error:
        raise InputError(path, reader.line_num, f"expected numbers under {','.join(COLUMNS)}") from error
    if not rows:
        raise InputError(path, None, "no generation is recorded yet")
    return rows


def new_figure(width: float, height: float) -> "Figure":
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def style_axes(axes: "Axes", grid: Literal["x", "y"]) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis=grid, color="#e4e7ed")
    axes.set_axisbelow(True)


def series_colour(number: int, count: int) -> Any:
    """Pick a distinct colour for one of `count` series."""
    from matplotlib import colormaps

    if count == 1:
        return BLUE
    return colormaps["tab10"](number) if count <= 10 else colormaps["turbo"](number / count)


def _fitness_axes(title: str, x: str, fitness: str, axes: "Axes | None" = None) -> "Axes":
    axes = axes or new_figure(8, 4.2).subplots()
    axes.set(xlabel=x, ylabel=escape_label(f"Fitness: {fitness_name(fitness)}".rstrip(": ")))
    axes.set_title(escape_label(title), loc="left")
    style_axes(axes, "y")
    return axes


def _with_legend(axes: "Axes", size: str | None = None) -> "Figure":
    figure: Any = axes.figure
    figure.legend(loc="outside right upper", frameon=False, fontsize=size)
    return figure


def fitness_figure(
    histories: Mapping[str, History], title: str, fitness: str, dev: bool, against: str = "generation"
) -> "Figure":
    """Draw one run in full, or the best and dev curves of several, above the diversity and the evaluations.

    `dev` says that the held-out documents also chose the model, so their curve is labelled "on dev".
    """
    from matplotlib.ticker import MaxNLocator

    runs = {name: list(history) for name, history in histories.items()}
    below = [
        column
        for column in ("diversity", "evaluations")
        if column != against and any(_cell(rows[-1], column) is not None for rows in runs.values())
    ]
    figure, heights = new_figure(8, 4.2 + 1.1 * len(below)), [3.3, *[1] * len(below)]
    panels = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    top, bottom, other = (
        _fitness_axes(title, "", fitness, panels[0]),
        panels[-1],
        "on dev" if dev else "held out",
    )
    if len(runs) == 1:
        _draw_one(top, next(iter(runs.values())), other, against)
    else:
        _draw_several(top, runs, other, against)
    for axes, column in zip(panels[1:], below, strict=True):
        for number, rows in enumerate(runs.values()):
            _line(axes, rows, against, column, color=series_colour(number, len(runs)), linewidth=1)
        axes.set(ylabel=column.capitalize(), ylim=(0, None))
        style_axes(axes, "y")
    bottom.set_xlabel(against.capitalize())
    if against == "evaluations":
        evaluations_axis(bottom)
    elif all(map(_climbs_early, runs.values())):
        _logarithmic(bottom)
    else:
        bottom.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    figure.align_ylabels()
    return _with_legend(top, "small" if len(runs) > 12 else None)


def evaluations_axis(axes: "Axes") -> None:
    from matplotlib.ticker import LogLocator

    axes.set(xscale="log", xlabel="Evaluations, on a logarithmic scale")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.minorticks_off()


def _climbs_early(rows: list[Any]) -> bool:
    """Whether most of a long run's gain came in its first fifth, where a linear axis would hide it."""
    best = [float(_cell(row, "best")) for row in rows]
    return len(best) > 100 and best[len(best) // 5] - best[0] > 0.8 * (best[-1] - best[0])


def _logarithmic(axes: "Axes") -> None:
    last = axes.get_xlim()[1]
    axes.set_xscale("symlog", linthresh=1, linscale=0.3)
    ticks = [tick for tick in (0, *(k * 10**n for n in range(7) for k in (1, 3))) if tick <= last]
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.set(xlim=(0, last), xlabel=f"{axes.get_xlabel()}, on a logarithmic scale")


def front_figure(points: Sequence[FrontPoint], fitness: str, dev: bool) -> "Figure":
    """Draw each rule set's fitness against its conditions, with the Pareto front and the set taken."""
    axes = _fitness_axes("", "Conditions", fitness)
    ordered = sorted(points, key=lambda point: point[1])
    rules, conditions, train, held_out, on_front, is_taken = zip(*ordered, strict=True)
    other, deciding = ("on dev", held_out) if dev else ("held out", train)
    for scores, label, colour in ((train, "on train", BLUE), (held_out, other, ORANGE)):
        if drawn := [(x, y) for x, y in zip(conditions, scores, strict=True) if y is not None]:
            axes.plot(*zip(*drawn, strict=True), ".", color=colour, label=label)
    front = list(compress(conditions, on_front)), list(compress(deciding, on_front))
    axes.step(*front, where="post", color=ORANGE if dev else BLUE, label="the front")
    taken = is_taken.index(True)
    style: dict[str, Any] = {"markersize": 11, "markerfacecolor": "none", "color": "black"}
    axes.plot(conditions[taken], deciding[taken], "o", label=f"taken: {rules[taken]} rules", **style)
    if conditions[-1] > 100:
        _logarithmic(axes)
        axes.set_xlim(left=max(conditions[0] * 0.8, 1))
    return _with_legend(axes)


def _draw_one(axes: "Axes", rows: list[Any], other: str, x: str) -> None:
    """Draw a run's best, mean and dev curves. The worst is left out, since it would flatten the others."""
    _line(axes, rows, x, "best", label="best, on train", color=BLUE, linewidth=2, zorder=4)
    if any(_cell(row, "mean") != _cell(row, "best") for row in rows):
        _line(axes, rows, x, "mean", label="mean, on train", color="#a9b1c0", linewidth=1, zorder=3)
    _line(axes, rows, x, "dev", label=f"best, {other}", color=ORANGE, linestyle="--", zorder=5)


def _draw_several(axes: "Axes", runs: dict[str, list[Any]], other: str, x: str) -> None:
    for number, (name, rows) in enumerate(runs.items()):
        colour = series_colour(number, len(runs))
        _line(axes, rows, x, "best", label=escape_label(name), color=colour, linewidth=1.8)
        _line(axes, rows, x, "dev", color=colour, linewidth=1, linestyle="--", alpha=0.7)
    if len(axes.lines) > len(runs):
        axes.plot([], [], color=GREY, linewidth=1, linestyle="--", label=other)


def _line(axes: "Axes", rows: list[Any], against: str, column: str, **style: Any) -> None:
    cells = ((_cell(row, against), _cell(row, column)) for row in rows)
    if points := [(float(x), float(y)) for x, y in cells if x is not None and y is not None]:
        axes.plot(*zip(*points, strict=True), marker="o" if len(points) == 1 else "", **style)


def _cell(row: Any, column: str) -> Any:
    return row.get(column) if isinstance(row, Mapping) else getattr(row, column, None)


def escape_label(text: str) -> str:
    """Escape a label: matplotlib reads "$" as mathematics, and hides one that starts with "_"."""
    return " " * text.startswith("_") + printable(text).replace("$", r"\$")
