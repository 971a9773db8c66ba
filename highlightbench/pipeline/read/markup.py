"""How strongly each cell's pixels show each markup, judged against the rest of its table."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np

from ...table.colors import color_name
from .blocks import Block
from .fills import highlights, least_visible
from .layout import Layout
from .page import LUMA
from .phrases import Phrase
from .rules import Sheet
from .shades import shades
from .weight import BOLD, heaviness, weight_steps


@dataclass(frozen=True)
class Evidence:
    """A markup's score from 0 to 1, and the value that a cell takes if it has the markup."""

    score: float
    value: str | bool


@dataclass(frozen=True)
class Looks:
    """A cell's evidence for each markup but arrows, which are read with the text, and its graded marks."""

    evidence: dict[str, Evidence]
    shade: int
    weight: int


def weigh_markups(sheet: Sheet, layout: Layout) -> dict[Block, Looks]:
    printed = [block for block in layout.blocks if block.phrases]
    lettered = [block for block in printed if block.phrases[0].main_glyphs]
    sample = printed[:: len(printed) // 20 + 1]
    is_exact = fmean(sheet.page.is_exact(block.phrases[0].box) for block in sample) > 0.8
    papers = {block: sheet.page.fill(block.phrases[0].box) for block in printed}
    inks = {block: _ink_color(sheet, block, papers[block]) for block in printed}
    body = [block for block in lettered if block.rows.start >= layout.header_rows] or printed
    body.sort(key=lambda block: -int(block.phrases[0].ink.max()))
    usual_ink = np.median([inks[block] for block in body[: 1 + len(body) * 2 // 3]], axis=0)
    colors = {
        block: _color(sheet, block.phrases[0], papers[block], ink, usual_ink, is_exact)
        for block, ink in inks.items()
    }
    colored = {
        block: inks[block] for block, color in colors.items() if color.score > 0.5 and color.value != "gray"
    }
    black = [block for block in body if colors[block].score < 0.5 and block in lettered]
    weights = heaviness(lettered, black, layout.header_rows, sheet.unit)
    data = [block for block in lettered if layout.is_data(block) and block not in colored]
    weight_of = weight_steps(data, sheet.unit) if is_exact else {}
    for step in set(weight_of.values()):
        # Among several weights, only those that clearly look bold are, and the thinnest are no gray.
        blocks = [block for block in weight_of if weight_of[block] == step]
        looks_bold = fmean(block.phrases[0].main_style[1] for block in blocks)
        weights |= dict.fromkeys(blocks, BOLD + (looks_bold - 3) / 20)
        colors |= dict.fromkeys(blocks, Evidence(0.0, "gray"))
    visible = least_visible(is_exact)
    fills = highlights(sheet, layout, {} if is_exact else colored, visible)
    shade_of = shades({block: fill for block, (strength, fill) in fills.items() if strength >= 1}, visible)
    looks = {}
    for block, (strength, fill) in fills.items():
        is_lettered = block in weights
        evidence = {
            "highlight": Evidence(_ramp(strength), color_name(fill.tolist())),
            "underline": Evidence(_sigmoid(block.phrases[0].main_style[2]) if is_lettered else 0.0, True),
            "bold": Evidence(_sigmoid(20 * (weights[block] - BOLD)) if is_lettered else 0.0, True),
            "color": colors.get(block, Evidence(0.0, "gray")),
        }
        looks[block] = Looks(evidence, shade_of.get(block, 0), weight_of.get(block, 0))
    return looks


def _sigmoid(logit: float) -> float:
    return float(0.5 + 0.5 * np.tanh(logit / 2))


def _ramp(strength: float) -> float:
    """A score that passes one half where a measure reaches its threshold, at a strength of 1."""
    return float(strength**3 / (1 + strength**3))


def _ink_color(sheet: Sheet, block: Block, paper: np.ndarray) -> np.ndarray:
    """The colour of a cell's text. Sums over whole glyphs undo antialiasing and JPEG's smearing of colour."""
    phrase = block.phrases[0]
    left, top, right, bottom = phrase.box
    start, stop = max(left - 2, 0), min(right + 2, sheet.mask.shape[1])
    middles, reach = np.array([phrase.x]), stop - start + 0.0
    if phrase.main_glyphs and not phrase.turned:
        middles, reach = (
            np.clip(left + phrase.glyphs.x[phrase.main_glyphs], left, right - 1),
            0.5 * sheet.unit,
        )
    windows = abs(np.arange(start, stop) - middles[:, None]) <= reach
    changes = windows @ (sheet.page.rgb[top:bottom, start:stop].sum(axis=0) - (bottom - top) * paper)
    amounts = np.maximum(abs(changes @ LUMA), 1)
    # Of a text in two colours, such as a name and its citation, the larger part counts.
    hue = (
        changes.sum(axis=0) / amounts.sum()
        if phrase.is_number
        else np.median(changes / amounts[:, None], axis=0)
    )
    cover = int(sheet.text[top:bottom, start:stop][:, windows.any(axis=0)].max()) / 255
    return np.clip(paper + hue * cover * (255 - paper @ LUMA if hue @ LUMA > 0 else paper @ LUMA), 0, 255)


def _color(
    sheet: Sheet, phrase: Phrase, paper: np.ndarray, ink: np.ndarray, usual: np.ndarray, is_exact: bool
) -> Evidence:
    has_strokes = bool(phrase.main_glyphs)
    tint, usual_tint, paper_tint = (color - color.sum() / 3 for color in (ink, usual, paper))
    # In JPEG, black text keeps some of its paper's hue.
    borrowed = paper_tint * np.clip(tint @ paper_tint / (paper_tint @ paper_tint + 1), -0.25, 1)
    # Screens draw thin strokes with coloured fringes, which a lone dash does not average out.
    chroma = min(np.ptp(tint - borrowed), np.ptp(tint - usual_tint))
    is_plain_to_see = is_exact and has_strokes and chroma > 4 and sheet.page.is_exact(phrase.box)
    strength = chroma / (8 if is_plain_to_see else 35 if has_strokes else 110)
    lightness = ink.sum() / 3
    paleness = abs(lightness - usual.sum() / 3) / 75 if has_strokes and 70 < lightness < 215 else 0.0
    name = "gray" if strength < min(paleness, 0.6) else color_name(ink.tolist())
    return Evidence(_ramp(max(strength, paleness)), name)
