import io
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont, ImageOps

import highlightbench as hb
from benchmarks.reader_compare import body_faults, header_faults
from highlightbench.pipeline.read import NoTableError, SeveralTablesError, read
from highlightbench.pipeline.read.arrows import with_slender_arrow
from highlightbench.pipeline.read.glyphs import Glyphs
from highlightbench.table import MARKUPS, Cell

CROPS = Path(__file__).parents[3] / "shared/corpus/images"


def cells(graph):
    return [replace(cell, box=Cell.box, text=cell.text.replace(" ", "")) for cell in graph.cells]


def test_every_markup_is_read(results):
    graph = hb.read_table(results)
    assert (graph.size, graph.header_rows, graph.label_columns) == (results.size, 1, 1)
    assert cells(graph) == [
        Cell(0, 0, text="Method", bold=True),
        Cell(0, 1, text="Acc", bold=True, arrow="up"),
        Cell(0, 2, text="Error", bold=True, arrow="down"),
        Cell(0, 3, text="Cost", bold=True),
        Cell(1, 0, text="Baseline"),
        Cell(1, 1, text="71.1"),
        Cell(1, 2, text="11.7", underline=True),
        Cell(1, 3, text="1,240"),
        Cell(2, 0, text="ResNet-50"),
        Cell(2, 1, text="84.6", highlight="yellow"),
        Cell(2, 2, text="9.41"),
        Cell(2, 3, text="–"),
        Cell(3, 0, text="Swin-T"),
        Cell(3, 1, text="91.0", bold=True),
        Cell(3, 2, text="17.2", color="red"),
        Cell(3, 3, text="310", arrow="up"),
        Cell(4, 0, text="Ours"),
        Cell(4, 1, text="88.3±0.2"),
        Cell(4, 2, text="−0.5"),
        Cell(4, 3),
    ]


def as_jpeg(image):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=85)
    return file.getvalue()


def dark_theme(image):
    light, *chroma = image.convert("YCbCr").split()
    return Image.merge("YCbCr", [light.point(lambda level: 240 - 0.88 * level), *chroma]).convert("RGB")


@pytest.mark.parametrize(
    "change",
    [
        lambda image: ImageOps.expand(image, 1500, "white"),
        lambda image: image.resize((4 * image.width, 4 * image.height), Image.Resampling.LANCZOS),
        lambda image: image.resize((4 * image.width, 4 * image.height), Image.Resampling.NEAREST),
        lambda image: ImageOps.expand(image, 60, "#333"),
        lambda image: image.quantize(64),
        as_jpeg,
        dark_theme,
    ],
    ids=["margins", "enlarged", "blocky", "framed", "palette", "jpeg", "dark"],
)
def test_the_way_an_image_is_saved_changes_nothing(results, change):
    assert cells(hb.read_table(change(results))) == cells(hb.read_table(results))


@pytest.mark.parametrize("dpi", [100, 300, 900])
def test_resolution_changes_nothing(typeset, results_source, results, dpi):
    assert cells(hb.read_table(typeset(results_source, dpi))) == cells(hb.read_table(results))


@pytest.mark.parametrize("sliver", [0, 20, 24])
def test_captions_and_slivers_of_them_are_no_cells(typeset, results_source, results, sliver):
    caption = "Table 2: Accuracy of 4 methods on the test set, with the best of them in *bold* type."
    page = typeset(f"#block(width: 230pt)[{caption}\n{results_source}\nAll runs took a day or less.]")
    page = page.crop((0, sliver, page.width, page.height - sliver))
    assert cells(hb.read_table(page)) == cells(hb.read_table(results))


def test_boxes_are_in_the_pixels_of_the_given_image(results):
    large = ImageOps.expand(results.resize((4 * results.width, 4 * results.height)), 300, "white")
    left, top, right, bottom = hb.read_table(large).at(2, 1).box
    fill = np.argwhere((np.asarray(large) == (255, 242, 168)).all(axis=2))
    assert np.allclose([top, left, bottom, right], [*fill.min(axis=0), *fill.max(axis=0)], atol=30)


