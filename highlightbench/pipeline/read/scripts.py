"""A superscript that stands over a subscript, which no recogniser of lines can read."""

import cv2
import numpy as np

_ENLARGEMENT = 1.3


def with_scripts_in_turn(ink: np.ndarray, unit: float) -> np.ndarray:
    """A line that ends in such a pair, with both set on the baseline, the superscript first."""
    if len(ink) < 1.35 * unit + 2:
        return ink
    _, _, parts, _ = cv2.connectedComponentsWithStats((ink > 0.3 * ink.max()).view(np.uint8))
    lefts, tops, widths, heights, _ = parts[1:].T
    first = np.where(heights > 0.6 * unit, lefts, ink.shape[1]).argmin()
    baseline = tops[first] + heights[first]
    if baseline < 0.9 * unit or len(ink) - baseline < 0.15 * unit + 1:
        return ink
    # The scripts begin where nothing more stands on the baseline, and have a waist between them.
    stands = (abs(tops + heights - baseline) < 0.1 * unit) & (heights > 0.4 * unit)
    start = int((lefts + widths)[stands].max(initial=0))
    highest = round(baseline - 0.8 * unit)
    profile = ink[highest : round(baseline - 0.25 * unit), start:].sum(axis=1)
    if not start or not profile.size:
        return ink
    waist = highest + int(profile.argmin())
    scripts = [_tight(ink[:waist, start:]), _tight(ink[waist + 1 :, start:])]
    if profile.min() > 200 or any(min(script.shape) < 2 or len(script) < 0.35 * unit for script in scripts):
        return ink
    if (
        max(map(len, scripts)) > 0.95 * unit
        or not (ink[:waist, start:].max(axis=0).astype(int) * ink[waist:, start:].max(axis=0) > 100**2).any()
    ):
        return ink
    parts = [ink[:, :start]]
    for script in scripts:
        larger = cv2.resize(script, None, fx=_ENLARGEMENT, fy=_ENLARGEMENT, interpolation=cv2.INTER_CUBIC)[
            -baseline:
        ]
        parts.append(np.pad(larger, ((baseline - len(larger), len(ink) - baseline), (1, 1))))
    return np.hstack(parts)


def _tight(ink: np.ndarray) -> np.ndarray:
    left, top, width, height = cv2.boundingRect((ink > 70).view(np.uint8))
    return ink[top : top + height, left : left + width]
