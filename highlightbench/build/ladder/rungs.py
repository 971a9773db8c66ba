"""What each level of each dial looks like, and which questions it gets. `dials.py` has the same in words."""

from dataclasses import dataclass, field, replace

from ...dials import LEVELS
from .colors import FILLS, INKS

# A subtask, with `@table` or `@column` where its scope is set, and `|` between those that take turns.
Questions = tuple[str, ...]

_ONE_MARK: Questions = (
    "marked_cell_value",
    "marked_cell_location",
    "color_anchor_retrieval",
    "marker_anchor_neighbor",
    "highlight_presence|marked_column_listing",
)
_FEW_MARKS: Questions = (
    "marked_cell_value",
    "marked_value_listing@table",
    "marked_row_listing",
    "marker_counting@table|marker_anchor_neighbor",
    "argmax_reasoning",
)
_MANY_MARKS: Questions = (
    "marker_counting@table",
    "marked_value_listing@table|marked_row_listing",
    "combined_markup_counting@table|combined_markup_listing@table",
    "marker_anchor_neighbor",
    "argmax_reasoning",
)
_ONE_A_COLUMN: Questions = (
    "markup_audit",
    "consistency_probing",
    "marked_value_listing@table",
    "marked_cell_value",
    "marker_anchor_neighbor",
)
_TWO_STEPS: Questions = (
    "grade_matching",
    "grade_counting",
    "grade_extremum",
    "grade_extremum",
    "grade_argmax",
)
_MANY_STEPS: Questions = (
    "grade_matching",
    "grade_counting",
    "grade_extremum|grade_matching",
    "grade_counting|grade_ordering",
    "grade_argmax",
)
_ORDERED_STEPS: Questions = (
    "grade_audit",
    "grade_matching",
    "grade_counting",
    "grade_matching",
    "grade_counting",
)
_CHAINS: tuple[Questions, ...] = (
    ("marked_row_listing",) * 3 + ("marked_value_listing@column",) * 2,
    (
        "chained_filtering",
        "chained_lookup",
        "chained_calculation",
        "combined_markup_listing@column",
        "caption_markup_listing",
    ),
    ("chained_filtering", "chained_filtering", "chained_lookup", "chained_lookup", "chained_calculation"),
    ("chained_filtering", "chained_lookup", "chained_lookup", "chained_calculation", "chained_calculation"),
    *[("chained_lookup",) * 2 + ("chained_calculation",) * 3] * 2,
)


@dataclass(frozen=True)
class Rung:
    """One level of one dial. The defaults are easy: a small table in large type, with vivid marks."""

    rows: int = 6
    columns: int = 4
    size: int = 24
    # The markups, and from how few to how many cells have each.
    kinds: tuple[str, ...] = ()
    marks: tuple[int, int] = (2, 7)
    questions: Questions = _FEW_MARKS
    # Eight tables in nine are smaller still, with one marked cell and this one question. So a model that sees
    # the mark, but can do no more than read it, passes the rung.
    lookup: str | None = "marked_cell_value"
    # Of the other tables, every fourth is marked as its values suggest, with mistakes, and gets these.
    audit: Questions = _ONE_A_COLUMN
    fills: tuple[str, ...] = FILLS[0]
    inks: tuple[str, ...] = INKS[0]
    bold: int = 900
    underline: float = 3
    # Rules other than booktabs', and how tight the rows are between them.
    rules: str | None = None
    row_height: float | None = None
    shades: int = 0
    weights: tuple[int, ...] = ()
    operations: int = 1
    # Whether a caption says what the markups mean, and chains name them only by that.
    legend: bool = False
    definitions: dict[str, str] = field(default_factory=dict)

    def for_lookup(self) -> "Rung":
        assert self.lookup
        rows, columns = min(self.rows, 4), min(self.columns, 3)
        return replace(self, rows=rows, columns=columns, marks=(1, 1), questions=(self.lookup,), audit=())


