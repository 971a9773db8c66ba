"""The executor against a second, plain calculation on lists of integers."""

from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from highlightbench.subtasks import SUBTASKS, Slots
from highlightbench.table import Cell, Docgraph, Filter, Unanswerable, execute

quick = settings(derandomize=True, max_examples=120, deadline=None)
BOLD = (Filter("bold"),)
OFFSETS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


@dataclass
class Plain:
    """A table as tenths, with a chosen cell."""

    tenths: list
    bold: list
    row: int
    column: int
    arrow: str

    def text(self, row, column):
        inside = 0 <= row < len(self.tenths) and 0 <= column < len(self.tenths[0])
        return (
            f"{self.tenths[row][column] / 10:.1f}"
            if inside and self.tenths[row][column] is not None
            else None
        )

    def filled(self, only_bold=False):
        """(tenths, row) down the chosen column."""
        return [
            (line[self.column], row)
            for row, line in enumerate(self.tenths)
            if line[self.column] is not None and (self.bold[row][self.column] or not only_bold)
        ]

    def bold_cells(self):
        return [(r, c) for r, line in enumerate(self.bold) for c, bold in enumerate(line) if bold]

    def ask(self, subtask, **slots):
        cells = [Cell(0, 0, text="Method")]
        cells += [Cell(0, c + 1, text=f"C{c}", arrow=self.arrow) for c in range(len(self.tenths[0]))]
        for r, line in enumerate(self.tenths):
            cells.append(Cell(r + 1, 0, text=f"R{r}"))
            for c in range(len(line)):
                text = self.text(r, c)
                printed = "–" if text is None else text.replace("-", "−") + ["", "%", " ± 0.3"][c % 3]
                cells.append(Cell(r + 1, c + 1, text=printed, bold=self.bold[r][c]))
        try:
            return execute(
                SUBTASKS[subtask].plan(Slots(**slots)), Docgraph((0, 0), 1, 1, tuple(cells))
            ).answer
        except Unanswerable:
            return None


@st.composite
def tables(draw):
    rows, columns = draw(st.integers(2, 6)), draw(st.integers(1, 4))
    value = st.one_of(st.integers(-40, 40), st.integers(-900, 900), st.none())
    tenths = [[draw(value) for _ in range(columns)] for _ in range(rows)]
    bold = [[v is not None and draw(st.booleans()) for v in line] for line in tenths]
    chosen = draw(st.integers(0, rows - 1)), draw(st.integers(0, columns - 1))
    return Plain(tenths, bold, *chosen, draw(st.sampled_from(["up", "down"])))


def leaders(pairs, count, largest):
    """The keys of the first pairs by number, or None where there are too few or a tie."""
    numbers = sorted((number for number, _ in pairs), reverse=largest)[: count + 1]
    if len(numbers) < count or len(set(numbers)) < len(numbers):
        return None
    return [dict(pairs)[number] for number in numbers[:count]]


@quick
@given(tables())
def test_grounding(t):
    marked = t.bold_cells()
    assert t.ask("marked_value_listing", marks=BOLD) == {"values": [t.text(*cell) for cell in marked]}
    assert t.ask("marker_counting", marks=BOLD) == {"count": len(marked)}
    assert t.ask("marked_column_listing", marks=BOLD) == {"columns": sorted({f"C{c}" for _, c in marked})}
    named = {"rows": (f"R{t.row}",), "column": f"C{t.column}"}
    assert t.ask("bold_presence", **named) == {"present": t.bold[t.row][t.column]}
    assert t.ask("underline_presence", **named) == {"present": False}


@quick
@given(tables(), st.integers(-50, 50), st.booleans())
def test_retrieval_and_missingness(t, threshold, only_bold):
    column, marks = f"C{t.column}", BOLD if only_bold else ()
    for comparison, sign in (("above", 1), ("below", -1)):
        rows = [f"R{row}" for n, row in t.filled(only_bold) if sign * (n - threshold) > 0]
        slots = {"column": column, "marks": marks, "comparison": comparison, "number": str(threshold / 10)}
        assert t.ask("value_filtering", **slots) == {"rows": rows}
    value = t.text(t.row, t.column)
    assert t.ask("cell_retrieval", rows=(f"R{t.row}",), column=column) == {"value": value}
    assert t.ask("cell_missingness", rows=(f"R{t.row}",), column=column) == {"missing": value is None}
    gaps = [f"R{row}" for row, line in enumerate(t.tenths) if line[t.column] is None]
    assert t.ask("column_missingness", column=column) == {"rows": gaps}
    anchors = {row for row, _ in t.bold_cells()}
    expected = {"value": t.text(min(anchors), t.column)} if len(anchors) == 1 else None
    assert t.ask("color_anchor_retrieval", column=column, marks=BOLD) == expected


