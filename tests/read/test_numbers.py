"""No number is silently wrong."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ImageFilter

import highlightbench as hb
from highlightbench.pipeline.read.numbers import Text, likeliest_number, with_decimal_points
from highlightbench.table.values import leading_number, plain_number

NAMES = ["Ant", "Bee", "Cat", "Dog", "Eel", "Fox"]


def table(*columns, header=("Dev", "Test", "All")):
    cells = "[Model], " + "".join(f"[{name}], " for name in header[: len(columns)]) + "table.hline(), "
    for name, *row in zip(NAMES, *columns, strict=False):
        cells += "".join(f"[{text}], " for text in (name, *row))
    return f"#table(columns: {len(columns) + 1}, stroke: none, inset: (x: 8pt), {cells})"


def column(graph, index):
    return graph.block(graph.data_rows, [index])


@pytest.mark.parametrize("dpi", [110, 220])
def test_a_footnote_mark_is_no_digit(typeset, dpi):
    marked = ["$7^3$", "21.4#super[1]", "96#super[a]", "55.0#super[†]", "*30.5*#super[12]", "73"]
    cells = column(hb.read_table(typeset(table(marked), dpi)), 1)
    assert [cell.value for cell in cells] == ["7", "21.4", "96", "55.0", "30.5", "73"]
    assert [cell.note for cell in cells] == ["3", "1", "a", "†", "12", ""]
    assert [cell.bold for cell in cells] == [False] * 4 + [True, False]


def test_exponents_and_small_deviations_are_no_digits(typeset):
    rates, sizes = ["$10^(-3)$", "$5 times 10^(-4)$", "0.01"], ["$2^8$", "$2^10$", "$2^12$"]
    graph = hb.read_table(typeset(table(rates, sizes, ["$84.6_3$", "$71.2_(0.4)$", "66.0"])))
    numbers = [[leading_number(cell.text) for cell in column(graph, index)] for index in (1, 2, 3)]
    assert numbers == [
        list(map(Decimal, texts.split())) for texts in (".001 .0005 .01", "256 1024 4096", "84.6 71.2 66")
    ]


def test_decimal_commas_are_read_as_points(typeset):
    graph = hb.read_table(typeset(table(["0,250", "2,375", "1,500"], ["4.100,25", "88,50", "7,05"])))
    assert [cell.value for cell in graph.data_cells] == [
        "0.250",
        "4100.25",
        "2.375",
        "88.50",
        "1.500",
        "7.05",
    ]
    assert not any(cell.doubtful for cell in graph.cells)


@pytest.mark.parametrize(
    ("columns", "first", "is_doubtful"),
    [
        ([["1,240", "310"]], "1,240", False),
        ([["1,240", "310"], ["0.5", "1.5"]], "1,240", False),
        ([["1,240", "2,500"], ["0,5", "1,5"]], "1.240", False),
        ([["1.240", "310"], ["0,5", "1,5"]], "1,240", False),
        ([["74,2", *["1.5"] * 5]], "74.2", False),
        ([["12,5 ± 0,3", "9,1 ± 0,2"]], "12.5 ± 0.3", False),
        ([["[3,4]", "[5,6]"]], "[3,4]", False),
        ([["1,2,4", "8"]], "1,2,4", False),
        ([["1,240"], ["0,5", "1,5"], ["0.5", "1.5"]], "1,240", True),
        ([["60.554", "50,216", "40,434"]], "60.554", True),
    ],
)
def test_a_separator_is_judged_by_its_column_and_then_its_table(columns, first, is_doubtful):
    cell = with_decimal_points([[Text(text) for text in texts] for texts in columns])[0][0]
    assert (cell.text, cell.doubtful) == (first, is_doubtful)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.decimals(0, 10**7, places=2), min_size=1, max_size=6), st.booleans())
def test_either_way_of_writing_a_column_gives_its_numbers(numbers, has_commas):
    texts = [f"{number:,}".translate(str.maketrans(".,", ",." if has_commas else ".,")) for number in numbers]
    [cells] = with_decimal_points([[Text(text) for text in texts]])
    assert [plain_number(cell.text) for cell in cells] == numbers


def test_a_column_restores_a_faint_point_but_invents_none():
    assert likeliest_number({"0716": 0.95, "0.716": 0.05}, {"0.000": 6})[0] == "0.716"
    assert likeliest_number({"9.8": 0.99, "19.8": 0.01}, {"00.0": 6})[0] == "9.8"
    assert likeliest_number({"100": 0.9999, "10.0": 0.0001}, {"00.0": 6})[0] == "100"


@pytest.mark.parametrize("dpi", [54, 66])
def test_small_print(typeset, dpi):
    scores = ["0.716", "0.385", "*0.902*", "0.664", "0.148", "0.530"]
    times = ["38.6", "10.1", "57.9", "*84.3*", "26.5", "49.0"]
    graph = hb.read_table(typeset(table(scores, times), dpi))
    read = [f"*{cell.text}*" if cell.bold else cell.text for index in (1, 2) for cell in column(graph, index)]
    assert read == scores + times


def test_a_smudged_number_is_marked_as_doubtful(typeset):
    image = typeset(table(["38.6", "10.1", "58.9", "84.3"]))
    left, top, right, bottom = hb.read_table(image).at(3, 1).box
    smudge = ((left + right) // 2 - 14, top, (left + right) // 2 + 2, bottom)
    image.paste(image.crop(smudge).filter(ImageFilter.GaussianBlur(3)), smudge)
    assert [cell.doubtful for cell in column(hb.read_table(image), 1)] == [False, False, True, False]


@pytest.mark.parametrize("color", ["#00ff00", "#ff0000", "#00ffff"])
def test_boxes_round_links_are_no_markup(typeset, color):
    link = f'#let link(body) = box(stroke: 0.6pt + rgb("{color}"), outset: (x: 0.8pt, y: 2.4pt), body)'
    cells = "[Model], [Dev], [Ant (#link[Oak et al.], #link[2019])], [40.2], "
    cells += "[Bee \\[#link[7]\\]], underline[18.6], [Cat], [9.0]"
    graph = hb.read_table(typeset(f"#table(columns: 2, stroke: none, {cells})", setup=link))
    assert list(graph.row_labels.values()) == ["Ant (Oak et al., 2019)", "Bee [7]", "Cat"]
    assert [cell.text for cell in graph.cells if cell.marked] == ["18.6"]


def test_a_short_rule_under_a_header_is_no_underline(typeset):
    ruled = "table.cell(colspan: 2, box(stroke: (bottom: 0.4pt), outset: (bottom: 5.5pt))[Language pairs])"
    cells = f"[], {ruled}, [Model], [Dev], underline[Test], [Ant], [4.2], [1.5], [Bee], [8.6], [3.5]"
    graph = hb.read_table(typeset(f"#table(columns: 3, stroke: none, align: center, {cells})"))
    assert list(graph.column_labels.values()) == ["Language pairs / Dev", "Language pairs / Test"]
    assert [cell.text for cell in graph.cells if cell.underline] == ["Test"]


def test_tightly_set_headers_stay_apart(typeset):
    cells = r"[Model], [Train\ loss], [Valid\ error], [Mean\ rank], [Top\ hit], "
    cells += "[Ant], [4.2], [1.5], [7], [90], [Bee], [8.6], [3.5], [2], [81]"
    gaps = "column-gutter: (12pt, 12pt, 3.5pt, 12pt)"
    graph = hb.read_table(
        typeset(f"#table(columns: 5, stroke: none, align: center, inset: (x: 0pt), {gaps}, {cells})")
    )
    assert list(graph.column_labels.values()) == ["Train loss", "Valid error", "Mean rank", "Top hit"]


def test_one_stray_comma_makes_no_silent_decimals_of_thousands():
    [column] = with_decimal_points([[Text("6,833"), Text("3,920"), Text("3,9200")]])
    assert all(cell.doubtful for cell in column[:2])
