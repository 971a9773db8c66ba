from decimal import Decimal

import pytest

from highlightbench import InputError
from highlightbench.table import Cell, Docgraph
from highlightbench.table.colors import color_name, is_easily_named
from highlightbench.table.values import leading_number


def sectioned(second_label):
    cells = (
        Cell(0, 0, row_span=2, text="Method"),
        Cell(0, 1, column_span=2, text="COCO", arrow="up"),
        Cell(1, 1, text="AP"),
        Cell(1, 2, text="Time", arrow="down"),
        Cell(2, 0, column_span=3, text="Small"),
        Cell(3, 0, text="DETR"),
        Cell(3, 1, text="42.0", box=(1, 2, 3, 4), highlight="yellow"),
        Cell(4, 0, text="Large"),
        Cell(5, 0, text=second_label),
        Cell(5, 2, text="9"),
    )
    return Docgraph((10, 10), 2, 1, cells)


def test_structure():
    graph = sectioned("DINO")
    assert graph.column_labels == {1: "COCO / AP", 2: "COCO / Time"}
    assert graph.row_labels == {3: "DETR", 5: "DINO"}
    assert graph.groups == {"Small": (3,), "Large": (5,)}
    assert [graph.header_arrow(column) for column in graph.data_columns] == ["up", "down"]
    assert [cell.value for cell in graph.data_cells] == ["42.0", None, None, "9"]
    assert Docgraph.from_json(graph.to_json()) == graph


def test_repeated_labels_take_their_sections_heading():
    assert sectioned("DETR").row_labels == {3: "Small / DETR", 5: "Large / DETR"}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("84.6 ± 0.2", "84.6"),
        ("−0.80", "-0.80"),
        ("+1.5%", "1.5"),
        ("1,234", "1234"),
        (".5", "0.5"),
        ("0,123", "0,123"),
        ("90.4/88.4", "90.4/88.4"),
        *((spelling, None) for spelling in ("", "-", "--", "–", "—", "N/A", "n/a")),
    ],
)
def test_values(text, value):
    assert Cell(0, 0, text=text).value == value


@pytest.mark.parametrize(
    ("text", "number"), [("86M", "86e6"), ("1e-3", "0.001"), ("71.2 (+0.4)", "71.2"), ("5 ms", "5")]
)
def test_leading_numbers(text, number):
    assert leading_number(text) == Decimal(number)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([], "at least one"),
        ([{"row": 0, "column": 0, "column_span": 2}, {"row": 0, "column": 1}], "two cells cover"),
        ([{"row": 0, "column": 0, "row_span": 10**9}], "at most"),
        ([{"row": 0, "column": 0, "color": "teal"}], "color is one of"),
        ([{"row": 0}], "not a docgraph"),
        ([{"row": 0, "column": 0, "text": 84.6}], "must be a string"),
    ],
)
def test_a_bad_docgraph_is_refused(cells, cause):
    with pytest.raises(InputError, match=cause):
        Docgraph.from_dict({"size": [1, 1], "header_rows": 0, "label_columns": 0, "cells": cells})


def test_text_that_is_not_json_is_no_docgraph():
    with pytest.raises(InputError, match="not a docgraph"):
        Docgraph.from_json('{"cells": [')


def test_colours_are_named_by_hue_however_pale():
    assert [color_name(rgb) for rgb in [(255, 255, 235), (0, 0, 120), (230, 230, 230)]] == [
        "yellow",
        "blue",
        "gray",
    ]
    assert not is_easily_named((255, 200, 200))
    assert not is_easily_named((0, 160, 130))
