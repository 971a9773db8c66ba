"""The ladder's fills and inks. tests/build/test_ladder.py measures their distances on the stored pixels."""

import numpy as np
from PIL import ImageColor

# Yellow, green, blue, pink and gray at each level: about 30, 14, 8, 5, 3.3 and 2.3 from white in CIEDE2000.
FILLS = (
    ("#ffe600", "#50e65a", "#46b4ff", "#ff6ebe"),
    ("#fffbd4", "#e2fbe4", "#c5e7ff", "#ffe2f2", "#c0c0c0"),
    ("#fffdea", "#f1fdf1", "#e2f3ff", "#fff0f8", "#d9d9d9"),
    ("#fffef3", "#f6fef6", "#eef8ff", "#fff7fc", "#e6e6e6"),
    ("#fffef7", "#f9fefa", "#f4fbff", "#fffafd", "#efefef"),
    ("#fffef9", "#fcfffc", "#f8fcff", "#fffbfd", "#f4f4f4"),
)
# Blue, red, green and purple at each level: about 43, 30, 23, 17, 12 and 8 from black.
INKS = (
    ("#0032ff", "#dc0000", "#008700", "#9614dc"),
    ("#001b8b", "#7a0000", "#004c00", "#520b79"),
    ("#000e49", "#420000", "#002d00", "#29053c"),
    ("#00092e", "#280000", "#001d00", "#180324"),
    ("#000620", "#1e0000", "#001500", "#12021a"),
    ("#000417", "#150000", "#000e00", "#0d0213"),
)
# Twelve even steps of one hue, 3.5 to 3.9 apart. Black text on the darkest keeps a contrast of 4.8.
RAMPS = {
    "blue": "e8f3ff d9e9fc c9dff9 b8d4f5 a6c9f1 94beee 82b2ea 6fa7e6 5d9be2 4c90de 3a85db 2a7bd7",
    "green": "eafae8 daf2da c9e9ca b6dfb9 a2d4a7 8ec995 7abf83 66b472 52aa60 3ea04e 2b963d 1a8c2d",
    "orange": "fff3e4 fbe7d2 f6dbbe f1ceaa ecc096 e7b281 e2a56b dd9757 d88941 d37b2c cd6d16 c86002",
    "purple": "f7eeff f1e3fd ead7fb e3caf8 dbbcf5 d3aef3 ca9ff0 c290ed b981ea b172e7 a864e4 a056e1",
}


def ramp(hue: str, steps: int) -> tuple[str, ...]:
    """So many evenly spaced shades of a hue, from its lightest to its darkest."""
    known = np.array([ImageColor.getrgb(f"#{color}") for color in RAMPS[hue].split()])
    places = np.linspace(0, len(known) - 1, steps)
    channels = [np.interp(places, range(len(known)), channel) for channel in known.T]
    return tuple(f"#{bytes(map(round, rgb)).hex()}" for rgb in zip(*channels, strict=True))
