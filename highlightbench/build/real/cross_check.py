"""The source's own rows and cells, checked against what TeX printed."""

import re
from dataclasses import dataclass

from ...table import Cell
from .document import plain_tabular
from .grid import DraftCell
from .latex import COMMAND, arguments, calls, drop_calls, resolve_switches
from .left_out import UnusableTable
from .macros import expand
from .page import Page, PrintedCell
from .tables import HOOKED_PACKAGES, TABULARS, SourceTable

_STRUCTURE = re.compile(
    rf"\\(?:begin|end)(?![a-zA-Z])|\\\\\*?(?:\s*\[\s*-?[\d.\\][^\]]*\])?|{COMMAND}|[{{}}&]"
)
_ROW_ENDS = ("\\tabularnewline", "\\cr")
# Commands that stand between rows, and their arguments.
_BETWEEN_ROWS = {
    "hline|firsthline|lasthline|morecmidrules|hiderowcolors|showrowcolors|relax": "",
    "toprule|midrule|bottomrule|addlinespace|hdashline": "o",
    "cmidrule": "opm",
    "cdashline": "mo",
    "cline|hhline|Xhline|noalign|arrayrulecolor": "om",
    "Xcline": "mm",
    "specialrule": "mmm",
    "rowcolor": "om",
}
_ASKS_FOR = {
    "bold": re.compile(r"\\(textbf|bf|bfseries|mathbf|bm|boldsymbol|boldmath|pmb)(?![a-zA-Z])(?!\s*\{\s*\})"),
    "underline": re.compile(r"\\(underline|uline|ul|uuline|uwave|dashuline|dotuline|underbar)(?![a-zA-Z])"),
}
_COMPUTES = re.compile(r"\\(num|SI|qty|numprint|pgfmath\w*|fpeval|the\w*|tablenum|number)(?![a-zA-Z])")
_DECIMAL = re.compile(r"\d+\.\d+")


@dataclass(frozen=True)
class SourceCell:
    """`row_span` is as `\\multirow` states it: negative if the cell reaches upwards."""

    text: str
    column_span: int
    row_span: int


_Pairs = list[list[tuple[SourceCell, PrintedCell]]]


def source_rows(table: SourceTable) -> tuple[list[list[SourceCell]], bool]:
    """The table's cells with its macros expanded, and whether its columns print their cells as written."""
    body = plain_tabular(table.body)
    (name,), position = arguments(body, len("\\begin"), "m")
    found, position = arguments(body, position, TABULARS[name or ""].shape)
    content = resolve_switches(expand(body[position : body.rfind("\\end")], table.definitions))
    for names, shape in _BETWEEN_ROWS.items():
        content = drop_calls(content, names, shape)
    rows = [[_source_cell(text) for text in row] for row in _split(content)]
    own_types = "".join(d.statement for d in table.definitions if d.kind == "newcolumntype")
    return rows, not re.search(r"S|collectcell|@\{\.\}", (found[-1] or "") + own_types)


def _split(content: str) -> list[list[str]]:
    rows: list[list[str]] = [[]]
    depth, start = 0, 0
    for match in _STRUCTURE.finditer(content):
        token = match[0]
        depth += (token in ("{", "\\begin")) - (token in ("}", "\\end"))
        ends_row = token.startswith("\\\\") or token in _ROW_ENDS
        if depth == 0 and (token == "&" or ends_row):
            rows[-1].append(content[start : match.start()])
            start = match.end()
            if ends_row:
                rows.append([])
    rows[-1].append(content[start:])
    return rows


def _source_cell(text: str) -> SourceCell:
    columns = next((found[0] for _, found, _, _ in calls(text, "multicolumn", "m")), "1")
    rows = next(
        (found[1] for _, found, _, _ in calls(text, "multirow|multirowcell|multirowthead", "om")), "1"
    )
    return SourceCell(text, _count(columns) if text.lstrip().startswith("\\multicolumn") else 1, _count(rows))


def _count(text: str) -> int:
    return round(float(text)) or 1 if re.fullmatch(r"\s*-?\d{1,4}(\.\d*)?\s*", text) else 1


def paired_cells(table: SourceTable, printed_rows: list[list[PrintedCell]]) -> tuple[_Pairs, bool]:
    """Each printed cell with its source, and whether it must print that source's numbers.

    Rows of one blank cell, which only make room, are dropped. Where only TeX can find the cells, they have no
    source, and `check_text` is the check.
    """
    printed_rows = [row for row in printed_rows if len(row) > 1 or row[0].glyphs]
    if table.environment.package not in HOOKED_PACKAGES:
        rows, literal = source_rows(table)
        try:
            return _pair(rows, printed_rows), literal
        except UnusableTable:
            if not table.may_branch:
                raise
    return [[(SourceCell("", cell.span, cell.row_span), cell) for cell in row] for row in printed_rows], False


def _pair(rows: list[list[SourceCell]], printed_rows: list[list[PrintedCell]]) -> _Pairs:
    pairs, remaining = [], iter(rows)
    for number, printed in enumerate(printed_rows, 1):
        row = next((row for row in remaining if len(row) > 1 or (len(printed) == 1 and _prints(row[0]))), [])
        if [cell.column_span for cell in row] != [cell.span for cell in printed]:
            raise UnusableTable(f"the source and the PDF disagree on the cells of row {number}")
        pairs.append(list(zip(row, printed, strict=True)))
    if any(len(row) > 1 for row in remaining):
        raise UnusableTable("the source has more rows than the PDF")
    return pairs


def _prints(cell: SourceCell) -> bool:
    text = drop_calls(drop_calls(cell.text, "[hv]space|label", "sm"), "rule|multicolumn", "omm")
    return bool(text.strip("{} \n\t~"))


def check_text(table: SourceTable, page: Page) -> None:
    """Typeset alone, a table must show the letters and digits that it shows in its paper."""
    glyphs = sorted(page.glyphs, key=lambda glyph: glyph.order)
    if table.printed and not table.printed.matches("".join(glyph.character for glyph in glyphs)):
        raise UnusableTable("typeset alone, it prints other text than in its paper")


def check_numbers(draft: DraftCell) -> None:
    """Each decimal that a cell prints must stand in its source."""
    written = re.sub(rf"{COMMAND}|[{{}}$\s]", "", draft.source)
    for number in _DECIMAL.findall(draft.text):
        if number not in written and not _COMPUTES.search(draft.source):
            raise UnusableTable(f"the PDF prints {number} in a cell whose source does not hold it")


def check_markups(draft: DraftCell, cell: Cell) -> None:
    """Doubts a markup that the source asks for and the PDF does not show, as `\\textbf{$1.0$}`."""
    for markup, command in _ASKS_FOR.items():
        if cell.text and not getattr(cell, markup) and command.search(draft.source):
            draft.doubts.setdefault(markup, f"the source asks for {markup} that cannot be seen")
