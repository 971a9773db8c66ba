"""The pages of a PDF or an image file, as pictures."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager
from math import sqrt
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

from ...errors import InputError
from ...images import ImageSource, count_pages, open_image
from ...table import Box

if TYPE_CHECKING:
    import pypdfium2

MAX_PDF_BYTES = 100_000_000
# More pages than these are not searched, but any one of them can be read.
MAX_PAGES = 100
# In pixels a point: 144 dpi, at which the digits of 10-point type are 14 pixels high.
_SURVEY_SCALE = 2
_SURVEY_PIXELS, _CLOSE_UP_PIXELS = 6_000_000, 12_000_000
# A PDF may have some bytes before its mark, and an image that was made from one may quote the mark.
_IMAGE_STARTS = (b"\x89PNG", b"\xff\xd8", b"II*", b"MM\0")


class ImagePages:
    """An image. Only a TIFF has more pages than one."""

    is_drawn = False

    def __init__(self, source: ImageSource) -> None:
        self._source = source
        self.count = count_pages(source)

    def picture(self, number: int) -> Image.Image:
        return open_image(self._source, number)


class PdfPages:
    """A PDF, whose pages can be drawn at any size."""

    is_drawn = True

    def __init__(self, document: "pypdfium2.PdfDocument") -> None:
        self._document = document
        self.count = len(document)

    def picture(self, number: int) -> Image.Image:
        with closing(self._document[number - 1]) as page:
            return page.render(_survey_scale(page)).to_pil().convert("RGB")

    def enlarged(self, number: int, box: Box, zoom: float) -> Image.Image:
        """A box of the page's picture, drawn about `zoom` times as large."""
        with closing(self._document[number - 1]) as page:
            scale, (width, height) = _survey_scale(page), page.get_size()
            left, top, right, bottom = (edge / scale for edge in box)
            scale = min(scale * zoom, sqrt(_CLOSE_UP_PIXELS / ((right - left) * (bottom - top))))
            margins = [max(margin, 0) for margin in (left, height - bottom, width - right, top)]
            return page.render(scale, crop=margins).to_pil().convert("RGB")


def _survey_scale(page: "pypdfium2.PdfPage") -> float:
    width, height = page.get_size()
    return min(_SURVEY_SCALE, sqrt(_SURVEY_PIXELS / max(width * height, 1)))


def name_of(source: ImageSource) -> str:
    return str(source) if isinstance(source, str | PathLike) else "the file"


@contextmanager
def open_pages(source: ImageSource) -> Iterator[ImagePages | PdfPages]:
    """A PDF is told from an image by its contents, not its name."""
    name = name_of(source)
    if not isinstance(source, str | PathLike | bytes):
        yield ImagePages(source)
        return
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
            content = file.read(1024)
            is_pdf = b"%PDF-" in content and not content.startswith(_IMAGE_STARTS)
            # A pipe can be read only once.
            if is_pdf or not file.seekable():
                source = content + file.read(MAX_PDF_BYTES)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error
    if not is_pdf:
        yield ImagePages(source)
        return
    assert isinstance(source, bytes)
    if len(source) > MAX_PDF_BYTES:
        raise InputError(f"{name} is larger than {MAX_PDF_BYTES // 10**6} MB: save the table's page alone")
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(source)) as document:
            yield PdfPages(document)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
        cause = "it needs a password: save a copy without one" if is_locked else "the PDF is damaged"
        raise InputError(f"cannot read {name}: {cause}") from error
