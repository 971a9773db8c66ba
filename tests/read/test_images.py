import io

import numpy as np
import pytest
from PIL import Image

from highlightbench.errors import InputError
from highlightbench.images import open_image

GRAYS = np.array([[0, 64, 128], [192, 255, 255]], np.uint8)


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def on_nothing():
    black = Image.new("RGBA", (3, 2))
    black.putalpha(Image.fromarray(255 - GRAYS))
    return black


def sideways():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(Image.fromarray(np.rot90(GRAYS)), exif=exif)


@pytest.mark.parametrize(
    "file",
    [
        saved(Image.fromarray(GRAYS)),
        saved(on_nothing()),
        saved(on_nothing().convert("LA")),
        saved(on_nothing().quantize()),
        saved(Image.fromarray(GRAYS).convert("CMYK"), "TIFF"),
        saved(Image.fromarray(GRAYS.astype(np.uint16) * 257)),
        saved(Image.fromarray((GRAYS.astype(np.uint16) * 257).astype(">u2")), "TIFF"),
        saved(Image.fromarray(GRAYS.astype(np.float32) / 255), "TIFF"),
        saved(Image.fromarray(GRAYS), "WEBP", lossless=True),
        sideways(),
    ],
    ids=["gray", "rgba", "la", "palette", "cmyk", "16-bit", "big-endian", "float", "webp", "exif"],
)
def test_every_form_gives_the_same_pixels_however_often_it_is_opened(file):
    for image in (open_image(file), open_image(open_image(file)), open_image(Image.open(io.BytesIO(file)))):
        assert image.mode == "RGB"
        assert np.array_equal(np.asarray(image), np.dstack([GRAYS] * 3))


def test_the_callers_image_is_left_alone():
    image = Image.new("RGB", (2, 2))
    image.info["dpi"] = (72, 72)
    assert open_image(image).info == {}
    assert image.info == {"dpi": (72, 72)}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"%PDF-1.5", "not an image"),
        (b"", "not an image"),
        (saved(Image.effect_noise((64, 64), 50))[:900], "truncated"),
        (saved(Image.new("1", (9000, 9000))), "9000 x 9000"),
        ("nowhere.png", "nowhere.png: No such file"),
        (7, "not int"),
    ],
    ids=["pdf", "empty", "truncated", "huge", "absent", "number"],
)
def test_a_refusal_names_its_cause(source, cause):
    with pytest.raises(InputError, match=cause):
        open_image(source)
