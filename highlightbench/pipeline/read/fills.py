"""Highlights, told from the paper, a tinted header and zebra stripes."""

import numpy as np

from .blocks import Block
from .layout import Layout
from .page import LUMA
from .rules import Sheet

# In levels of 255: the least difference between two fills that is more than noise.
_VISIBLE, _VISIBLE_IF_EXACT = 7, 2
_WHITE = np.full(3, 255.0)


def least_visible(is_exact: bool) -> float:
    return _VISIBLE_IF_EXACT if is_exact else _VISIBLE


def highlights(
    sheet: Sheet, layout: Layout, inks: dict[Block, np.ndarray], visible: float
) -> dict[Block, tuple[float, np.ndarray]]:
    """Each cell's fill, and how far it is from what the table's style explains: 1 is just visible.

    `inks` has the colour of each text that may have stained its paper.
    """
    fills = {block: _fill(sheet, layout, block) for block in layout.blocks}
    # JPEG tints the paper around coloured text, so that takes a like fill from another cell.
    known = np.unique([fills[block] for block in fills.keys() - inks.keys()] or [_WHITE], axis=0)
    for block, ink in inks.items():
        stains, towards = fills[block] - known, ink - known
        amounts = np.clip((stains * towards).sum(axis=1) / (1 + (towards**2).sum(axis=1)), 0, 0.12)
        unexplained = abs(stains - amounts[:, None] * towards).max(axis=1) + 30 * amounts
        if unexplained.min() < 9:
            fills[block] = known[unexplained.argmin()]
    header = [block for block in fills if block.rows.start < layout.header_rows]
    body = [block for block in fills if block.rows.start >= layout.header_rows]
    width = len(layout.column_edges) - 1
    sections = {block.rows.start for block in body if len(block.columns) == width}
    rows: dict[int, list[np.ndarray]] = {}
    for block in body:
        if len(block.rows) == 1 and block.columns.start >= layout.label_columns:
            rows.setdefault(block.rows.start, []).append(fills[block])
    paper = _paper(sheet, np.array([fills[block] for block in body]), visible)
    plain = [paper, *_stripe({row: np.array(rows[row]) for row in rows.keys() - sections}, paper, visible)]
    tint, share = _commonest(
        np.array([fills[block] for block in header if block.phrases] or [paper]), visible
    )
    is_tinted = share > 0.6 or all(_distance(fills[block], paper) > visible for block in header)

    found = {}
    for block, fill in fills.items():
        expected = [*plain]
        if block.rows.start < layout.header_rows and is_tinted:
            expected.append(tint if share > 0.6 else fill)
        if block.rows.start in sections:
            expected.append(fill)
        found[block] = min(_distance(fill, other) for other in expected) / visible, fill
    return found


def _fill(sheet: Sheet, layout: Layout, block: Block) -> np.ndarray:
    """The cell's background, or that of its text where a marker's stroke covers no more."""
    left, top, right, bottom = layout.box(block)
    across, down = (right - left) // 12, (bottom - top) // 6
    whole = sheet.page.fill((left + across, top + down, right - across, bottom - down))
    if not block.phrases:
        return whole
    left, top, right, bottom = block.phrases[0].box
    down = round(max(0.2 * sheet.unit, (sheet.unit - bottom + top) / 2))
    near = sheet.page.fill((left, top - down, right, bottom + down))
    # JPEG smears the colour of text over the paper beside it, but hardly its lightness.
    is_stroke = abs((near - whole) @ LUMA) > 10 or _distance(near, whole) > 32
    return near if is_stroke else whole


def _distance(first: np.ndarray, second: np.ndarray) -> float:
    return float(abs(first - second).max())


def _commonest(fills: np.ndarray, visible: float) -> tuple[np.ndarray, float]:
    """The commonest colour, and its share."""
    sample = fills[:: len(fills) // 200 + 1]
    alike = abs(sample[:, None] - fills).max(axis=2) < visible
    best = alike[alike.sum(axis=1).argmax()]
    return np.median(fills[best], axis=0), float(best.mean())


def _paper(sheet: Sheet, fills: np.ndarray, visible: float) -> np.ndarray:
    """The body's own background: white or the margin's colour if some cells show it, else the commonest."""
    margin = sheet.page.rgb[0, 0].astype(float)
    for candidate in (_WHITE, margin):
        if np.mean(abs(fills - candidate).max(axis=1) <= visible / 2) > 0.08:
            return candidate
    # A heat map leaves no cell bare, and none of its shades is the paper.
    commonest, share = _commonest(fills, visible)
    return commonest if share > 0.35 else margin


def _stripe(rows: dict[int, np.ndarray], paper: np.ndarray, visible: float) -> list[np.ndarray]:
    """The colour of every other row, if there is one. Stripes may skip sections or restart after them."""
    commonest = {row: _commonest(fills, visible) for row, fills in rows.items()}
    colors = {row: color for row, (color, _) in commonest.items()}
    tinted = [color for color in colors.values() if _distance(color, paper) >= 3]
    if not tinted:
        return []
    color = _commonest(np.array(tinted), visible)[0]
    reach = min(visible, max(_distance(color, paper) / 2, 2))
    striped = {row for row in rows if _distance(colors[row], color) < reach}
    bare = {row for row in rows if _distance(colors[row], paper) < reach}
    is_patchy = np.mean([commonest[row][1] for row in striped] or 0) < 0.5 or not bare
    if is_patchy or any(row + 1 in striped for row in striped) or any(row + 1 in bare for row in bare):
        return []
    is_faint, is_gray = _distance(color, paper) < 16, np.ptp(color) < 25

    gaps = sum(np.count_nonzero(abs(rows[row] - paper).max(axis=1) < reach / 2) for row in striped)
    fewest = 1 if is_faint and is_gray else 2 if is_gray or is_faint else 3
    may_skip = is_faint and visible > _VISIBLE_IF_EXACT
    return [color] if len(striped) >= fewest and gaps <= may_skip * len(striped) else []
