"""Invents a table's content: headers, labels and numbers, with no markup but the headers' arrows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, product
from random import Random

from ...subtasks.staging import Needs
from ...table import ARROWS, Cell, Docgraph
from .domains import DOMAINS, GENERAL_METRICS, Domain, Metric

MAX_ROWS, MAX_COLUMNS = 25, 14

_MISSING_SPELLINGS = ("–", "–", "-", "—", "N/A", "n/a", "")
_OWN_NAMES = ("Ours", "Proposed", "Ours (full)", "Baseline")


@dataclass(frozen=True)
class _Column:
    levels: tuple[str, ...]
    metric: Metric


def invent_table(rng: Random, needs: Needs) -> Docgraph:
    domain = rng.choice(DOMAINS)
    grouping = _grouping(rng, needs)
    label_columns = 2 if grouping == "column" else 1
    columns = _columns(rng, domain, needs, MAX_COLUMNS - label_columns)
    header_rows = max(len(column.levels) for column in columns)
    arrows = not needs.small and (needs.arrows or rng.random() < 0.2)
    titles = [domain.group_header, rng.choice(domain.row_headers)][-label_columns:]
    cells = [Cell(0, column, header_rows, text=title) for column, title in enumerate(titles)]
    cells += _headers(columns, header_rows, label_columns, arrows)

    rows: list[int] = []
    row = header_rows
    for group, labels in _row_groups(rng, domain, grouping, needs, MAX_ROWS - header_rows):
        if grouping == "sections":
            cells.append(Cell(row, 0, column_span=label_columns + len(columns), text=group))
            row += 1
        elif grouping == "column":
            cells.append(Cell(row, 0, len(labels), text=group))
        cells += [Cell(row + offset, label_columns - 1, text=label) for offset, label in enumerate(labels)]
        rows += range(row, row + len(labels))
        row += len(labels)

    texts = _values(rng, columns, len(rows), needs)
    if needs.gaps or (not needs.small and rng.random() < 0.2):
        _leave_gaps(rng, texts)
    for row, line in zip(rows, texts, strict=True):
        cells += [Cell(row, label_columns + offset, text=text) for offset, text in enumerate(line)]
    return Docgraph((0, 0), header_rows, label_columns, tuple(sorted(cells, key=lambda c: (c.row, c.column))))


def _grouping(rng: Random, needs: Needs) -> str:
    if needs.small or not (needs.groups or rng.random() < 0.3):
        return "none"
    return "sections" if needs.one_label_column else rng.choice(["column", "column", "sections"])


def _columns(rng: Random, domain: Domain, needs: Needs, most: int) -> list[_Column]:
    if needs.small:
        metrics, width, depth = [m for m in domain.metrics if m.better == "up"], rng.randint(3, 4), 1
    else:
        general = rng.sample(GENERAL_METRICS, 3 if needs.arrows else 1)
        metrics = [*domain.metrics, *(replace(metric, better=rng.choice(ARROWS)) for metric in general)]
        width = int(rng.triangular(3, most + 1, 4))
        depth = rng.choice([1, 1, 2, 2, 2, 3][: 2 if width < 4 else 5 if width < 8 else 6])
    rng.shuffle(metrics)
    if depth == 1 and len(metrics) >= width and (needs.arrows or rng.random() < 0.6):
        return [_Column((metric.name,), metric) for metric in metrics[:width]]
    if depth == 1:
        return [_Column((name,), metrics[0]) for name in _some(rng, domain.datasets, width)]

    inner = 2 if depth == 3 else rng.randint(2, min(4, width // 2))
    outer = [_some(rng, domain.datasets, width // inner)]
    if depth == 3:
        outer = [_some(rng, domain.settings, 2), _some(rng, domain.datasets, width // 4)]
    columns = [_Column((*path, m.name), m) for path in product(*outer) for m in metrics[:inner]]
    if len(columns) < width:
        lone = _Column((metrics[inner].name,), metrics[inner])
        columns.insert(rng.choice([0, len(columns)]), lone)
    return columns


def _some(rng: Random, names: tuple[str, ...], count: int) -> list[str]:
    return rng.sample(names, min(count, len(names)))


def _headers(columns: list[_Column], header_rows: int, first: int, arrows: bool) -> Iterator[Cell]:
    for level in range(header_rows):
        position = first
        for path, run in groupby(columns, key=lambda column: column.levels[: level + 1]):
            spanned = list(run)
            if len(path) > level:
                innermost = len(spanned[0].levels) == level + 1
                arrow = spanned[0].metric.better if arrows and innermost else None
                row_span = header_rows - level if innermost else 1
                yield Cell(level, position, row_span, len(spanned), path[-1], arrow=arrow)
            position += len(spanned)


def _row_groups(
    rng: Random, domain: Domain, grouping: str, needs: Needs, most: int
) -> list[tuple[str, list[str]]]:
    count = rng.randint(4, 7) if needs.small else int(rng.triangular(4, most + 1, 6))
    names = rng.sample(domain.rows, count)
    if not needs.small and rng.random() < 0.2:
        names = [
            f"{name} [{number}]" for name, number in zip(names, rng.sample(range(1, 70), count), strict=True)
        ]
    if rng.random() < 0.5:
        names[-1] = rng.choice(_OWN_NAMES)
    if grouping == "none":
        return [("", names)]
    groups = rng.sample(domain.groups, rng.randint(2, max(2, min(4, count // 3))))
    if grouping == "sections":
        names = names[-(most - len(groups)) :]
    size = len(names) // len(groups)
    if rng.random() < 0.35:  # The same methods, compared in each group.
        return [(group, names[-size:]) for group in groups]
    cuts = [0, *(size * n - (size > 2 and rng.random() < 0.4) for n in range(1, len(groups))), len(names)]
    return [(group, names[cuts[n] : cuts[n + 1]]) for n, group in enumerate(groups)]


def _values(rng: Random, columns: list[_Column], row_count: int, needs: Needs) -> list[list[str]]:
    # Rows differ in strength, so that columns agree in part, as real results do.
    strengths = [rng.random() for _ in range(row_count)]
    spreads = len(columns) <= (3 if needs.small else 7) and rng.random() < 0.3
    plus_minus = rng.choice([" ± ", "±"])
    percent_sign = "%" if not spreads and rng.random() < 0.25 else ""
    minus, thousands = rng.choice("−−-"), rng.choice([",", ",", ""])
    extra_decimal = rng.random() < 0.25
    texts: list[list[str]] = [[] for _ in strengths]
    for metric in (column.metric for column in columns):
        decimals = metric.decimals + (extra_decimal and metric.percent)
        width = (metric.high - metric.low) * rng.uniform(0.45, 0.95)
        low = rng.uniform(metric.low, metric.high - width)
        for line, strength in zip(texts, strengths, strict=True):
            share = 0.45 * strength + 0.55 * rng.random()
            number = round(low + width * (1 - share if metric.better == "down" else share), decimals) + 0.0
            text = f"{number:{'+' if metric.signed and number else ''}{thousands}.{decimals}f}".replace(
                "-", minus
            )
            if spreads:
                text += f"{plus_minus}{max(10**-decimals, width * rng.uniform(0.01, 0.07)):.{decimals}f}"
            line.append(text + percent_sign * metric.percent)
    return texts


def _leave_gaps(rng: Random, texts: list[list[str]]) -> None:
    """Empty some cells, leaving every row and column most of its numbers."""
    spellings = rng.sample(_MISSING_SPELLINGS, rng.choice([1, 1, 2]))
    row_count, column_count = len(texts), len(texts[0])
    for column in rng.sample(range(column_count), rng.randint(1, min(4, column_count // 2))):
        for row in rng.sample(range(row_count), rng.randint(1, min(4, row_count // 3))):
            texts[row][column] = rng.choice(spellings)
