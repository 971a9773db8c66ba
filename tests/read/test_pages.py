"""Tables on pages, in PDFs, and in pictures that are turned or skewed."""

import io
import json
from pathlib import Path

import pypdfium2
import pytest
import typst
from PIL import Image

import highlightbench as hb
from highlightbench.cli import main
from highlightbench.pipeline.read import NoTableError, SeveralTablesError, documents, read

CASES = Path(__file__).parents[3] / "shared/cases/images"
RIVERS = [
    ["River", "Length", "Flow"],
    ["Avon", "13.5", "40.2"],
    ["Tees", "27.1", "18.6"],
    ["Wye", "21.4", "73.9"],
]
LAKES = [
    ["Lake", "Depth", "Area"],
    ["Bala", "42.0", "4.84"],
    ["Ness", "22.7", "56.4"],
    ["Tay", "15.5", "26.3"],
]
PAPER = '#set page(width: 400pt, height: 330pt, margin: 20pt, numbering: "1")\n'
PAPER += "#set par(justify: true)\n#set text(9pt)\n"


def table(rows, ruled=True):
    header, *body = ("".join(f"[{text}], " for text in row) for row in rows)
    rule = "table.hline(), " * ruled
    cells = rule + header + rule + "".join(body) + rule
    return f"table(columns: {len(rows[0])}, stroke: none, inset: (x: 7pt, y: 3pt), {cells})"


def figure(rows, caption):
    return f"#figure({table(rows)}, caption: [{caption}])\n"


def pdf(source):
    return typst.compile((PAPER + source).encode(), ignore_system_fonts=True)


def picture(source):
    return pypdfium2.PdfDocument(pdf(source))[0].render(2).to_pil()


def texts(graph):
    return [
        [graph.at(row, column).text for column in range(graph.column_count)] for row in range(graph.row_count)
    ]


@pytest.fixture(scope="module")
def paper():
    first = (
        f"#columns(2)[#lorem(40)\n{figure(RIVERS, 'Rivers. Bold is best.')}#lorem(30)#colbreak()#lorem(90)]"
    )
    formula = "$ A = mat(1.5, 2.5, 3.5; 4.5, 5.5, 6.5; 7.5, 8.5, 9.5) $"
    return pdf(
        f"{first}#pagebreak()#lorem(50)\n{formula}\n#lorem(40)#pagebreak(){figure(LAKES, 'Lakes.')}#lorem(50)"
    )


def test_a_pdfs_tables_are_found_with_their_captions_and_without_its_prose(paper):
    rivers, lakes = hb.read_tables(paper)
    assert (texts(rivers), rivers.caption) == (RIVERS, "Table 1: Rivers. Bold is best.")
    assert (texts(lakes), lakes.caption) == (LAKES, "Table 2: Lakes.")


def test_several_tables_are_listed_and_one_can_be_chosen(paper, tmp_path, capsys):
    (tmp_path / "paper").write_bytes(paper)
    assert main(["read", str(tmp_path / "paper")]) == 2
    assert capsys.readouterr().err.splitlines()[1:] == [
        "  --page 1 --table 1  Table 1: Rivers. Bold is best.",
        "  --page 3 --table 1  Table 2: Lakes.",
    ]
    assert main(["read", str(tmp_path / "paper"), "--page=3", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["caption"] == "Table 2: Lakes."
    assert texts(hb.read_table(paper, table=1)) == RIVERS


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"page": 4}, "no page 4: its last is 3"),
        ({"page": 2}, "found no table in page 2"),
        ({"page": 3, "table": 2}, "has no table 2, only:\n.*Lakes"),
        ({"page": 0}, "counts from 1"),
        ({"table": "1"}, "counts from 1"),
    ],
)
def test_a_choice_that_cannot_be_met_says_why(paper, options, cause):
    with pytest.raises(hb.InputError, match=cause):
        hb.read_table(paper, **options)


def test_a_damaged_long_or_large_pdf_is_refused(paper, monkeypatch):
    with pytest.raises(hb.InputError, match="damaged"):
        hb.read_table(paper[:600])
    with pytest.raises(hb.InputError, match=r"101 pages.*--page"):
        hb.read_tables(pdf("#pagebreak()" * 100))
    monkeypatch.setattr(documents, "MAX_PDF_BYTES", 2_000)
    with pytest.raises(hb.InputError, match="is larger than"):
        hb.read_table(paper)


