"""Exact arithmetic on a table's numbers, and how many decimals its results are given with."""

import math
import statistics
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from .values import decimals_of

# A quotient with no stated rounding gets this many decimals more than its terms.
_EXTRA_DECIMALS = 2


class Quantity(NamedTuple):
    """An exact number, and the decimals to print it with."""

    exact: Fraction
    decimals: int

    @classmethod
    def of(cls, number: Decimal | int) -> "Quantity":
        return cls(Fraction(number), decimals_of(Decimal(number)))

    @property
    def on_a_half(self) -> bool:
        return (self.exact * 10**self.decimals).denominator == 2

    def __str__(self) -> str:
        """Rounded, with halves away from zero."""
        units = math.floor(abs(self.exact) * 10**self.decimals + Fraction(1, 2))
        return f"{Decimal((self.exact < 0 < units, Decimal(units).as_tuple().digits, -self.decimals)):f}"


def aggregate(function: str, terms: Sequence[Quantity]) -> Quantity:
    numbers, decimals = [term.exact for term in terms], max(term.decimals for term in terms)
    match function:
        case "sum":
            return Quantity(sum(numbers, Fraction()), decimals)
        case "mean":
            return Quantity(sum(numbers, Fraction()) / len(numbers), decimals + _EXTRA_DECIMALS)
        case "median":
            return Quantity(statistics.median(numbers), decimals + (len(numbers) % 2 == 0))
        case "min":
            return min(terms)
        case "max":
            return max(terms)
        case _:  # `range` and `difference`
            return Quantity(max(numbers) - min(numbers), decimals)


def calculate(function: str, left: Quantity, right: Quantity) -> Quantity:
    """Raises ZeroDivisionError."""
    a, b, decimals = left.exact, right.exact, max(left.decimals, right.decimals)
    match function:
        case "plus":
            return Quantity(a + b, decimals)
        case "minus":
            return Quantity(a - b, decimals)
        case "distance":
            return Quantity(abs(a - b), decimals)
        case "times":
            return Quantity(a * b, left.decimals + right.decimals)
        case "divided_by":
            return Quantity(a / b, decimals + _EXTRA_DECIMALS)
        case "percent_of":
            return Quantity(100 * a / b, _EXTRA_DECIMALS)
        case _:  # `percent_change`
            return Quantity(100 * (a - b) / abs(b), _EXTRA_DECIMALS)
