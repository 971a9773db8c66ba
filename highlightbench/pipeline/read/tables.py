"""Finds the tables of an image or a PDF, and reads the chosen ones."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from textwrap import shorten

import numpy as np

from ...errors import InputError
from ...images import ImageSource
from ...table import Docgraph
from .captions import caption_kind, caption_number, is_wordy, run_together
from .close_up import close_up
from .documents import MAX_PAGES, ImagePages, PdfPages, name_of, open_pages
from .layout import Layout, lay_out
from .margins import is_prose, table_lines
from .page import NoTableError
from .passages import text_of
from .phrases import Line
from .reading import Reading, read_cells
from .regions import Region, find_regions
from .scan import Scan, legibility, scan
from .shapes import runs
from .text import corrected, line_text


@dataclass(frozen=True)
class Found:
    """A table that is laid out, but not yet read. `number` counts the tables of its page from 1."""

    page: int
    number: int
    caption: str
    scan: Scan
    layout: Layout

    def read(self) -> Reading:
        return read_cells(self.scan, self.layout, self.caption)


class SeveralTablesError(InputError):
    """The message lists the tables by caption, with the options that choose each."""


def read_table(source: ImageSource, page: int | None = None, table: int | None = None) -> Docgraph:
    """The table in an image or a PDF (a path, bytes or a PIL image).

    `page` and `table` count from 1, and `table` counts on that page if one is given. Raises InputError if
    there is no such table, or if there are several and none is chosen.
    """
    return read(source, page, table).graph


def read_tables(source: ImageSource, page: int | None = None) -> list[Docgraph]:
    """Every table in an image or a PDF, or on one of its pages, in reading order."""
    return [found.read().graph for found in _search(source, page, [])]


def read(source: ImageSource, page: int | None = None, table: int | None = None) -> Reading:
    """As `read_table`, with the picture that was read and the strength of the evidence for each markup."""
    _check_count("table", table)
    refusals: list[NoTableError] = []
    listing, first = [], None
    for count, found in enumerate(_search(source, page, refusals), 1):
        if count == table:
            return found.read()
        first = first or found
        listing.append((found.page, found.number, _title(found)))
    where = name_of(source) if page is None else f"page {page} of {name_of(source)}"
    if first is None:
        raise refusals[0] if len(refusals) == 1 else NoTableError("no text stands in rows and columns", where)
    if len(listing) == 1 and table is None:
        return first.read()
    has_pages = page is not None or listing[-1][0] > 1
    choices = "".join(
        f"\n  {f'--page {at} ' * has_pages}--table {number}  {title}" for at, number, title in listing
    )
    if table is None:
        raise SeveralTablesError(f"{where} has {len(listing)} tables; choose one:{choices}")
    raise InputError(f"{where} has no table {table}, only:{choices}")


def _check_count(name: str, number: int | None) -> None:
    if number is not None and (isinstance(number, bool) or not isinstance(number, int) or number < 1):
        raise InputError(f"{name} is a whole number that counts from 1, not {number!r}")


def _title(found: Found) -> str:
    first_row = " | ".join(
        block.text for block in found.layout.blocks if block.rows.start == 0 and block.phrases
    )
    return shorten(found.caption or f"(no caption) {first_row}", 90, placeholder=" ...")


def _search(source: ImageSource, page: int | None, refusals: list[NoTableError]) -> Iterator[Found]:
    """Adds to `refusals` why each page without a table has none."""
    _check_count("page", page)
    with open_pages(source) as pages:
        if page is not None and page > pages.count:
            raise InputError(f"{name_of(source)} has no page {page}: its last is {pages.count}")
        if page is None and pages.count > MAX_PAGES:
            raise InputError(
                f"{name_of(source)} has {pages.count} pages, and at most {MAX_PAGES} are searched: "
                "choose one with --page"
            )
        for number in [page] if page else range(1, pages.count + 1):
            try:
                yield from _tables_on(pages, number)
            except NoTableError as refusal:
                place = f"page {number} of {name_of(source)}"
                refusals.append(NoTableError(refusal.reason, place) if pages.is_drawn or page else refusal)


def _tables_on(pages: ImagePages | PdfPages, number: int) -> list[Found]:
    whole = scan(pages.picture(number))
    regions, passages = find_regions(whole.sheet, whole.lines)
    prose = sum(is_wordy(phrase.text) for passage in passages for line in passage.lines for phrase in line)
    refusal = NoTableError("its text does not stand in rows and columns")
    tables = []
    for region in regions:
        is_most = _share_of_text(region, whole) > 0.6
        # A picture of little but one table needs no proof that it is one.
        is_crop = (
            pages.count == 1 and (is_most or len(regions) == 1) and prose < 4 and region.kind != "figure"
        )
        if not (is_crop or region.kind == "table" or _may_be_table(region, whole)):
            continue
        try:
            if is_crop and is_most and not pages.is_drawn:
                close, lines = whole, region.lines
            else:
                close = close_up(pages, number, whole, region)
                lines = table_lines(close.sheet, close.lines)
            layout = lay_out(close.sheet, lines)
        except NoTableError as error:
            refusal = error
            continue
        if is_crop or region.kind == "table" or _is_table(layout, len(region.rules)):
            caption = _caption([line for passage in region.captions for line in passage.lines], whole)
            if (passages or regions[1:]) and not region.kind and not pages.is_drawn and prose < 4:
                caption = _caption_in_other_type(whole, region) or caption
            tables.append((caption, close, layout))
    if not tables:
        raise refusal
    numbers = [caption_number(caption) for caption, _, _ in tables]
    if None not in numbers:
        tables.sort(key=lambda table: caption_number(table[0]) or 0)
    return [Found(number, index, *table) for index, table in enumerate(tables, 1)]


def _share_of_text(region: Region, whole: Scan) -> float:
    own, everything = (
        sum(phrase.right - phrase.left for line in lines for phrase in line)
        for lines in (region.lines, whole.lines)
    )
    return own / everything


def _caption_in_other_type(whole: Scan, region: Region) -> str:
    """A caption may be legible only in a scan of its own, where it sets the size of the type."""
    (width, height), (_, top, _, bottom) = whole.picture.size, whole.sheet.page.on_image(region.box)
    for box in ((0, 0, width, top), (0, bottom, width, height)):
        with suppress(NoTableError):
            if box[3] - box[1] > whole.sheet.unit:
                strip = scan(whole.picture.crop(box), is_straight=True)
                if caption_kind(text_of(strip.lines[0])) == "table" and all(
                    is_prose(strip.sheet, line) for line in strip.lines
                ):
                    return _caption(strip.lines, strip)
    return ""


def _caption(lines: list[Line], source: Scan) -> str:
    unit = source.sheet.unit
    texts = [" ".join(line_text(phrase, unit).text for phrase in line) for line in lines]
    return corrected(run_together(texts))


def _may_be_table(region: Region, whole: Scan) -> bool:
    """Spares a closer look at most figures and formulas."""
    results = sum(
        any(phrase.is_number and phrase.text[0] != "(" for phrase in line[1:]) for line in region.lines
    )
    left, top, right, bottom = region.box
    text = sum(phrase.ink.size for line in region.lines for phrase in line) / (
        (right - left) * (bottom - top)
    )
    has_rows = len(region.rules) > 1 or results >= max(2, 0.4 * len(region.lines))
    # Type much smaller than the page's is illegible from afar, but dense, and unlike curves it lies in rows.
    inks = whole.sheet.mask[top:bottom, left:right].sum(axis=1)
    is_in_rows = len(runs(inks < 0.2 * inks.mean())) > 0.5 * len(region.lines)
    is_text = text > 0.05 if legibility(region.lines) > 0.45 else text > 0.25 and is_in_rows
    # Authors sometimes call a table a figure.
    return has_rows and is_text and (region.kind is None or results > max(2, 0.6 * len(region.lines)))


def _is_table(layout: Layout, rules: int) -> bool:
    """Tells a table with no caption from formulas, a chart's ticks, references and a list of authors."""
    printed = [block for block in layout.blocks if block.phrases]
    body = [block for block in printed if block.rows.start >= layout.header_rows]
    rows, columns = len(layout.row_edges) - 1, len(layout.column_edges) - 1
    filled = sum(len(block.rows) * len(block.columns) for block in printed) / (rows * columns)
    legible = np.mean([block.phrases[0].glyphs.peaks.mean() > 0.9 for block in printed])
    numbers = [block for block in body if block.columns.start > 0 and block.phrases[0].is_number]
    # Formulas are numbered at the margin.
    results = sum(not block.text.startswith("(") for block in numbers)
    names = sum(sum(map(str.isalpha, block.text)) > 1 for block in printed)
    has_results = results >= max(2, 0.6 * (rows - layout.header_rows))
    is_dense = filled > (0.6 if rules > 1 else 0.75) and legible > 0.7 and names > 1
    return bool(is_dense and (rows > 2 or rules > 1) and (has_results or rules > 2))