@quick
@given(tables(), st.sampled_from(sorted(OFFSETS)), st.integers(1, 2))
def test_relations(t, direction, steps):
    around = {name: t.text(t.row + dr, t.column + dc) for name, (dr, dc) in OFFSETS.items()}
    assert t.ask("neighbor_indexing", rows=(f"R{t.row}",), column=f"C{t.column}") == around

    def walked(starts):
        if len(starts) != 1:
            return None
        row, column = (at + steps * by for at, by in zip(starts[0], OFFSETS[direction], strict=True))
        inside = 0 <= row < len(t.tenths) and 0 <= column < len(t.tenths[0])
        return {"value": t.text(row, column)} if inside else None

    way = {"direction": direction, "steps": steps}
    starts = [(row, t.column) for _, row in t.filled(only_bold=True)]
    assert t.ask("marker_anchor_neighbor", column=f"C{t.column}", marks=BOLD, **way) == walked(starts)
    if value := t.text(t.row, t.column):
        starts = [
            (r, c) for r, line in enumerate(t.tenths) for c in range(len(line)) if t.text(r, c) == value
        ]
        assert t.ask("neighbor_value_tracing", number=value, **way) == walked(starts)


@quick
@given(tables(), st.booleans(), st.integers(1, 3))
def test_ranking(t, largest, top):
    slots = {"column": f"C{t.column}", "order": "largest" if largest else "smallest"}
    rows = leaders(t.filled(), 1, largest)
    assert t.ask("extremum_reasoning", **slots) == (
        rows and {"row": f"R{rows[0]}", "value": t.text(rows[0], t.column)}
    )
    rows = leaders(t.filled(), top, largest)
    assert t.ask("rank_selection", top=top, **slots) == (rows and {"ranking": [f"R{row}" for row in rows]})
    rows = leaders(t.filled(only_bold=True), 1, t.arrow == "up")
    assert t.ask("best_selection", column=slots["column"], marks=BOLD) == (rows and {"row": f"R{rows[0]}"})
    cells = leaders([(t.tenths[r][c], (r, c)) for r, c in t.bold_cells()], 1, True)
    assert t.ask("argmax_reasoning", marks=BOLD) == (
        cells and {"row": f"R{cells[0][0]}", "column": f"C{cells[0][1]}"}
    )
    marked = t.filled(only_bold=True)
    expected = (
        {"consistent": marked[0][0] == (max if largest else min)(t.filled())[0]} if len(marked) == 1 else None
    )
    assert t.ask("consistency_probing", marks=BOLD, **slots) == expected


@quick
@given(tables(), st.integers(0, 3))
def test_arithmetic(t, decimals):
    column, terms = f"C{t.column}", [n for n, _ in t.filled(only_bold=True)]
    for function, divisor in (("sum", 10), ("mean", 10 * len(terms))):
        answer = t.ask("grouped_aggregation", column=column, marks=BOLD, function=function, decimals=decimals)
        if terms:
            rounded = (Decimal(sum(terms)) / divisor).quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)
            assert answer == {"value": str(rounded + 0)}
        else:
            assert answer is None
    first, second = t.tenths[0][t.column], t.tenths[1][t.column]
    expected = None
    if None not in (first, second) and first != second:
        expected = {"row": "R0" if first > second else "R1", "difference": f"{abs(first - second) / 10:.1f}"}
    assert t.ask("pairwise_comparison", rows=("R0", "R1"), column=column) == expected


def column_of(*texts):
    cells = [Cell(0, 0, text="Method"), Cell(0, 1, text="A")]
    for row, text in enumerate(texts, 1):
        section = text.startswith("#")
        cells += (
            [Cell(row, 0, column_span=2, text=text)]
            if section
            else [Cell(row, 0, text=f"R{row}"), Cell(row, 1, text=text)]
        )
    return Docgraph((0, 0), 1, 1, tuple(cells))


@pytest.mark.parametrize(
    ("texts", "subtask", "slots", "answer", "caveat"),
    [
        (
            ["0.1", "0.2"],
            "grouped_aggregation",
            Slots(function="mean", decimals=1),
            {"value": "0.2"},
            "rounding half",
        ),
        (["1", "–"], "grouped_aggregation", Slots(function="mean", decimals=0), {"value": "1"}, "left out"),
        (
            ["86M", "1.2B"],
            "rank_selection",
            Slots(order="largest", top=1),
            {"ranking": ["R2"]},
            "plain number",
        ),
        (["1", "OOM"], "column_missingness", Slots(column="A"), {"rows": []}, "may or may not"),
        (
            ["1", "#Big", "2"],
            "neighbor_value_tracing",
            Slots(number="1", direction="down"),
            {"value": "2"},
            "section",
        ),
    ],
)
def test_a_judgement_call_is_answered_with_a_caveat(texts, subtask, slots, answer, caveat):
    execution = execute(SUBTASKS[subtask].plan(slots), column_of(*texts))
    assert execution.answer == answer
    assert caveat in " ".join(execution.caveats)


def test_the_trace_shows_each_steps_cells():
    plan = SUBTASKS["pairwise_comparison"].plan(Slots(rows=("R1", "R3"), column="A"))
    trace = [step.to_dict() for step in execute(plan, column_of("1.5", "9", "4")).trace]
    assert [(step["step"]["op"], step["cells"], step["result"]) for step in trace] == [
        ("select", [[1, 1], [3, 1]], None),
        ("rank", [[3, 1], [1, 1]], None),
        ("aggregate", [[3, 1], [1, 1]], "2.5"),
    ]


def test_an_unknown_label_is_named():
    with pytest.raises(Unanswerable, match="no columns are called 'B'"):
        execute(SUBTASKS["column_missingness"].plan(Slots(column="B")), column_of("1"))
