"""Tables that write `12,5` for twelve and a half, where `3,125` is not three thousand."""

import re

from .grid import TEXT, DraftCell
from .layout import Layout

_VALUE = r"[-+−–]? ?\d+(?:, ?\d+)?"
_ONE_VALUE = re.compile(rf"[↑↓ ]*{_VALUE} ?%?(?: ?± ?{_VALUE} ?%?)?[↑↓ ]*")
_NUMERAL = re.compile(r"\d+(?:[.,]\d+)*")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+")


def read_decimal_commas(layout: Layout, paper_has_them: bool) -> bool:
    """Writes decimal commas as points, and doubts the numbers that could be read two ways.

    A column's commas are decimal if one of them cannot be anything else. Returns whether any was rewritten.
    """
    columns = [layout.grid.texts(layout.data_rows, [column]) for column in layout.data_columns]
    cells = [draft for column in columns for draft in column]
    has_points = any(_is_decimal(numeral, ".") for draft in cells for numeral in _NUMERAL.findall(draft.text))
    has_commas = any(map(_has_decimal_comma, cells))
    throughout = (has_commas or paper_has_them) and not has_points
    rewritten = False
    for column in columns:
        is_proven = any(map(_has_decimal_comma, column))
        has_lists = any(re.search(r"\d, ?\d+,", draft.text) for draft in column)
        for draft in column:
            numerals = _NUMERAL.findall(draft.text)
            if throughout and is_proven and not has_lists and _ONE_VALUE.fullmatch(draft.text):
                draft.text, rewritten = re.sub(", ?", ".", draft.text), True
            elif (throughout and any(not numeral.isdigit() for numeral in numerals)) or (
                is_proven and any(map(_GROUPED.fullmatch, numerals))
            ):
                draft.doubts[TEXT] = "a comma or point in it may mark decimals or thousands"
    return rewritten


def _is_decimal(numeral: str, mark: str) -> bool:
    other = "," if mark == "." else r"\."
    has_shape = re.fullmatch(rf"\d+(?:{other}\d{{3}})*{re.escape(mark)}\d+", numeral)
    return bool(has_shape) and not _EITHER_WAY.fullmatch(numeral)


def _has_decimal_comma(draft: DraftCell) -> bool:
    first = _NUMERAL.search(draft.text)
    return bool(first and draft.numeric and _is_decimal(first[0], ","))
