"""An exhibit as a picture. Only this module needs matplotlib, which the page does without."""

import textwrap
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from .exhibit import BLUE, GRAY, HEAT, Estimate, Exhibit, whole

_STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # Names stay text.
    "text.usetex": False,
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
}
_LINE_INCHES = 0.42


def save_figure(exhibit: Exhibit, path: Path) -> None:
    """The format is that of the path's suffix."""
    with matplotlib.style.context(["default", _STYLE]):
        figure = Figure(layout="constrained")
        _DRAW[exhibit.kind](figure, exhibit)
        width = int(figure.get_figwidth() * 15)
        figure.suptitle(textwrap.fill(exhibit.title, width * 2 // 3), x=0.01, ha="left", weight="bold")
        caption = textwrap.fill(exhibit.caption, width)
        figure.supxlabel(caption, x=0.01, ha="left", size=8, color="#555555")
        figure.set_figheight(figure.get_figheight() + 0.15 * caption.count("\n"))
        figure.savefig(path, dpi=200)


def _name_lines(axes: Axes, exhibit: Exhibit) -> None:
    names = ["\n".join(textwrap.fill(label, 50) for label in line.labels) for line in exhibit.lines]
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def _name_groups(axes: Axes, exhibit: Exhibit, color: str, width: float) -> None:
    ends = np.cumsum([span for _, span in exhibit.groups])
    for end, (name, span) in zip(ends, exhibit.groups, strict=True):
        axes.text(
            end - (span + 1) / 2, 1.02, name, ha="center", va="bottom", transform=axes.get_xaxis_transform()
        )
    for end in ends[:-1]:
        axes.axvline(end - 0.5, color=color, linewidth=width)


def _percents(estimate: Estimate) -> tuple[float, float, float]:
    low, high = estimate.interval or (estimate.value, estimate.value)
    return 100 * estimate.value, 100 * low, 100 * high


def _intervals(figure: Figure, exhibit: Exhibit) -> None:
    """A panel for each column, with a point and its interval for each line."""
    figure.set_size_inches(3 + 1.25 * len(exhibit.columns), 1.5 + _LINE_INCHES * len(exhibit.lines))
    [panels] = figure.subplots(1, len(exhibit.columns), sharex=True, sharey=True, squeeze=False)
    _name_lines(panels[0], exhibit)
    for index, (axes, column) in enumerate(zip(panels, exhibit.columns, strict=True)):
        axes.set_title("\n".join(textwrap.wrap(column.group, 18) + textwrap.wrap(column.label, 16)), size=9)
        axes.tick_params(axis="y", length=0)
        if exhibit.kind == "differences":
            axes.axvline(0, color=GRAY, linewidth=0.8)
            axes.margins(x=0.25)
        else:
            axes.set(xlim=(-16, 116), xticks=(0, 50, 100))
        for y, line in enumerate(exhibit.lines):
            if cell := line.cells[index]:
                value, low, high = _percents(cell)
                axes.plot([low, high], [y + 0.15] * 2, color=BLUE, linewidth=1.2)
                axes.plot(value, y + 0.15, "o", color=BLUE, markersize=4)
                weight = "bold" if exhibit.stands_out(cell) else "normal"
                axes.text(value, y, exhibit.number(cell.value), ha="center", size=8, weight=weight)


def _heatmap(figure: Figure, exhibit: Exhibit) -> None:
    width = max(7, 2.5 + 0.42 * len(exhibit.columns))
    figure.set_size_inches(width, (2.3 if exhibit.is_wide else 1.3) + _LINE_INCHES * len(exhibit.lines))
    axes = figure.subplots()
    values = np.array([[cell.value if cell else np.nan for cell in line.cells] for line in exhibit.lines])
    axes.imshow(values, LinearSegmentedColormap.from_list("heat", HEAT), vmin=0, vmax=1, aspect="auto")
    for (y, x), value in np.ndenumerate(values):
        axes.text(x, y, "–" if np.isnan(value) else whole(value), ha="center", va="center", size=8)
    turned: dict[str, Any] = (
        {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if exhibit.is_wide else {}
    )
    labels = [
        column.label if exhibit.is_wide else textwrap.fill(column.label, 12) for column in exhibit.columns
    ]
    axes.set_xticks(range(len(labels)), labels, **turned)
    axes.spines[:].set_visible(False)
    _name_lines(axes, exhibit)
    _name_groups(axes, exhibit, "white", 3)


def _bars(figure: Figure, exhibit: Exhibit) -> None:
    figure.set_size_inches(7, 3.8)
    axes = figure.subplots()
    width = 0.8 / len(exhibit.lines)
    for index, (line, color) in enumerate(zip(exhibit.lines, exhibit.colors, strict=True)):
        shown = [(x - 0.4 + width * (index + 0.5), cell) for x, cell in enumerate(line.cells) if cell]
        heights = [100 * cell.value for _, cell in shown]
        axes.bar([x for x, _ in shown], heights, width, color=color, label=line.labels[0])
        for x, cell in shown:
            _, low, high = _percents(cell)
            axes.plot([x, x], [low, high], color="black", linewidth=0.8)
            axes.text(x, high + 2, whole(cell.value), ha="center", size=8)
    axes.set_xticks(range(len(exhibit.columns)), [column.label for column in exhibit.columns])
    axes.set(xlim=(-0.5, len(exhibit.columns) - 0.5), ylim=(0, 110), ylabel="%")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.1), ncols=len(exhibit.lines))
    _name_groups(axes, exhibit, "#dddddd", 0.8)


def _stack(figure: Figure, exhibit: Exhibit) -> None:
    figure.set_size_inches(7, 1.5 + _LINE_INCHES * len(exhibit.lines))
    axes = figure.subplots()
    left = np.zeros(len(exhibit.lines))
    for index, (column, color) in enumerate(zip(exhibit.columns, exhibit.colors, strict=True)):
        shares = [cell.value if (cell := line.cells[index]) else 0 for line in exhibit.lines]
        bars = axes.barh(
            range(len(shares)), 100 * np.array(shares), 0.7, left, color=(color, 0.7), label=column.label
        )
        axes.bar_label(bars, [whole(s) if s >= 0.05 else "" for s in shares], label_type="center", size=8)
        left += 100 * np.array(shares)
    for y, line in enumerate(exhibit.lines):
        axes.text(101, y, f"n = {line.n:,}", va="center", size=8)
    axes.set_xlim(0, 100)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=len(exhibit.columns), columnspacing=1)
    _name_lines(axes, exhibit)


_DRAW = {"table": _intervals, "differences": _intervals, "heatmap": _heatmap, "bars": _bars, "stack": _stack}
