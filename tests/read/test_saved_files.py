"""The dataset's tables, saved as people save them, through `highlightbench read`."""

import io
import json
from functools import cache

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

import highlightbench as hb
from highlightbench.cli import main


def transparent(image, path):
    """White becomes clear, and the colours are such that the picture on white is unchanged."""
    ink = 255 - np.asarray(image, float)
    alpha = ink.max(axis=2, keepdims=True)
    colours = (255 - 255 * ink / alpha.clip(1)) * (alpha > 0)
    Image.fromarray(np.dstack([colours, alpha]).round().astype(np.uint8)).save(path)


def sideways(image, path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    image.rotate(90, expand=True).save(path, quality=95, exif=exif)


SAVERS = {
    "transparent.png": transparent,
    "sideways.jpg": sideways,
    "palette.gif": Image.Image.save,
    "lossy.webp": Image.Image.save,
    "cmyk.jpg": lambda image, path: image.convert("CMYK").save(path, quality=95),
    "lzw.tiff": lambda image, path: image.save(path, compression="tiff_lzw"),
    "16-bit.png": lambda image, path: cv2.imwrite(path, np.asarray(image, np.uint16)[..., ::-1] * 257),
}


def without_boxes(graph):
    return graph | {"cells": [cell | {"box": None} for cell in graph["cells"]]}


@cache
def clean_reading(png):
    return without_boxes(hb.read_table(png).to_dict())


@pytest.mark.parametrize("name", SAVERS)
def test_a_saved_file_gives_the_same_cells_and_markups(validation_tables, name, tmp_path, capsys):
    for png, _ in validation_tables[:2]:
        SAVERS[name](Image.open(io.BytesIO(png)).convert("RGB"), tmp_path / name)
        assert main(["read", str(tmp_path / name), "--json"]) == 0
        assert without_boxes(json.loads(capsys.readouterr().out)) == clean_reading(png)
