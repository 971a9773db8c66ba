"""Faint and graded marks."""

import io

import pytest

import highlightbench as hb
from benchmarks.reader_compare import body_faults
from highlightbench.table import Docgraph
from highlightbench.table.markups import GRADES


@pytest.mark.parametrize("dial", ["fill", "weight", "underline", "ink", "shades", "weights"])
def test_the_hardest_level_of_a_dial_is_read(dial):
    row = next(iter(hb.generate(1, 77, dial=dial, level=6)))
    graph, gold = hb.read_table(row["image"]), Docgraph.from_json(row["docgraph"])
    assert (body_faults(graph, gold), graph.caption) == ([], gold.caption)
    for name in GRADES:
        assert [getattr(cell, name) for cell in graph.data_cells] == [
            getattr(cell, name) for cell in gold.data_cells
        ]


def test_a_compressed_heat_map_keeps_its_steps_under_light_text(typeset):
    steps = [1, 4, 2, 3, 3, 1, 4, 2, 2, 1, 1, 4]
    fills = ["fde0dd", "f9a9a0", "e8564a", "a31510"]
    cells = "[Site], [May], [June], [July], "
    for index, step in enumerate(steps):
        ink = "white" if step > 2 else "black"
        cells += f"[Plot {index // 3}], " * (index % 3 == 0)
        cells += f'table.cell(fill: rgb("{fills[step - 1]}"), text({ink})[{20 + 6.1 * index:.1f}]), '
    typeset(f"#table(columns: 4, stroke: none, inset: 7pt, {cells})").save(
        file := io.BytesIO(), "JPEG", quality=90
    )
    graph = hb.read_table(file.getvalue())
    assert [(cell.highlight, cell.shade) for cell in graph.data_cells] == [("red", step) for step in steps]
    assert [cell.value for cell in graph.data_cells] == [f"{20 + 6.1 * index:.1f}" for index in range(12)]


def test_plain_marks_have_no_grades(results, validation_tables):
    for image in (results, *(image for image, _ in validation_tables[16:20])):
        assert not any(cell.shade or cell.weight for cell in hb.read_table(image).cells)