@pytest.mark.parametrize(
    "source",
    [
        f"#{table(RIVERS)}#v(8pt)#{table(LAKES)}",
        f"#{table(RIVERS, False)}#v(14pt)#{table(LAKES, False)}",
        f"== Rivers\n#{table(RIVERS, False)}\n== Lakes\n#{table(LAKES, False)}",
        f"#grid(columns: 2, gutter: 14pt, {table(RIVERS)}, {table(LAKES)})",
        "#set figure.caption(position: top)\n" + figure(RIVERS, "Rivers.") + figure(LAKES, "Lakes."),
    ],
    ids=["ruled", "bare", "headed", "side by side", "captions above"],
)
def test_two_tables_in_one_picture_stay_apart(source):
    image = picture(source)
    graphs = hb.read_tables(image)
    assert [texts(graph) for graph in graphs] == [RIVERS, LAKES]
    if "Rivers" in source:
        assert ["Rivers" in graphs[0].caption, "Lakes" in graphs[1].caption] == [True, True]
    assert graphs[1].size == image.size
    with pytest.raises(SeveralTablesError, match="2 tables"):
        hb.read_table(image)


def test_a_blank_row_or_a_section_does_not_part_a_table():
    rows = [*RIVERS, ["", "", "#hide[0]"], ["Mean", "20.7", "44.2"], ["Sum", "62.0", "132.7"]]
    assert hb.read_table(picture(f"#{table(rows)}")).row_count == 6


def test_a_table_in_tiny_type_or_on_its_side_is_read_from_a_page():
    tiny = f"#figure(scale(45%, reflow: true, {table(RIVERS)}), caption: [Rivers.])"
    turned = f"#figure(rotate(-90deg, reflow: true, {table(LAKES)}), caption: [Lakes.])"
    graphs = hb.read_tables(pdf(f"#lorem(40)\n{tiny}\n#lorem(40)\n{turned}"))
    assert [texts(graph) for graph in graphs] == [RIVERS, LAKES]


def test_a_sideways_page_and_each_page_of_a_tiff_are_read():
    document = pypdfium2.PdfDocument(pdf(figure(RIVERS, "Rivers.") + "#lorem(30)"))
    document[0].set_rotation(90)
    document.save(file := io.BytesIO())
    assert texts(hb.read_table(file.getvalue())) == RIVERS
    picture(f"#{table(RIVERS)}").save(
        file := io.BytesIO(), "TIFF", append_images=[picture(f"#{table(LAKES)}")], save_all=True
    )
    assert texts(hb.read_table(file.getvalue(), page=2)) == LAKES


@pytest.mark.parametrize("degrees", [90, 180, 270, 0.4, -2, 5, 93])
def test_a_turned_or_skewed_table_is_straightened(results, degrees):
    def marks(graph):
        return [
            (c.text.replace(" ", ""), c.bold, c.underline, c.highlight, c.color, c.arrow) for c in graph.cells
        ]

    reading = read(results.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white"))
    assert marks(reading.graph) == marks(hb.read_table(results))
    left, top, right, bottom = reading.graph.at(2, 1).box
    assert reading.image.getpixel((left + (right - left) // 8, (top + bottom) // 2)) == (255, 242, 168)


def test_a_page_of_prose_and_lists_has_no_table():
    page = picture("#lorem(40)\n+ Oak, 2019.\n+ Pine, 2020.\n\n#columns(2)[#lorem(40)#colbreak()#lorem(40)]")
    assert hb.read_tables(page) == []
    with pytest.raises(NoTableError):
        hb.read_table(page)


@pytest.mark.skipif(not CASES.exists(), reason="the shared cases are not beside the checkout")
@pytest.mark.parametrize("name", ["page.pdf", "page.png"])
def test_a_page_set_by_pdflatex(name):
    graphs = hb.read_tables(CASES / name)
    assert [(graph.caption[:7], graph.row_count, graph.column_count) for graph in graphs] == [
        ("Table 1", 5, 4),
        ("Table 2", 4, 4),
    ]
