"""The coloured boxes that PDF viewers draw round links, which are no part of a table."""

import cv2
import numpy as np

from .shapes import components, extents, rectangle


def without_link_boxes(rgb: np.ndarray, unit: float) -> np.ndarray:
    """The picture with each thin, vivid frame that fits a text closely painted out."""
    red, green, blue = cv2.split(rgb)
    brightest = cv2.max(cv2.max(red, green), blue)
    chroma = cv2.subtract(brightest, cv2.min(cv2.min(red, green), blue))
    if chroma.max() < 50:
        return rgb
    thin = cv2.morphologyEx(chroma, cv2.MORPH_TOPHAT, rectangle(0.25 * unit + 3, 0.25 * unit + 3))
    vivid = ((thin > 40) & (brightest > 150)).view(np.uint8)
    frames: np.ndarray = np.zeros_like(vivid)
    for kernel in (rectangle(0.6 * unit, 1), rectangle(1, 0.9 * unit)):
        # Text that crosses a frame breaks it.
        mended = cv2.morphologyEx(vivid, cv2.MORPH_CLOSE, kernel[:5, :5])
        frames = cv2.max(frames, cv2.morphologyEx(mended, cv2.MORPH_OPEN, kernel))
    frames = cv2.dilate(frames, rectangle(3, 3))
    cleaned = rgb.copy()
    for left, top, width, height in extents(frames).tolist():
        area = np.s_[top : top + height, left : left + width]
        if min(width, height) > unit and _hugs_text(frames[area], brightest[area] < 150, unit):
            paper = np.median(rgb[area][(frames[area] == 0) & (brightest[area] >= 150)], axis=0)
            stained = (frames[area] > 0) & (thin[area] > 8)
            # In its own brightest channel a frame is invisible, and the text under it is not.
            cleaned[area][stained] = np.minimum(brightest[area][stained][:, None], paper)
    return cleaned


def _hugs_text(frame: np.ndarray, text: np.ndarray, unit: float) -> bool:
    """Whether a frame has a hole that one line of text fills from end to end, as no cell of a grid is."""
    for left, top, width, height, area in components(frame == 0).tolist():
        is_inside = min(left, top) > 0 and left + width < frame.shape[1] and top + height < len(frame)
        inked = np.flatnonzero(text[top : top + height, left : left + width].any(axis=0))
        is_box = is_inside and 0.5 * unit < height < 2 * unit and 0.8 * width * height < area
        if (
            is_box
            and len(inked)
            and max(inked[0], width - 1 - inked[-1]) < 0.35 * unit
            and not text[frame == 0].all()
        ):
            return True
    return False
