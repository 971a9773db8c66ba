"""What TeX printed: each cell's extent, glyphs and rules, read from the PDF's objects, and the picture."""

import ctypes
import math
import re
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium
from PIL import Image

from .left_out import UnusableTable

RGB = tuple[int, int, int]
MAX_CELLS = 5000
_MAX_OBJECTS = 100_000
_SLACK = 1.5
# These fonts' glyphs are named by their slots, which read as unrelated characters.
_UNNAMED_SYMBOLS = re.compile(
    r"LASY|wasy|stmary|bbding|FontAwesome|MarVoSym|LINEW?10|LCIRCLE|XY", re.IGNORECASE
)
_BOLD_FONT = re.compile(r"Bold|Medi|Demi|Black|CM(SS)?BX|CMB\d|CMMIB|CMBSY|SFBX|EU[A-Z]B", re.IGNORECASE)


class Rect(NamedTuple):
    """In points, from the page's top left."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @staticmethod
    def around(rects: "list[Rect]") -> "Rect":
        lefts, tops, rights, bottoms = zip(*rects, strict=True)
        return Rect(min(lefts), min(tops), max(rights), max(bottoms))


class Glyph(NamedTuple):
    """`start`, `end` and `baseline` run along and across the text, which may be turned."""

    character: str
    ink: Rect
    start: float
    end: float
    baseline: float
    size: float
    turned: bool
    font: str
    rgb: RGB
    order: int

    @property
    def bold(self) -> bool:
        return bool(_BOLD_FONT.search(self.font))


class Shape(NamedTuple):
    """A rule or a fill; not `plain` if it is more than a line or a rectangle. Later orders paint over."""

    rect: Rect
    rgb: RGB
    plain: bool
    order: int


@dataclass
class PrintedCell:
    rect: Rect
    span: int = 1
    row_span: int = 1
    glyphs: list[Glyph] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)


# Each text object's cell and painting order, by its address.
_Owners = dict[int, tuple[PrintedCell, int]]


class Page:
    """The table's rows of cells as TeX aligned them, and the `rules` that lie between the cells."""

    def __init__(self, pdf: bytes, placed: bool = False) -> None:
        self._document = pypdfium2.PdfDocument(pdf)
        self._page = self._document[0]
        self._height = self._page.get_height()
        self.rows: list[list[PrintedCell]] = []
        self.rules: list[Shape] = []
        # A package that places its cells itself tags each whole, and what lies in one is that cell's.
        self._placed: list[tuple[Rect, PrintedCell]] = []
        owners = self._read_placed_objects() if placed else self._read_objects()
        self.cells = [cell for row in self.rows for cell in row]
        self._read_glyphs(owners)
        self.glyphs = [glyph for cell in self.cells for glyph in cell.glyphs]
        if not self.glyphs:
            raise UnusableTable("it prints no text")
        if len(self.cells) > MAX_CELLS:
            raise UnusableTable(f"it has over {MAX_CELLS:,} cells")

    def extent(self) -> Rect:
        shapes = [*self.rules, *(shape for cell in self.cells for shape in cell.shapes)]
        cells = [cell.rect for cell in self.cells if cell.glyphs]
        return Rect.around([*cells, *(shape.rect for shape in shapes), *(glyph.ink for glyph in self.glyphs)])

    def draw(self, scale: float, crop: tuple[int, int, int, int]) -> Image.Image:
        """The pixels inside `crop` of the page at `scale` pixels a point."""
        width, height = crop[2] - crop[0], crop[3] - crop[1]
        bitmap = pypdfium2.PdfBitmap.new_native(width, height, pdfium.FPDFBitmap_BGR)
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        matrix = pdfium.FS_MATRIX(scale, 0, 0, scale, -crop[0], -crop[1])
        pdfium.FPDF_RenderPageBitmapWithMatrix(
            bitmap, self._page, matrix, pdfium.FS_RECTF(0, 0, width, height), 0
        )
        return bitmap.to_pil()

    def _objects(self) -> list[pdfium.FPDF_PAGEOBJECT]:
        """In painting order."""
        count = pdfium.FPDFPage_CountObjects(self._page)
        if count > _MAX_OBJECTS:
            raise UnusableTable(f"it prints over {_MAX_OBJECTS:,} objects")
        return [pdfium.FPDFPage_GetObject(self._page, order) for order in range(count)]

    def _read_objects(self) -> _Owners:
        owners, depth = _Owners(), 0
        for order, item in enumerate(self._objects()):
            kind = pdfium.FPDFPageObj_GetType(item)
            # What follows a \multicolumn's last brace is printed after its edge, but is still in its cell.
            if kind == pdfium.FPDF_PAGEOBJ_TEXT and self.rows:
                owners[_address(item)] = self.rows[-1][-1], order
            elif kind != pdfium.FPDF_PAGEOBJ_PATH:
                raise UnusableTable("it prints a picture, or text outside its cells")
            elif tag := _tag(item):
                depth = self._read_edge(tag, self._bounds(item), depth)
                pdfium.FPDFPageObj_SetIsActive(item, False)
            else:
                (self.rows[-1][-1].shapes if depth else self.rules).append(self._shape(item, order))
        if depth:
            raise UnusableTable("one of its cells never closes")
        return owners

    def _read_placed_objects(self) -> _Owners:
        objects, positions = self._objects(), {}
        for item in objects:
            if (tag := _tag(item)).startswith("Cell"):
                row, column, row_span, span = map(int, tag.split("-")[1:])
                positions[row, column] = PrintedCell(self._bounds(item), span, row_span)
                pdfium.FPDFPageObj_SetIsActive(item, False)
        if len(positions) > MAX_CELLS:
            raise UnusableTable(f"it has over {MAX_CELLS:,} cells")
        self._place(positions)
        owners = _Owners()
        for order, item in enumerate(objects):
            kind = pdfium.FPDFPageObj_GetType(item)
            if kind == pdfium.FPDF_PAGEOBJ_TEXT and (cell := self._cell_around(self._bounds(item))):
                owners[_address(item)] = cell, order
            elif kind != pdfium.FPDF_PAGEOBJ_PATH:
                raise UnusableTable("it prints a picture, or text that is not within one cell")
            elif not _tag(item):
                shape = self._shape(item, order)
                cell = self._cell_around(shape.rect)
                if not cell and not shape.plain:
                    raise UnusableTable("it has a drawing across its cells")
                # A package paints its rules and fills apart from the cells, so a cell's own are told by size.
                is_own = cell and not _is_border(shape.rect, cell.rect)
                (cell.shapes if cell and is_own else self.rules).append(shape)
        return owners

    def _place(self, positions: dict[tuple[int, int], PrintedCell]) -> None:
        """Makes rows of the tagged positions. Blank cells stand under a tall one, as in a tabular."""
        covered = set[tuple[int, int]]()
        for row, places in groupby(sorted(positions), key=itemgetter(0)):
            self.rows.append([])
            for _, column in places:
                if (row, column) in covered:
                    continue
                cell = positions[row, column]
                across = [
                    (row, other) for other in range(column, column + cell.span) if (row, other) in positions
                ]
                block = [(below, other) for below in range(row, row + cell.row_span) for _, other in across]
                area = Rect.around([positions[place].rect for place in block if place in positions])
                cell.rect, cell.span = Rect.around([positions[place].rect for place in across]), len(across)
                covered.update(across)
                self.rows[-1].append(cell)
                self._placed.append((area, cell))

    def _cell_around(self, rect: Rect) -> PrintedCell | None:
        x, y = rect.centre
        for area, cell in self._placed:
            if area.top <= y <= area.bottom and area.left <= x <= area.right:
                return cell if area.left - _SLACK < rect.left and rect.right < area.right + _SLACK else None
        return None

    def _read_edge(self, tag: str, edge: Rect, depth: int) -> int:
        """Deeper edges belong to a tabular inside a cell, whose text is that cell's."""
        last = self.rows[-1][-1] if self.rows else None
        if tag == "Open" and depth == 0:
            same_row = last and abs(last.rect.top - edge.top) + abs(last.rect.bottom - edge.bottom) < 0.05
            if not same_row:
                self.rows.append([])
            self.rows[-1].append(PrintedCell(edge))
        elif last and tag == "Close" and depth == 1:
            last.rect = last.rect._replace(right=edge.left)
        elif last and tag.startswith("Span") and depth == 0:
            last.span = max(1, int(tag.removeprefix("Span")))
        elif last and tag.startswith("Rows"):
            last.row_span = int(tag.removeprefix("Rows")) or 1
        return max(0, depth + (tag == "Open") - (tag == "Close"))

    def _bounds(self, item: pdfium.FPDF_PAGEOBJECT) -> Rect:
        left, bottom, right, top = sides = [ctypes.c_float() for _ in range(4)]
        pdfium.FPDFPageObj_GetBounds(item, *sides)
        return Rect(left.value, self._height - top.value, right.value, self._height - bottom.value)

    def _shape(self, item: pdfium.FPDF_PAGEOBJECT, order: int) -> Shape:
        filled, stroked = ctypes.c_int(), ctypes.c_int()
        pdfium.FPDFPath_GetDrawMode(item, filled, stroked)
        channels = [ctypes.c_uint() for _ in range(4)]
        (pdfium.FPDFPageObj_GetFillColor if filled.value else pdfium.FPDFPageObj_GetStrokeColor)(
            item, *channels
        )
        red, green, blue, alpha = (channel.value for channel in channels)
        rect, segments = self._bounds(item), pdfium.FPDFPath_CountSegments(item)
        if not filled.value and segments == 2:  # A line's bounds reach its whole width past it on each side.
            inset = min(rect.width, rect.height) / 4
            rect = Rect(rect.left + inset, rect.top + inset, rect.right - inset, rect.bottom - inset)
        plain = alpha == 255 and (segments <= 5 if filled.value else min(rect.width, rect.height) < 1.5)
        return Shape(rect, (red, green, blue), plain, order)

    def _read_glyphs(self, owners: _Owners) -> None:
        text = self._page.get_textpage()
        styles: dict[int, tuple[float, float, float, str, RGB]] = {}
        x, y, left, right, bottom, top = (ctypes.c_double() for _ in range(6))
        advance = pdfium.FS_RECTF()
        for index in range(text.count_chars()):
            character = chr(pdfium.FPDFText_GetUnicode(text, index))
            if character.isspace() or pdfium.FPDFText_IsGenerated(text, index):
                continue
            cell, order = owners[_address(pdfium.FPDFText_GetTextObject(text, index))]
            if order not in styles:
                styles[order] = _style(text, index)
            cosine, sine, size, font, rgb = styles[order]
            pdfium.FPDFText_GetCharOrigin(text, index, x, y)
            pdfium.FPDFText_GetCharBox(text, index, left, right, bottom, top)
            pdfium.FPDFText_GetLooseCharBox(text, index, advance)
            ink = Rect(left.value, self._height - top.value, right.value, self._height - bottom.value)
            start = x.value * cosine + y.value * sine
            end = max(advance.left * cosine, advance.right * cosine) + max(
                advance.top * sine, advance.bottom * sine
            )
            baseline = self._height + x.value * sine - y.value * cosine
            if pdfium.FPDFText_IsHyphen(text, index):
                character = "-"
            elif (
                pdfium.FPDFText_HasUnicodeMapError(text, index)
                or not character.isprintable()
                or _UNNAMED_SYMBOLS.match(font)
            ):
                character = "\ufffd"
            cell.glyphs.append(
                Glyph(character, ink, start, end, baseline, size, cosine < 0.99, font, rgb, order)
            )
        for cell in self.cells:
            cell.glyphs.sort(key=lambda glyph: glyph.order)


