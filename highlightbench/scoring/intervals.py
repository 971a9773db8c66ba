"""Intervals for questions that come in clusters. They are in closed form, so they never vary."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from math import fsum, hypot, inf, sqrt
from statistics import NormalDist

_T_FOR_FEW = {1: 12.706205, 2: 4.302653, 3: 3.182446, 4: 2.776445}

Cluster = tuple[float, int]
"""The sum of a cluster's outcomes, and their number."""


def clustered_interval(correct: Iterable[bool], tables: Iterable[Hashable]) -> tuple[float, float]:
    """The 95% interval of an accuracy, from each question's outcome and table."""
    return rate_interval(clusters_of(correct, tables))


def paired_difference(
    first: Iterable[bool], second: Iterable[bool], tables: Iterable[Hashable]
) -> tuple[float, float, float]:
    """The accuracy of `first` less that of `second` on the same questions, then its 95% interval's ends."""
    clusters = clusters_of((int(a) - int(b) for a, b in zip(first, second, strict=True)), tables)
    return mean(clusters), *difference_interval(clusters)


def difference_interval(clusters: Sequence[Cluster], confidence: float = 0.95) -> tuple[float, float]:
    """Student's interval for a mean of paired differences, kept from shrinking where few pairs differ."""
    if len(clusters) == 1:
        return -1.0, 1.0
    centre, z = mean(clusters), _normal(confidence)
    if variance := _variance(clusters):
        # As in Agresti and Min's interval, a few pairs that differ are added to those that were seen.
        added = z**2 / 2 / sum(size for _, size in clusters) ** 2
        margin = _student_t(len(clusters) - 1, confidence) * sqrt(variance + added)
    else:  # With no variance, bound the share of unseen tables that could still differ.
        margin = (1 + abs(centre)) * z**2 / (len(clusters) + z**2)
    return max(-1.0, centre - margin), min(1.0, centre + margin)


def rate_interval(clusters: Sequence[Cluster], confidence: float = 0.95) -> tuple[float, float]:
    """Wilson's interval at the effective sample size of the clusters."""
    rate = mean(clusters)
    if len(clusters) == 1:
        return 0.0, 1.0
    questions = sum(size for _, size in clusters)
    if rate in (0, 1):
        # Nothing shows how alike a table's questions are, so each table counts as one.
        effective_size, quantile = questions**2 / sum(size**2 for _, size in clusters), _normal(confidence)
    else:
        spread = rate * (1 - rate)
        effective_size = spread / max(_variance(clusters), spread / questions)
        quantile = _student_t(len(clusters) - 1, confidence)
    if quantile == inf:
        return 0.0, 1.0
    pull = quantile**2 / effective_size
    centre = (rate + pull / 2) / (1 + pull)
    margin = sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return (centre - margin if rate > 0 else 0.0), (centre + margin if rate < 1 else 1.0)


def contrast_interval(
    first: Sequence[Cluster], second: Sequence[Cluster], confidence: float = 0.95
) -> tuple[float, float]:
    """Newcombe's interval for one rate less another, on different questions."""
    a, (a_low, a_high) = mean(first), rate_interval(first, confidence)
    b, (b_low, b_high) = mean(second), rate_interval(second, confidence)
    return a - b - hypot(a - a_low, b_high - b), a - b + hypot(a_high - a, b - b_low)


def clusters_of(outcomes: Iterable[int], tables: Iterable[Hashable]) -> list[Cluster]:
    totals, sizes = Counter[Hashable](), Counter[Hashable]()
    for (outcome, table), count in Counter(zip(outcomes, tables, strict=True)).items():
        totals[table] += int(outcome) * count
        sizes[table] += count
    if not sizes:
        raise ValueError("an interval needs at least one question")
    return [(totals[table], size) for table, size in sizes.items()]


def mean(clusters: Sequence[Cluster]) -> float:
    return fsum(total for total, _ in clusters) / sum(size for _, size in clusters)


def _variance(clusters: Sequence[Cluster]) -> float:
    """The cluster-robust variance of the mean. It divides last, so that no spread is exactly zero."""
    grand_total, questions = fsum(total for total, _ in clusters), sum(size for _, size in clusters)
    squares = fsum((total * questions - grand_total * size) ** 2 for total, size in clusters)
    return squares * len(clusters) / ((len(clusters) - 1) * questions**4)


def _normal(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


def _student_t(freedom: int, confidence: float) -> float:
    """The two-sided quantile of Student's t, by Fisher's expansion.

    That fails below five degrees of freedom, where only 95% is known and any other interval has no bounds.
    """
    if freedom in _T_FOR_FEW:
        return _T_FOR_FEW[freedom] if confidence == 0.95 else inf
    z = _normal(confidence)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return fsum(term / freedom**power for power, term in enumerate(terms))
