"""How far up each dial of the `ladder` config a model gets."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

TOP_LEVEL = 6
_RUNG = re.compile(rf"([a-z_]+)-([1-{TOP_LEVEL}])")


@lru_cache(maxsize=256)
def dial_and_level(variant: object) -> tuple[str, int] | None:
    """The parts of a ladder row's `variant`, such as "shades-4"."""
    found = _RUNG.fullmatch(variant) if isinstance(variant, str) else None
    return (found[1], int(found[2])) if found else None


def reach(accuracies: Mapping[int, float]) -> float | None:
    """The level at which accuracy first falls through one half, or None if a missing level hides it.

    A model that is below one half at level 1 gets twice its accuracy there, so that the reach rises from 0.
    """
    for level in range(1, TOP_LEVEL + 1):
        if level not in accuracies:
            return None
        if (here := accuracies[level]) < 0.5:
            if level == 1:
                return 2 * here
            before = accuracies[level - 1]
            return level - 1 + (before - 0.5) / (before - here)
    return float(TOP_LEVEL)


def reach_scores(rates: Mapping[str, float]) -> dict[str, float]:
    """`reach/<dial>`, from the scores named `ladder/<dial>/<level>`."""
    curves: dict[str, dict[int, float]] = defaultdict(dict)
    for name, accuracy in rates.items():
        if name.startswith("ladder/"):
            _, dial, level = name.split("/")
            curves[dial][int(level)] = accuracy
    return {f"reach/{dial}": found for dial, curve in curves.items() if (found := reach(curve)) is not None}