def _is_border(rect: Rect, cell: Rect) -> bool:
    """Whether a shape runs the whole width or height of a cell, or along its top or bottom."""
    along = min(abs(rect.centre[1] - side) for side in (cell.top, cell.bottom)) < 0.5
    fills_width = rect.width > cell.width - _SLACK
    return along or fills_width or rect.height > cell.height - _SLACK


def _style(text: pypdfium2.PdfTextPage, index: int) -> tuple[float, float, float, str, RGB]:
    matrix, name = pdfium.FS_MATRIX(), ctypes.create_string_buffer(128)
    channels = [ctypes.c_uint() for _ in range(4)]
    pdfium.FPDFText_GetMatrix(text, index, matrix)
    pdfium.FPDFText_GetFontInfo(text, index, name, len(name), None)
    pdfium.FPDFText_GetFillColor(text, index, *channels)
    scale = math.hypot(matrix.a, matrix.b) or 1
    size = pdfium.FPDFText_GetFontSize(text, index) * scale
    font = name.value.decode(errors="replace").rpartition("+")[2]
    return (
        matrix.a / scale,
        matrix.b / scale,
        size,
        font,
        (channels[0].value, channels[1].value, channels[2].value),
    )


def _tag(item: pdfium.FPDF_PAGEOBJECT) -> str:
    """The name that our TeX code gave to a cell or its edge, or nothing."""
    if pdfium.FPDFPageObj_CountMarks(item) < 1:
        return ""
    name, length = (ctypes.c_ushort * 32)(), ctypes.c_ulong()
    pdfium.FPDFPageObjMark_GetName(pdfium.FPDFPageObj_GetMark(item, 0), name, ctypes.sizeof(name), length)
    tag = bytes(name).decode("utf-16-le").rstrip("\0")
    return tag if re.fullmatch(r"Open|Close|Span\d{1,3}|Rows-?\d{1,4}|Cell(-[1-9]\d{0,3}){4}", tag) else ""


def _address(item: pdfium.FPDF_PAGEOBJECT) -> int:
    return ctypes.cast(item, ctypes.c_void_p).value or 0
