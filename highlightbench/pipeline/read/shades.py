"""The steps of a heat map."""

from collections.abc import Mapping

import numpy as np

from ...table.colors import color_name
from .blocks import Block
from .page import LUMA


def shades(fills: Mapping[Block, np.ndarray], visible: float) -> dict[Block, int]:
    """The step of each highlight among those of its hue, from 1 for the lightest, if that hue has several."""
    hues: dict[str, list[Block]] = {}
    for block in sorted(fills, key=lambda block: -fills[block] @ LUMA):
        hues.setdefault(color_name(fills[block].tolist()), []).append(block)
    graded: dict[Block, int] = {}
    for blocks in hues.values():
        changes = abs(np.diff([fills[block] for block in blocks], axis=0)).max(axis=1, initial=0)
        steps = np.cumsum([True, *(changes >= visible)]).tolist()
        if steps[-1] > 1:
            graded |= zip(blocks, steps, strict=True)
    return graded
