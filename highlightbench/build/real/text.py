"""A cell's text, from its glyphs."""

import re
import unicodedata
from collections.abc import Iterator

from ...table.values import SUPERSCRIPTS
from .grid import SPELLING, TEXT, DraftCell
from .page import Glyph

_SUPERSCRIPTS = str.maketrans(SUPERSCRIPTS)
# TeX's fonts name some glyphs after look-alikes.
_LOOK_ALIKES = str.maketrans(
    {"∗": "*", "∆": "Δ", "µ": "μ", "\u2126": "Ω", "∼": "~", "˜": "~", "’": "'", "′": "'"}
)
_LIGATURES = re.compile("[\ufb00-\ufb06]")
_ACCENTS = "ˆ¯´`¨˙ˇ˘˚¸\u0338\u20d7"
# What anyone would type the same way.
_TYPEABLE = re.compile(r"[\w -~–—−±×↑↓]*")
_SPACE_EMS = 0.14


def read_text(draft: DraftCell) -> None:
    """Sets the cell's text, and its doubts about that text."""
    lines = list(_lines(draft.glyphs))
    text = " ".join(_line_text(line, draft) for line in lines).translate(_LOOK_ALIKES)
    draft.text = _LIGATURES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    if any(character in _ACCENTS or character == "\ufffd" for character in draft.text):
        draft.doubts[TEXT] = "it holds a symbol that has no one character"
    elif not _TYPEABLE.fullmatch(draft.text) or any(
        "Symbols" in g.font and g.character.isalpha() for g in draft.glyphs
    ):
        draft.doubts[SPELLING] = "it holds a symbol that can be typed in several ways"
    elif len(lines) > 1 and re.search(r"\w- \w", draft.text):
        draft.doubts[SPELLING] = "a word is broken over two lines"


def _lines(glyphs: list[Glyph]) -> Iterator[list[Glyph]]:
    line: list[Glyph] = []
    for glyph in glyphs:
        if line:
            main = max(line, key=lambda other: other.size)
            if abs(glyph.baseline - main.baseline) > 0.65 * max(main.size, glyph.size):
                yield line
                line = []
        line.append(glyph)
    if line:
        yield line


def _line_text(line: list[Glyph], draft: DraftCell) -> str:
    main = max(line, key=lambda glyph: glyph.size)
    pieces, previous, previous_shift = [], None, 0
    for glyph in line:
        rise = (main.baseline - glyph.baseline) / main.size
        shift = 0 if abs(rise) < 0.1 or glyph.size > 0.95 * main.size else (1 if rise > 0 else -1)
        character = glyph.character.translate(_SUPERSCRIPTS) if shift > 0 else glyph.character
        if shift and glyph.character not in "*∗↑↓":
            draft.doubts[SPELLING] = "it has a subscript or superscript"
        if previous:
            apart = glyph.start - previous.end > _SPACE_EMS * max(glyph.size, previous.size)
            # Small digits after a number, as a deviation or a note's mark, are no decimals of it.
            restyled = shift != previous_shift or abs(glyph.size - previous.size) > 0.05 * main.size
            runs_on = pieces[-1] in "0123456789." and character in "0123456789."
            if apart or (restyled and runs_on):
                pieces.append(" ")
        pieces.append(character)
        previous, previous_shift = glyph, shift
    return "".join(pieces)
