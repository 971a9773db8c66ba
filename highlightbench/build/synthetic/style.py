"""How an invented table looks: typeface, size, rules and fills."""

from dataclasses import dataclass
from random import Random

from ...table import Docgraph
from .palette import COLORS, HEADER_TINTS

# The first three come with typst, the others with matplotlib.
TYPEFACES = (
    "New Computer Modern",
    "Libertinus Serif",
    "DejaVu Sans Mono",
    "STIXGeneral",
    "DejaVu Sans",
    "DejaVu Serif",
)
# A typeface that comes in every weight from 100 to 900.
VARIABLE_TYPEFACE = "Roboto"
_TYPEFACE_WEIGHTS = (5, 4, 1, 6, 4, 2)

# `regular`, `bold`, `italic`, or a weight as CSS numbers it.
Face = str | int


@dataclass(frozen=True)
class Style:
    """Lengths are in ems but for `size`, the pixels of an em: 10-point type is 16 at 115 dpi, 32 at 230."""

    typeface: str
    size: int
    row_height: float
    padding: float
    margin: float
    rules: str  # `booktabs`, `partial`, `horizontal` or `grid`
    align: str
    small_spreads: bool
    centered_sections: bool
    header_tint: str | None
    striped: bool
    # The exact colour for each colour name of each markup.
    colors: dict[str, dict[str, str]]
    bold: Face = "bold"
    # In pixels, where it does not follow from the size.
    underline: float | None = None
    # The colour of each step of shade and the weight of each step of type, from the lightest.
    shades: tuple[str, ...] = ()
    weights: tuple[int, ...] = ()
    caption_above: bool = True
    exact_colors: bool = False


def choose_style(rng: Random, graph: Docgraph, small: bool = False) -> Style:
    typeface = rng.choices(TYPEFACES, _TYPEFACE_WEIGHTS)[0]
    largest = 24 if small or len(graph.cells) > 150 else 32
    # DejaVu is about a sixth larger than the others at one size.
    size = round(rng.randint(17, largest) * (0.86 if "DejaVu" in typeface else 1))
    gray = any(cell.highlight == "gray" for cell in graph.cells)
    plain = small or gray
    colors = {kind: {name: rng.choice(options) for name, options in COLORS[kind].items()} for kind in COLORS}
    if any(cell.highlight and cell.color for cell in graph.cells):
        colors["highlight"] = {name: options[0] for name, options in COLORS["highlight"].items()}
    return Style(
        typeface=typeface,
        size=size,
        row_height=rng.uniform(1.45, 1.85),
        padding=rng.uniform(0.5, 0.95),
        margin=rng.uniform(0.4, 1.2),
        rules=rng.choice(
            ["booktabs", "booktabs", "booktabs", "partial", "partial", "horizontal", "grid", "grid"]
        ),
        align=rng.choice(["center", "center", "right"]),
        small_spreads=rng.random() < 0.35 and size >= 21,
        centered_sections=rng.random() < 0.4,
        header_tint=rng.choice(HEADER_TINTS) if not plain and rng.random() < 0.14 else None,
        striped=not plain and not graph.groups and rng.random() < 0.18,
        colors=colors,
    )
