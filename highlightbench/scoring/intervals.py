"""95% intervals for questions that come in clusters. They are in closed form, so they never vary."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from math import fsum, sqrt

_Z = 1.959964
_T_FOR_FEW = {1: 12.706205, 2: 4.302653, 3: 3.182446, 4: 2.776445}

Cluster = tuple[int, int]
"""The sum of a cluster's outcomes, and their number."""


def clustered_interval(correct: Iterable[bool], tables: Iterable[Hashable]) -> tuple[float, float]:
    """The interval of an accuracy, from each question's outcome and table."""
    return rate_interval(_clusters(correct, tables))


def paired_difference(
    first: Iterable[bool], second: Iterable[bool], tables: Iterable[Hashable]
) -> tuple[float, float, float]:
    """The accuracy of `first` less that of `second` on the same questions, then its interval's two ends."""
    clusters = _clusters((int(a) - int(b) for a, b in zip(first, second, strict=True)), tables)
    mean = _mean(clusters)
    if len(clusters) == 1:
        return mean, -1.0, 1.0
    if variance := _variance(clusters):
        margin = _student_t(len(clusters) - 1) * sqrt(variance)
    else:  # Tables that all agree leave room for a share of unseen ones that do not.
        margin = (1 + abs(mean)) * _Z**2 / (len(clusters) + _Z**2)
    return mean, max(-1.0, mean - margin), min(1.0, mean + margin)


def rate_interval(clusters: Sequence[Cluster]) -> tuple[float, float]:
    """Wilson's interval at the number of independent questions that the clusters are worth."""
    rate = _mean(clusters)
    if len(clusters) == 1:
        return 0.0, 1.0
    questions = sum(size for _, size in clusters)
    if rate in (0, 1):
        # Nothing shows how alike a table's questions are, so each table counts as one.
        worth, quantile = questions**2 / sum(size**2 for _, size in clusters), _Z
    else:
        spread = rate * (1 - rate)
        worth = spread / max(_variance(clusters), spread / questions)
        quantile = _student_t(len(clusters) - 1)
    pull = quantile**2 / worth
    centre = (rate + pull / 2) / (1 + pull)
    margin = sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return (centre - margin if rate > 0 else 0.0), (centre + margin if rate < 1 else 1.0)


def _clusters(outcomes: Iterable[int], tables: Iterable[Hashable]) -> list[Cluster]:
    totals, sizes = Counter[Hashable](), Counter[Hashable]()
    for outcome, table in zip(outcomes, tables, strict=True):
        totals[table] += int(outcome)
        sizes[table] += 1
    if not sizes:
        raise ValueError("an interval needs at least one question")
    return [(totals[table], size) for table, size in sizes.items()]


def _mean(clusters: Sequence[Cluster]) -> float:
    return sum(total for total, _ in clusters) / sum(size for _, size in clusters)


def _variance(clusters: Sequence[Cluster]) -> float:
    """The cluster-robust variance of the mean; in integers, so that no spread is exactly zero."""
    grand_total, questions = sum(total for total, _ in clusters), sum(size for _, size in clusters)
    squares = sum((total * questions - grand_total * size) ** 2 for total, size in clusters)
    return squares * len(clusters) / ((len(clusters) - 1) * questions**4)


def _student_t(freedom: int) -> float:
    """The 97.5th percentile of Student's t, by Fisher's expansion where that is good to 0.001."""
    terms = (_Z, 2.372271, 2.822499, 2.555850, 1.589534)
    return _T_FOR_FEW.get(freedom) or fsum(term / freedom**power for power, term in enumerate(terms))
