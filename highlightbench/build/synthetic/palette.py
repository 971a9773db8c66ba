"""The colours of invented tables.

Each is a three-digit hex colour, so that it survives the 16 levels a channel at which images are stored.
"""

from collections.abc import Sequence
from itertools import combinations
from random import Random

# A name's palest highlight comes first. Red has no pale one, which people would call pink.
COLORS = {
    "highlight": {
        "yellow": ("#ffc", "#ffb", "#ff8", "#fe6"),
        "orange": ("#fdb", "#fc9", "#fb7"),
        "red": ("#f88", "#f77"),
        "pink": ("#fde", "#fce", "#fbd"),
        "purple": ("#ecf", "#dbf", "#dbe"),
        "blue": ("#def", "#cef", "#bdf", "#acf"),
        "green": ("#dfd", "#cfc", "#beb", "#aea"),
        "gray": ("#ddd", "#ccc"),
    },
    "color": {
        "orange": ("#e70", "#e80"),
        "red": ("#d00", "#e11", "#f00"),
        "pink": ("#f3a", "#f49"),
        "purple": ("#82c", "#92d"),
        "blue": ("#00f", "#05d", "#16c"),
        "green": ("#080", "#193", "#0a0"),
    },
}
STRIPE = "#eee"
HEADER_TINTS = ("#eee", "#ddd", "#dde", "#cde")

_CONFUSABLE = {
    frozenset(pair.split())
    for pair in ("red orange", "red pink", "orange yellow", "pink purple", "purple blue", "orange pink")
}


def choose_colors(rng: Random, kinds: Sequence[str], anchored: Sequence[str]) -> dict[str, list[str]]:
    """Colour names for a table's highlights and text, no two alike. An anchored kind gets one to spare."""
    while True:
        colors = {
            kind: rng.sample(sorted(COLORS[kind]), 2 if kind in anchored else rng.choice([1, 2]))
            for kind in kinds
            if kind in COLORS
        }
        names = [name for chosen in colors.values() for name in chosen]
        clash = any(a == b or frozenset((a, b)) in _CONFUSABLE for a, b in combinations(names, 2))
        # Coloured text is hard to read on the one dark highlight.
        if not clash and not ("color" in colors and "red" in colors.get("highlight", ())):
            return colors
