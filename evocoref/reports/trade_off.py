"""The front of link precision against link recall, as a table and a plot."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from evocoref.reports.plots import BLUE, ORANGE, new_figure, style_axes

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class TradeOff(NamedTuple):
    """A point of the front: no other has both a higher precision and a higher recall in training."""

    point: int  # counted from 1, for --take
    taken: bool
    precision: float
    recall: float
    f1: float
    held_out_precision: float | None = None
    held_out_recall: float | None = None
    held_out_f1: float | None = None


def spaced_points(front: Sequence[TradeOff], count: int = 10) -> list[TradeOff]:
    """Pick about `count` points at even steps of recall, with both ends and the taken one."""
    low, high = front[0].recall, front[-1].recall
    targets = (low + (high - low) * step / (count - 1) for step in range(count))
    nearest = {min(front, key=lambda row: abs(row.recall - target)) for target in targets}
    return [row for row in front if row in nearest or row.taken]


def trade_off_figure(front: Sequence[TradeOff], dev: bool) -> "Figure":
    figure = new_figure(8, 4.6)
    axes = figure.subplots()
    axes.set(xlabel="Link recall", ylabel="Link precision")
    style_axes(axes, "y")
    recall, precision = zip(*((row.recall, row.precision) for row in front), strict=True)
    axes.plot(recall, precision, ".-", color=BLUE, linewidth=1, label="the front, on train", zorder=3)
    if held_out := [(row.held_out_recall, row.held_out_precision) for row in front if row.held_out_f1]:
        axes.plot(*zip(*held_out, strict=True), ".", color=ORANGE, label="on dev" if dev else "held out")
    for row in spaced_points(front):
        place = row.recall, row.precision
        axes.annotate(str(row.point), place, (-6, -12), textcoords="offset points", ha="right", color=BLUE)
        if row.taken:
            axes.plot(*place, "ko", markersize=11, markerfacecolor="none", label=f"taken: point {row.point}")
    figure.legend(loc="outside right upper", frameon=False)
    return figure
