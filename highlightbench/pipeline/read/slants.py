"""Headers that are printed at a slant, to fit over narrow columns."""

import cv2
import numpy as np

from ...table import Box
from .rules import Sheet
from .shapes import extents, rectangle

_FEWEST = 2


def lift_slanted(sheet: Sheet) -> list[tuple[Box, np.ndarray]]:
    """Takes such texts off the sheet's mask. Gives a narrow box over the column of each, and its ink."""
    unit = sheet.unit
    slant = _slant(sheet)
    if slant is None:
        return []
    degrees, top, foot = slant
    band = np.s_[top : round(foot + 0.6 * unit)]
    size = sheet.mask[band].shape[::-1]
    turn = cv2.getRotationMatrix2D((0, 0), -degrees, 1)
    corners = cv2.transform(np.array([[(0, 0), (size[0], 0), (0, size[1]), size]], float), turn)[0]
    turn[:, 2] -= corners.min(axis=0) - 2
    shape = np.ptp(corners, axis=0).astype(int) + 4
    back = cv2.invertAffineTransform(turn)
    ink = cv2.warpAffine(sheet.text[band], turn, shape, flags=cv2.INTER_CUBIC)
    mask = cv2.warpAffine(sheet.mask[band].view(np.uint8), turn, shape)
    reach = round(0.35 * unit)
    found, taken = [], np.zeros_like(mask)
    for left, y, width, height in extents(cv2.dilate(mask, rectangle(2 * reach, 0.2 * unit))).tolist():
        ends = cv2.transform(
            np.array([[(left + reach, y + height / 2), (left + width - reach, y + height / 2)]]), back
        )[0]
        ends = ends[ends[:, 1].argsort()] + (0, top)
        # Level text beside the slanted is tall once it is turned.
        if 0.6 * unit < height < min(1.9 * unit, width - 2 * reach) and abs(ends[1, 1] - foot) < 1.3 * unit:
            area = np.s_[max(y - 1, 0) : y + height + 1, left + reach - 1 : left + width - reach + 1]
            taken[area] = 1
            found.append((ends, ink[area]))
    sheet.mask[band] &= cv2.warpAffine(cv2.dilate(taken, rectangle(3, 3)), back, size) == 0
    # Texts that reach over each other have their feet on their columns, and others their middles.
    spans = np.sort(np.reshape([ends[:, 0] for ends, _ in found], (-1, 2)), axis=0)
    do_overlap = (spans.max(axis=1)[:-1] > spans.min(axis=1)[1:]).any()
    places = [ends[1, 0] if do_overlap else ends[:, 0].mean() for ends, _ in found]
    return [
        ((max(round(x - 0.6 * unit), 0), max(round(ends[0, 1]), 0), round(x + 0.6 * unit), foot), level)
        for x, (ends, level) in zip(places, found, strict=True)
    ]


def _slant(sheet: Sheet) -> tuple[float, int, int] | None:
    """The angle that several long words share, and the top and foot of the band that they stand in."""
    unit = sheet.unit
    smeared = cv2.dilate(sheet.mask.view(np.uint8), rectangle(0.3 * unit, 0.3 * unit))
    words = []
    for outline in cv2.findContours(smeared, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        _, top, _, height = cv2.boundingRect(outline)
        if height > 2.2 * unit:
            first, second, third, _ = cv2.boxPoints(cv2.minAreaRect(outline))
            across, along = sorted((second - first, third - second), key=lambda side: np.hypot(*side))
            degrees = 90 - np.degrees(np.arctan2(along[0], -along[1])) % 180
            if (
                0.7 * unit < np.hypot(*across) < min(2 * unit, 0.5 * np.hypot(*along))
                and 20 < abs(degrees) < 80
            ):
                words.append((degrees, top, top + height))
    if len(words) < _FEWEST:
        return None
    degrees, _, foot = np.median(words, axis=0)
    alike = [word for word in words if abs(word[0] - degrees) < 8 and abs(word[2] - foot) < unit]
    top = min((word[1] for word in alike), default=0)
    # A text of several words is longer than the longest word. Authors choose round angles.
    return (
        (5 * round(degrees / 5), max(round(2 * top - foot), 0), round(foot)) if alike[_FEWEST - 1 :] else None
    )
