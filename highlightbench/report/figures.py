"""An exhibit as a picture. The page's charts and the saved figures are the same drawings."""

import io
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .exhibit import BLUE, GRAY, HEAT, Estimate, Exhibit, points, whole_percent

_STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#5b6675",
    "axes.axisbelow": True,
    "grid.color": "#e8ebee",
    "legend.frameon": False,
    "text.parse_math": False,  # Names stay text.
    "text.usetex": False,
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "svg.fonttype": "none",
}
# Narrow enough for a column of a paper, and to be read on a phone.
_CHART_INCHES = 4.8
_LINE_INCHES = 0.42
# Where the axes of a dial's curve start, as a share of the width. page.css sets the thumbnails by it.
_LEVELS_LEFT = 0.08

# Ties a drawn mark to its estimate.
Mark = Callable[[Artist, Estimate], None]


def figure_file(exhibit: Exhibit, file_format: str) -> bytes:
    """The figure with its title and caption, as PNG or PDF."""
    with _drawn(exhibit, lambda *_: None) as figure:
        width = int(figure.get_figwidth() * 15)
        title, caption = textwrap.fill(exhibit.title, width * 2 // 3), textwrap.fill(exhibit.caption, width)
        figure.text(0.01, 1.02, title, va="bottom", size=11, weight="bold")
        figure.text(0.01, -0.02, caption, va="top", size=8, color="#555555")
        undated = {"CreationDate": None} if file_format == "pdf" else {}
        figure.savefig(
            file := io.BytesIO(), format=file_format, dpi=200, bbox_inches="tight", metadata=undated
        )
    return file.getvalue()


def inline_svg(exhibit: Exhibit, start_tag: Callable[[Estimate], str]) -> str:
    """The figure for a page, with each estimate's mark inside the `<a>` that `start_tag` opens."""
    tags: list[str] = []

    def mark(artist: Artist, estimate: Estimate) -> None:
        artist.set_url(f"#{len(tags)}")
        tags.append(start_tag(estimate))

    # The salt keeps the ids of two figures apart, and the same from one page to the next.
    with _drawn(exhibit, mark) as figure, matplotlib.rc_context({"svg.hashsalt": exhibit.name}):
        figure.savefig(file := io.StringIO(), format="svg")
    svg = file.getvalue()
    svg = re.sub(r"<metadata>.*?</metadata>|<style.*?</style>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    svg = re.sub(r'<g id="[^"]*"', "<g", svg)
    return re.sub(r'<a xlink:href="#(\d+)"[^>]*>', lambda found: tags[int(found[1])], svg)


@contextmanager
def _drawn(exhibit: Exhibit, mark: Mark) -> Iterator[Figure]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A browser has fonts of its own.
        figure = Figure(layout="constrained")
        _DRAW[exhibit.kind](figure, exhibit, mark)
        yield figure


def _name_lines(axes: Axes, exhibit: Exhibit) -> None:
    width = 22 if exhibit.is_chart else 50
    names = ["\n".join(textwrap.fill(label, width) for label in line.labels) for line in exhibit.lines]
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def _name_groups(axes: Axes, exhibit: Exhibit, color: str, width: float) -> None:
    ends = np.cumsum([span for _, span in exhibit.groups])
    for end, (name, span) in zip(ends, exhibit.groups, strict=True):
        name = textwrap.fill(name, 7 * span + 1, break_long_words=False)
        axes.text(
            end - (span + 1) / 2, 1.02, name, ha="center", va="bottom", transform=axes.get_xaxis_transform()
        )
    for end in ends[:-1]:
        axes.axvline(end - 0.5, color=color, linewidth=width)


def _legend_below(axes: Axes, columns: int, gap: float = 2) -> None:
    """It belongs to the axes, as a figure's legend would move onto the caption of a saved file."""
    axes.legend(
        loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=gap, ncols=columns, columnspacing=1
    )


def _percents(estimate: Estimate) -> tuple[float, float, float]:
    low, high = estimate.interval or (estimate.value, estimate.value)
    return 100 * estimate.value, 100 * low, 100 * high


def _intervals(figure: Figure, exhibit: Exhibit, mark: Mark) -> None:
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


def _heatmap(figure: Figure, exhibit: Exhibit, mark: Mark) -> None:
    width = max(7, 2.5 + 0.42 * len(exhibit.columns))
    figure.set_size_inches(width, (2.3 if exhibit.is_wide else 1.3) + _LINE_INCHES * len(exhibit.lines))
    axes = figure.subplots()
    values = np.array([[cell.value if cell else np.nan for cell in line.cells] for line in exhibit.lines])
    axes.imshow(values, LinearSegmentedColormap.from_list("heat", HEAT), vmin=0, vmax=1, aspect="auto")
    for (y, x), value in np.ndenumerate(values):
        axes.text(x, y, "–" if np.isnan(value) else whole_percent(value), ha="center", va="center", size=8)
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


def _bars(figure: Figure, exhibit: Exhibit, mark: Mark) -> None:
    figure.set_size_inches(_CHART_INCHES, 2.9)
    axes = figure.subplots()
    width = 0.84 / len(exhibit.lines)
    for index, (line, color) in enumerate(zip(exhibit.lines, exhibit.colors, strict=True)):
        shown = [(x - 0.42 + width * (index + 0.5), cell) for x, cell in enumerate(line.cells) if cell]
        heights = [100 * cell.value for _, cell in shown]
        bars = axes.bar([x for x, _ in shown], heights, width, color=color, label=line.labels[0])
        for bar, (x, cell) in zip(bars, shown, strict=True):
            mark(bar, cell)
            _, low, high = _percents(cell)
            axes.plot([x, x], [low, high], color="black", linewidth=0.8)
            axes.text(x, high + 2, whole_percent(cell.value), ha="center", size=8)
    axes.set_xticks(range(len(exhibit.columns)), [column.label for column in exhibit.columns])
    axes.set(xlim=(-0.5, len(exhibit.columns) - 0.5), ylim=(0, 110), yticks=(0, 50, 100))
    _legend_below(axes, len(exhibit.lines))
    _name_groups(axes, exhibit, "#dddddd", 0.8)


def _stack(figure: Figure, exhibit: Exhibit, mark: Mark) -> None:
    rows = sum(len(line.labels) for line in exhibit.lines)
    figure.set_size_inches(_CHART_INCHES, 1 + 0.27 * rows)
    axes = figure.subplots()
    left = np.zeros(len(exhibit.lines))
    for index, (column, color) in enumerate(zip(exhibit.columns, exhibit.colors, strict=True)):
        cells = [line.cells[index] for line in exhibit.lines]
        shares = np.array([cell.value if cell else 0 for cell in cells])
        bars = axes.barh(range(len(cells)), 100 * shares, 0.75, left, color=(color, 0.7), label=column.label)
        axes.bar_label(
            bars, [whole_percent(s) if s >= 0.08 else "" for s in shares], label_type="center", size=8
        )
        for bar, cell in zip(bars, cells, strict=True):
            if cell and cell.value:
                mark(bar, cell)
        left += 100 * shares
    for y, line in enumerate(exhibit.lines):
        axes.text(101, y, f"n = {line.n:,}", va="center", size=8)
    axes.set_xlim(0, 100)
    _legend_below(axes, 2)
    _name_lines(axes, exhibit)


def _losses(figure: Figure, exhibit: Exhibit, mark: Mark) -> None:
    """A bar for each line. It is a net figure, so it may point left."""
    figure.set_size_inches(_CHART_INCHES, max(2.2, 0.6 + 0.26 * len(exhibit.lines)))
    axes, ends = figure.subplots(), [0.0, 10.0]
    for y, (line, color) in enumerate(zip(exhibit.lines, exhibit.colors, strict=True)):
        if cell := line.cells[0]:
            value, low, high = _percents(cell)
            mark(axes.barh(y, value, 0.65, color=(color, 0.75))[0], cell)
            axes.plot([low, high], [y, y], color="black", linewidth=0.9)
            axes.annotate(points(cell.value), (high, y), (4, 0), textcoords="offset points", va="center")
            ends += [low, high]
    room = max(ends) - min(ends)
    axes.set(xlim=(min(ends) - room / 50, max(ends) + room / 7), xlabel=exhibit.columns[0].label)
    axes.axvline(0, color="#5b6675", linewidth=0.8)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    _name_lines(axes, exhibit)


def _curves(axes: Axes, exhibit: Exhibit, mark: Mark, places: list[int]) -> None:
    for line, color in zip(exhibit.lines, exhibit.colors, strict=True):
        # A gap in the data is a gap in the curve.
        value, low, high = np.array([_percents(cell) if cell else [np.nan] * 3 for cell in line.cells]).T
        axes.fill_between(places, low, high, color=(color, 0.12), linewidth=0)
        axes.vlines(places, low, high, color=color, linewidth=0.7)
        axes.plot(places, value, color=color, label=textwrap.shorten(line.labels[0], 60, placeholder="…"))
        for x, cell in zip(places, line.cells, strict=True):
            if cell:
                mark(axes.plot(x, 100 * cell.value, "o", color=color, markersize=5, clip_on=False)[0], cell)
    axes.grid(axis="y")


def _levels(figure: Figure, exhibit: Exhibit, mark: Mark) -> None:
    """The axes are placed by hand, so that each level stands over its thumbnail."""
    names = [f"{c.label}\n{textwrap.fill(c.about, 11, break_long_words=False)}" for c in exhibit.columns]
    below = 0.14 * max(name.count("\n") + 1 for name in names) + 0.1
    above = 0.08 + (0.19 * len(exhibit.lines) if len(exhibit.lines) > 1 else 0)
    height = below + 1.45 + above
    figure.set_layout_engine("none")
    figure.set_size_inches(_CHART_INCHES, height)
    axes = figure.add_axes((_LEVELS_LEFT, below / height, 1 - _LEVELS_LEFT, 1.45 / height))
    _curves(axes, exhibit, mark, list(range(len(names))))
    axes.axhline(50, color=GRAY, linewidth=0.8, linestyle="--", zorder=1)
    axes.set_xticks(range(len(names)), names, size=8)
    axes.set(xlim=(-0.5, len(names) - 0.5), ylim=(0, 100), yticks=(0, 50, 100))
    if len(exhibit.lines) > 1:
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), borderpad=0, labelspacing=0.35)


def _steps(figure: Figure, exhibit: Exhibit, mark: Mark) -> None:
    figure.set_size_inches(_CHART_INCHES, 3)
    axes = figure.subplots()
    _curves(axes, exhibit, mark, [int(column.label) for column in exhibit.columns])
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axes.set(xlabel="Training step", ylabel="%")
    _legend_below(axes, 2 if len(exhibit.lines) == 4 else 3, gap=3.6)


_DRAW = {
    "table": _intervals,
    "differences": _intervals,
    "heatmap": _heatmap,
    "bars": _bars,
    "stack": _stack,
    "losses": _losses,
    "levels": _levels,
    "steps": _steps,
}
