import csv
import io
import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageChops

from highlightbench.cli import main
from highlightbench.table import Cell, Docgraph
from highlightbench.table.exports import to_csv, to_html, to_text
from highlightbench.table.overlay import draw_cells

GRAPH = Docgraph(
    (60, 20),
    1,
    1,
    (
        Cell(0, 0, text="<script>&"),
        Cell(0, 1, column_span=2, text="COCO", bold=True, arrow="up"),
        Cell(1, 0, text="=1+1"),
        Cell(1, 1, text="-0.5", box=(20, 10, 40, 20), highlight="yellow", underline=True),
        Cell(1, 2, text='+ a, "b"', color="red"),
    ),
)


def test_csv_holds_no_formula():
    assert list(csv.reader(io.StringIO(to_csv(GRAPH)))) == [
        ["<script>&", "COCO ↑", ""],
        ["'=1+1", "-0.5", '\'+ a, "b"'],
    ]


def test_html_keeps_text_spans_and_markups():
    page = to_html(GRAPH)
    header, row = ElementTree.fromstring(page[page.index("<table>") :])
    assert [cell.text for cell in header] == ["<script>&", "COCO ↑"]
    assert header[1].attrib == {"colspan": "2", "style": "font-weight:bold"}
    assert "underline" in row[1].get("style")
    assert "yellow" in row[1].get("style")


def test_text_names_every_markup():
    assert to_text(GRAPH).splitlines()[::2] == [
        "<script>&  **COCO** ↑",
        '=1+1       __-0.5__ [yellow]  + a, "b" {red}',
    ]


def test_only_the_chosen_cells_stay_vivid_on_a_scaled_copy():
    picture = draw_cells(Image.new("RGB", (120, 40), "black"), GRAPH, [GRAPH.at(1, 1)])
    assert picture.getpixel((60, 30)) == (0, 0, 0)
    assert picture.getpixel((10, 10)) == (153, 153, 153)


def test_the_command_prints_and_writes_every_form(results, tmp_path, capsys):
    results.save(tmp_path / "table.png")
    outputs = [f"--out={tmp_path}/new/read.{suffix}" for suffix in ("json", "csv", "html", "png")]
    assert main(["read", str(tmp_path / "table.png"), *outputs]) == 0
    assert "84.6 [yellow]" in capsys.readouterr().out
    assert "Baseline,71.1,11.7" in (tmp_path / "new/read.csv").read_text("utf-8-sig")
    assert ">91.0</td>" in (tmp_path / "new/read.html").read_text("utf-8")
    assert ImageChops.difference(Image.open(tmp_path / "new/read.png"), results).getbbox()
    main(["read", str(tmp_path / "table.png"), "--json"])
    assert json.loads(capsys.readouterr().out) == json.loads((tmp_path / "new/read.json").read_bytes())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "found no table"),
        (["--out=table.pdf"], "ends in .json"),
        (["--out=blank.png"], "the image itself"),
    ],
)
def test_the_command_says_what_is_wrong(tmp_path, monkeypatch, capsys, options, cause):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (50, 50), "white").save("blank.png")
    assert main(["read", "blank.png", *options]) == 2
    assert cause in capsys.readouterr().err


def test_captions_grades_notes_and_doubts_are_shown():
    cells = (
        Cell(0, 0, text="Ant", note="<a>"),
        Cell(0, 1, text="-4.5", highlight="blue", shade=2, weight=3, doubtful=True),
    )
    graph = Docgraph((0, 0), 0, 1, cells, "Table 1: <b>Ants</b>.")
    assert to_text(graph).splitlines() == [graph.caption, "", "Ant^<a>  -4.5 (?) <weight 3> [blue 2]"]
    assert to_csv(graph) == "Ant,'-4.5 (?)\r\n"
    page = to_html(graph)
    caption, (name, value) = ElementTree.fromstring(page[page.index("<table>") :])
    assert (caption.text, name[0].text, value.get("title")) == (graph.caption, "<a>", "shade 2, weight 3")


def test_out_replaces_only_what_it_wrote(results, tmp_path, capsys):
    results.save(tmp_path / "table.png")
    (tmp_path / "mine.csv").write_text("my own work")
    command = ["read", str(tmp_path / "table.png"), f"--out={tmp_path}/read.csv"]
    assert main([*command, f"--out={tmp_path}/mine.csv"]) == 2
    assert "left alone" in capsys.readouterr().err
    assert (tmp_path / "mine.csv").read_text() == "my own work"
    assert [main(command), main(command)] == [0, 0]


def test_a_pipe_that_takes_only_cp1252_gets_the_table(results, tmp_path):
    results.save(tmp_path / "table.png")
    script = "import sys; from highlightbench.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", script, "read", tmp_path / "table.png", "--json"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "−0.5" in [cell["text"] for cell in json.loads(printed.decode("cp1252"))["cells"]]
