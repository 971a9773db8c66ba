"""Images as people save them, opened as upright RGB on white."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from typing import TypeAlias

from PIL import Image, ImageOps, UnidentifiedImageError

from .errors import InputError

ImageSource: TypeAlias = "str | PathLike[str] | bytes | Image.Image"

# An A4 page at 600 dpi has 35 million.
MAX_PIXELS = 64_000_000
# Pillow's other readers include one that starts Ghostscript.
_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF", "JPEG2000")


def open_image(source: ImageSource, page: int = 1) -> Image.Image:
    """The picture as a viewer shows it: a new RGB image with no metadata, so never turned twice."""
    with _opened(source) as (image, name):
        if page > 1:
            image.seek(page - 1)
        return _upright_rgb(image, name)


def count_pages(source: ImageSource) -> int:
    """Only a TIFF file has several. The frames of an animation are no pages."""
    with _opened(source) as (image, _):
        return getattr(image, "n_frames", 1) if image.format == "TIFF" and image is not source else 1


@contextmanager
def _opened(source: ImageSource) -> Iterator[tuple[Image.Image, str]]:
    if not isinstance(source, str | PathLike | bytes | Image.Image):
        raise InputError(f"an image is a path, bytes or a PIL image, not {type(source).__name__}")
    name = str(source) if isinstance(source, str | PathLike) else "the image"
    try:
        if isinstance(source, Image.Image):
            yield source, name
            return
        file = io.BytesIO(source) if isinstance(source, bytes) else source
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(file, formats=_FORMATS) as image,
        ):
            yield image, name
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(f"{name} has more than {MAX_PIXELS:,} pixels: crop it or scale it down") from error
    except UnidentifiedImageError as error:
        raise InputError(f"{name} is not an image in one of these formats: {', '.join(_FORMATS)}") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error


def _upright_rgb(image: Image.Image, name: str) -> Image.Image:
    if not 0 < image.width * image.height <= MAX_PIXELS:
        raise InputError(
            f"{name} is {image.width} x {image.height}, and an image may have 1 to {MAX_PIXELS:,} pixels"
        )
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I") or image.mode == "F":
        image = _eight_bit(image)
    if image.has_transparency_data:
        layer = image if image.mode == "RGBA" else image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    elif image.mode != "RGB":
        image = image.convert("RGB")
    image.info = {}
    return image


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deep grays at 255 instead of scaling them."""
    deep = image.convert("F")
    brightest = deep.getextrema()[1]
    assert not isinstance(brightest, tuple)
    white = 65535 if image.mode.startswith("I;16") or brightest > 255 else 255 if brightest > 1 else 1
    return deep.point(lambda value: value * (255 / white) + 0.5).convert("L")