_FOUR_KINDS = ("highlight", "bold", "underline", "color")
_SIZE = (
    Rung(3, 2, 32, ("highlight",), (1, 1), _ONE_MARK, audit=()),
    Rung(6, 4, 26, _FOUR_KINDS[:2], (2, 6), lookup=None),
    Rung(12, 6, 21, _FOUR_KINDS[:3], (6, 14), _MANY_MARKS, lookup=None),
    Rung(20, 9, 18, _FOUR_KINDS, (12, 24), _MANY_MARKS, lookup=None),
    Rung(32, 12, 16, _FOUR_KINDS, (24, 40), _MANY_MARKS, lookup=None),
    Rung(44, 16, 15, (*_FOUR_KINDS, "arrow"), (42, 58), _MANY_MARKS, lookup=None),
)
_FILL = Rung(
    kinds=("highlight",),
    definitions={"highlight": "A highlight is any background other than pure white, however faint."},
)
_WEIGHT = Rung(kinds=("bold",), definitions={"bold": "Bold is any type that is heavier than the row labels."})
_UNDERLINE = Rung(
    kinds=("underline",), definitions={"underline": "The table's own rules are not underlines."}
)
_INK = Rung(kinds=("color",), definitions={"color": "Any text that is not pure black counts as colored."})
# Rows, columns and size of type at each level of the two graded dials.
_GRADED_TABLES = ((4, 3, 26), (6, 4, 24), (8, 6, 22), (12, 8, 20), (18, 10, 18), (28, 12, 16))
_WEIGHTS = (
    (400, 900),
    (400, 700),
    (300, 500, 900),
    (300, 400, 600, 900),
    (300, 400, 500, 700, 900),
    (200, 300, 400, 500, 700, 900),
)


def _graded(level: int, shades: int = 0, weights: tuple[int, ...] = ()) -> Rung:
    steps = shades or len(weights)
    grade, noun = ("shade", "background shades") if shades else ("weight", "font weights")
    return Rung(
        *_GRADED_TABLES[level - 1],
        questions=_TWO_STEPS if steps == 2 else _MANY_STEPS,
        lookup="graded_cell_value" if level == 1 else None,
        audit=_ORDERED_STEPS,
        shades=shades,
        weights=weights,
        definitions={grade: f"The data cells have {steps} different {noun}."},
    )


def _chained(level: int) -> Rung:
    """Each condition needs rows to drop, so longer chains get longer tables."""
    rows = min(16, 3 + 3 * level)
    return Rung(
        rows,
        size=24 if level == 1 else 20,
        kinds=_FOUR_KINDS[:3],
        marks=(round(1.4 * rows), 2 * rows),
        questions=_CHAINS[level - 1],
        lookup="marked_cell_value" if level == 1 else None,
        audit=(),
        operations=level,
        legend=level not in (1, 3),
    )


_DIALS: dict[str, tuple[Rung, ...]] = {
    "size": _SIZE,
    "fill": tuple(replace(_FILL, fills=fills) for fills in FILLS),
    "weight": tuple(
        replace(_WEIGHT, bold=bold, size=size)
        for bold, size in ((900, 24), (800, 24), (700, 24), (600, 24), (500, 24), (500, 12))
    ),
    "underline": (
        replace(_UNDERLINE, underline=4),
        replace(_UNDERLINE, underline=2),
        replace(_UNDERLINE, underline=1),
        replace(_UNDERLINE, underline=1, rules="horizontal", row_height=1.45),
        replace(_UNDERLINE, underline=1, rules="grid", row_height=1.25, size=18),
        replace(_UNDERLINE, underline=0.4, rules="grid", row_height=1.25, size=15),
    ),
    "ink": tuple(replace(_INK, inks=inks) for inks in INKS),
    "shades": tuple(_graded(level, shades=steps) for level, steps in enumerate((2, 3, 4, 6, 8, 12), 1)),
    "weights": tuple(_graded(level, weights=weights) for level, weights in enumerate(_WEIGHTS, 1)),
    "depth": tuple(map(_chained, LEVELS)),
}
RUNGS = {
    (dial, level): rung for dial, rungs in _DIALS.items() for level, rung in zip(LEVELS, rungs, strict=True)
}
