"""Invents a ladder table's content: one metric on several datasets, so that any two cells compare."""

from itertools import product
from math import ceil
from random import Random

from ...table import Cell, Docgraph
from ..synthetic.domains import DOMAINS, Domain, Metric

_ADDITIONS = ("+ EMA", "+ aug.", "+ KD", "(large)", "(small)", "(tuned)")
_MOST_FLAT_COLUMNS = 10


def invent_content(rng: Random, rows: int, columns: int) -> tuple[Docgraph, str]:
    """A table of so many data rows and columns, and its metric's name. Larger is better everywhere.

    No two values are equal, and none can be guessed from its row or column.
    """
    domain, metric = rng.choice(_METRICS)
    if columns <= _MOST_FLAT_COLUMNS:
        header_rows = 1
        cells = [Cell(0, 1 + n, text=name) for n, name in enumerate(rng.sample(domain.datasets, columns))]
    else:
        header_rows, half = 2, ceil(columns / 2)
        settings, datasets = rng.sample(domain.settings, 2), rng.sample(domain.datasets, half)
        cells = [Cell(0, 1 + n * half, 1, min(half, columns - n * half), settings[n]) for n in range(2)]
        cells += [Cell(1, 1 + n, text=datasets[n % half]) for n in range(columns)]
    cells.append(Cell(0, 0, header_rows, text=rng.choice(domain.row_headers)))
    cells += [Cell(header_rows + n, 0, text=label) for n, label in enumerate(_labels(rng, domain, rows))]
    places = product(range(header_rows, header_rows + rows), range(1, 1 + columns))
    values = _values(rng, metric, rows * columns)
    cells += [Cell(row, column, text=value) for (row, column), value in zip(places, values, strict=True)]
    return Docgraph(
        (0, 0), header_rows, 1, tuple(sorted(cells, key=lambda c: (c.row, c.column)))
    ), metric.name


def _labels(rng: Random, domain: Domain, count: int) -> list[str]:
    if count <= len(domain.rows):
        return rng.sample(domain.rows, count)
    names, addition = rng.sample(domain.rows, ceil(count / 2)), rng.choice(_ADDITIONS)
    return [label for name in names for label in (name, f"{name} {addition}")][:count]


def _values(rng: Random, metric: Metric, count: int) -> list[str]:
    decimals = metric.decimals + ((metric.high - metric.low) * 10**metric.decimals < count)
    units = range(round(metric.low * 10**decimals), round(metric.high * 10**decimals))
    return [f"{unit / 10**decimals:.{decimals}f}" for unit in rng.sample(units, count)]


_METRICS = [
    (domain, metric)
    for domain in DOMAINS
    for metric in domain.metrics
    if metric.percent and metric.better == "up"
]