@pytest.mark.parametrize(("turns", "sign"), [(0, "↑"), (2, "↓")])
def test_a_slender_arrow_is_told_from_a_one(turns, sign):
    arrow, one = np.zeros((2, 22, 12), np.uint8)
    arrow[1:21, 5:7] = arrow[3:7, 4:8] = one[1:21, 5:7] = one[3:6, 2:6] = 255
    doubted = Glyphs(
        "71", np.array([-8, 6]), np.zeros((2, 3)), np.array([1, 0.6]), 0.6, "  ", np.zeros((0, 1))
    )
    assert with_slender_arrow(doubted, np.rot90(arrow, turns), 20).text == f"7{sign}"
    assert with_slender_arrow(doubted, one, 20).text == "71"


def test_synthetic_tables_are_read_whole(validation_tables):
    for image, gold in validation_tables[:16]:
        graph = hb.read_table(image)
        assert body_faults(graph, gold) + header_faults(graph, gold) == []


def test_evidence_agrees_with_the_graph_and_can_overrule_it(results):
    reading = read(results)
    for cell in reading.graph.cells:
        scores = reading.evidence[cell.row, cell.column]
        assert {name: score >= 0.5 for name, score in scores.items()} == {
            name: bool(getattr(cell, name)) for name in MARKUPS
        }
    marked = reading.graph.at(2, 1)
    cleared = reading.with_markup(marked, "highlight", present=False)
    assert cleared.graph.at(2, 1) == replace(marked, highlight=None)
    assert cleared.with_markup(marked, "highlight").graph == reading.graph


def test_images_without_a_table_are_refused(typeset):
    noise = np.random.default_rng(0).integers(0, 256, (400, 600, 3), np.uint8)
    prose = typeset("#set par(justify: true)\n#block(width: 250pt, lorem(80))")
    formula = typeset("$ sum_(i=1)^n i = (n (n + 1)) / 2 $")
    clouds = Image.fromarray(noise[:40, :60]).resize((600, 400), Image.Resampling.BICUBIC)
    blank = [Image.new("RGB", size, "white") for size in ((1, 1), (300, 200))]
    for image in (*blank, Image.fromarray(noise), Image.radial_gradient("L"), clouds, prose, formula):
        with pytest.raises(NoTableError, match="found no table"):
            hb.read_table(image)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 260), st.integers(0, 8), st.sampled_from(["7", "84.6", "-", "Top 1 acc", "|", "_"])
        ),
        max_size=30,
    )
)
def test_any_scatter_of_text_gives_a_docgraph_or_a_refusal(pieces):
    image = Image.new("RGB", (300, 130), "white")
    for x, line, text in pieces:
        ImageDraw.Draw(image).text((x, 13 * line), text, "black", ImageFont.load_default(16))
    try:
        graph = hb.read_table(image)
    except (NoTableError, SeveralTablesError):
        return
    assert (
        sum(cell.row_span * cell.column_span for cell in graph.cells) == graph.row_count * graph.column_count
    )
    assert all(cell.box[0] <= cell.box[2] and cell.box[1] <= cell.box[3] for cell in graph.cells)


@pytest.mark.skipif(not CROPS.exists(), reason="the corpus of published tables is not beside the checkout")
def test_faint_bold_in_a_published_table():
    graph = hb.read_table(CROPS / "pdf-rescience-sen2022reproducibility/1.png")
    assert graph.column_labels[4] == "Reproduced / COL"
    assert sum(cell.bold for cell in graph.cells) == 13
    assert all(cell.number is not None for cell in graph.data_cells)


def test_reading_loads_neither_torch_nor_the_builder(results, tmp_path):
    results.save(tmp_path / "table.png")
    script = "import sys, highlightbench as hb; hb.read_table(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path / "table.png"], text=True
    ).split()
    assert not {"torch", "datasets", "highlightbench.build"} & set(loaded)
