"""One table of a page, cut out and scanned again."""

import numpy as np
from PIL import ImageOps

from ...table import Box
from .documents import ImagePages, PdfPages
from .regions import Region
from .scan import Scan, margin_color, scan

# The height of a digit, in pixels, at which a PDF's tables are drawn.
_BEST_UNIT = 22


def close_up(pages: ImagePages | PdfPages, number: int, whole: Scan, region: Region) -> Scan:
    """The region alone, scanned at the size of its own type."""
    page, margin = whole.sheet.page, round(1.3 * whole.sheet.unit)
    left, top, right, bottom = region.box
    # Nothing of a table lies beyond its first and last rule.
    above, below = (2 if edge in region.rules[:, :2] else margin for edge in (top, bottom))
    left, top, right, bottom = page.on_image((left - margin, top - above, right + margin, bottom + below))
    box = max(left, 0), max(top, 0), min(right, whole.picture.width), min(bottom, whole.picture.height)
    picture = whole.picture.crop(box)
    paper = margin_color(whole.picture if pages.is_drawn else picture)
    if isinstance(pages, PdfPages) and not whole.skew:
        heights = [phrase.bottom - phrase.top for line in region.lines for phrase in line]
        zoom = float(np.clip(_BEST_UNIT / (np.quantile(heights, 0.3) * page.shrink), 1, 5))
        unturned = _unturned(box, whole.picture.size, whole.turns)
        picture = pages.enlarged(number, unturned, zoom).rotate(90 * whole.turns, expand=True)
    # The margin may reach into a caption, or into the next column.
    zoom, own = picture.width / (box[2] - box[0]), {phrase for line in region.lines for phrase in line}

    def on_picture(inner: Box, margin: float) -> Box:
        corners = np.add(page.on_image(inner), [-margin, -margin, margin, margin]) - [*box[:2], *box[:2]]
        return tuple((zoom * corners).round().astype(int).tolist())

    table = picture.crop(inside := on_picture(region.box, 0))
    for phrase in (phrase for line in whole.lines for phrase in line if phrase not in own):
        picture.paste(paper, on_picture(phrase.box, 2 * page.shrink))
    picture.paste(table, inside)
    close = scan(ImageOps.expand(picture, margin, paper), is_straight=region.kind != "table")
    return (
        close
        if pages.is_drawn or close.turns or close.skew
        else close.within(whole.picture, (box[0] - margin, box[1] - margin))
    )


def _unturned(box: Box, size: tuple[int, int], turns: int) -> Box:
    """Where a box was before its picture, now of this size, was turned anticlockwise."""
    for _ in range(turns):
        left, top, right, bottom = box
        box, size = (size[1] - bottom, left, size[1] - top, right), (size[1], size[0])
    return box
