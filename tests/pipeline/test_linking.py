from random import Random

import pytest

import highlightbench as hb
from highlightbench.pipeline.route.linking import LabelIndex
from highlightbench.pipeline.route.words import tokenize
from highlightbench.table import Cell, Docgraph


def rows_labelled(*labels):
    """A table whose rows have these labels, from row 1. Each is a tuple of levels."""
    depth = max(map(len, labels))
    cells = [Cell(0, depth, text="Score")]
    for row, levels in enumerate(labels, 1):
        cells += [Cell(row, column, text=level) for column, level in enumerate(levels)]
        cells.append(Cell(row, depth, text="1.5"))
    return Docgraph((90, 90), 1, depth, tuple(cells))


def linked(graph, question, was_read=False):
    """The surest targets of each mention."""
    mentions = LabelIndex(graph, was_read).mentions(tokenize(question))
    return [{index for (_, index), quality in m.targets.items() if quality == m.quality} for m in mentions]


@pytest.mark.parametrize("seed", range(5))
def test_a_quoted_full_label_names_its_own_row_whatever_it_holds(seed):
    random = Random(seed)
    pieces = [
        "the",
        "row",
        "of",
        "and",
        "bold",
        "BERT",
        "+",
        "✓",
        "%",
        "(a)",
        "[3]",
        '12"',
        "w/o",
        "0.5",
        "−",
        "?",
    ]
    levels = [" ".join(random.choices(pieces, k=random.randint(1, 3))) for _ in range(8)]
    labels = list(dict.fromkeys(tuple(random.choices(levels, k=random.randint(1, 3))) for _ in range(20)))
    graph = rows_labelled(*labels)
    for row, label in graph.row_labels.items():
        assert linked(graph, f'Show "{label}" now') == [{row}], label


def test_a_whole_label_that_is_also_an_outer_level_names_its_own_row_unless_called_a_group():
    graph = rows_labelled(("Base",), ("Base", "tuned"), ("Base", "tuned", "✓"), ("Large", "tuned"))
    assert linked(graph, 'the "Base" row') == [{1}]
    assert linked(graph, 'the "tuned" row of "Base"') == [{2}]
    assert linked(graph, 'the "Base" group') == [{1, 2, 3}]


def test_two_quoted_labels_are_not_taken_for_a_third():
    assert linked(rows_labelled(("Salt",), ("Pepper",), ("Salt Pepper",)), '"Salt" "Pepper"') == [{1}, {2}]


@pytest.mark.parametrize(
    ("asked", "rows"),
    [("Ours / √", [{2}]), ("without γ", [{3}]), ("△Gain", [{5}]), ("ResNet-101", []), ("ViT-L", [])],
)
def test_a_quoted_label_finds_its_misreading_but_no_other_name(asked, rows):
    graph = rows_labelled(
        ("Ours",), ("Ours", "✓"), ("without y",), ("Gain",), ("ΔGain",), ("ResNet-50",), ("ViT-B",)
    )
    assert linked(graph, f'"{asked}"', was_read=True) == rows


def test_a_column_that_the_reader_left_out_of_its_heading_is_found_with_a_note():
    headers = [
        Cell(0, 1, 1, 2, "Seen"),
        Cell(1, 1, text="Cats"),
        Cell(1, 2, text="Dogs"),
        Cell(0, 3, 2, 1, "Owls"),
    ]
    graph = Docgraph((90, 90), 2, 1, (*headers, Cell(2, 0, text="Ours"), Cell(2, 3, text="1.5")))
    for question in ('"Seen / Owls"', 'the "Owls" column under "Seen"'):
        [mention] = LabelIndex(graph, was_read=True).mentions(tokenize(question))
        assert list(mention.targets) == [("column", 3)]
        assert "is taken to be" in mention.note
        assert len(linked(graph, question)) == 2


def test_the_noun_beside_a_label_names_no_other_label():
    texts = [["Task", "Data", "Gap"], ["A1", "2-group toy", "1"], ["B2", "Web", "2"], ["B2", "News", "4"]]
    cells = tuple(Cell(r, c, text=text) for r, row in enumerate(texts) for c, text in enumerate(row))
    result = hb.ask(
        Docgraph((90, 90), 1, 2, cells), 'What is the sum of "Gap" for the rows of the group "B2"?'
    )
    assert result.answer == {"value": "6"}
