import json
import shutil
import subprocess

import markdown_it
import pypdfium2
import pytest
from PIL import Image

from highlightbench.cli import main

AWKWARD_NAME = r"[a_b] 5% $x^2$ & <i>|*c* #{1} ~"


def report(*arguments):
    return main(["report", *map(str, arguments)])


@pytest.mark.parametrize(
    ("config", "limit"),
    [("synthetic", 1), ("counterfactual", 1), ("counterfactual", 12), ("diagnostic", 4), ("ladder", 1)],
)
@pytest.mark.parametrize("right", [True, False])
def test_the_shortest_runs_have_a_page(solve, capsys, config, limit, right):
    run = solve(lambda row: row["answer"] if right else "", config, limit)
    assert report(run.path, "--json") == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["page"] == str(run.path / "report.html")
    assert printed["runs"][0]["findings"][0].startswith("Partial")
    selection = "the first 1 question, in 4 rows" if config == "diagnostic" else run.selection
    assert f"only {selection}" in (run.path / "report.html").read_text("utf-8")


def test_a_pipeline_run_writes_its_own_page(tmp_path):
    assert main(["run", "--split", "validation", "--limit", "3", "--out", str(tmp_path)]) == 0
    assert "Where the pipeline fails" in (tmp_path / "report.html").read_text("utf-8")


def test_an_old_pipeline_run_shows_its_stages(solve, fails_if):
    run = solve(fails_if(lambda row: True), limit=4)
    stages = {"attribution/perception": 0.25, "attribution/routing": 0.75, "attribution/execution": 0}
    (run.path / "scores.json").write_text(json.dumps(run.scores | stages))
    assert report(run.path, "--tables", "markdown") == 0
    assert "| 25.0 | 75.0 | 0.0 |" in (run.path / "report-exhibits" / "pipeline-stages.md").read_text("utf-8")


def test_an_incomplete_run_is_refused(solve, capsys):
    run = solve(lambda row: row["answer"], limit=10)
    file = run.path / "predictions.jsonl"
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:6]))
    assert report(run.path) == 2
    assert "6 of 10" in capsys.readouterr().err
    assert not (run.path / "report.html").exists()


def test_edited_predictions_are_noticed(solve, capsys):
    run = solve(lambda row: row["answer"], limit=2)
    file = run.path / "predictions.jsonl"
    file.write_text(file.read_text().replace('"prediction": "', '"prediction": "<think>', 1))
    assert report(run.path) == 0
    assert "Scored again" in capsys.readouterr().out


def test_only_a_report_is_overwritten(solve, own_set, tmp_path):
    run, mine = solve(lambda row: "", own_set), tmp_path / "mine.html"
    mine.write_text("my notes")
    assert (report(run.path, "--out", mine), mine.read_text()) == (2, "my notes")
    assert [report(run.path, "--out", tmp_path) for _ in range(2)] == [0, 0]


def test_saved_tables_replace_only_their_own_kind(solve, own_set, capsys):
    run = solve(lambda row: "", own_set)
    assert [report(run.path, "--tables", "latex") for _ in range(2)] == [0, 0]
    mine = run.path / "report-exhibits" / "families.tex"
    mine.write_text("my edits")
    assert (report(run.path, "--tables", "latex"), mine.read_text()) == (2, "my edits")
    assert "families.tex" in capsys.readouterr().err


def test_a_run_whose_data_is_gone_lacks_only_its_images(solve, own_set, tmp_path, capsys):
    run = solve(lambda row: "", shutil.copytree(own_set, tmp_path / "set"))
    shutil.rmtree(tmp_path / "set")
    assert report(run.path) == 0
    assert "3 questions lack their image" in capsys.readouterr().out
    page = (run.path / "report.html").read_text("utf-8")
    assert "How many" in page and "data:image" not in page


def test_each_image_is_embedded_once_and_no_folder_is_named(solve, own_set, tmp_path):
    runs = [solve(lambda row: "", own_set, model=str(tmp_path / name)).path for name in "ab"]
    assert report(*runs, "--out", tmp_path / "both.html") == 0
    page = (tmp_path / "both.html").read_text("utf-8")
    assert page.count("data:image/png") == 2
    assert str(tmp_path.parent) not in page


@pytest.fixture(scope="module")
def exhibits(solve, fails_if, tmp_path_factory):
    solver = fails_if(lambda row: len(row["question"]) % 2 or row["variant"] == "Hi")
    runs = [
        solve(solver, limit=60, model=AWKWARD_NAME),
        solve(lambda row: row["answer"], limit=60, model=AWKWARD_NAME, condition="text"),
        solve(solver, "counterfactual", 70),
    ]
    folder = tmp_path_factory.mktemp("saved")
    options = ["--figures", "pdf", "--tables", "markdown", "--tables", "latex"]
    assert report(*(run.path for run in runs), "--out", folder, *options) == 0
    return folder / "report-exhibits"


def pdf_text(file):
    with pypdfium2.PdfDocument(file) as document:
        return " ".join(" ".join(page.get_textpage().get_text_range() for page in document).split())


def test_every_exhibit_is_saved_in_every_format(exhibits):
    stems = [{file.stem for file in exhibits.glob(f"*.{suffix}")} for suffix in ("pdf", "md", "tex")]
    assert stems[0] == stems[1] == stems[2] and len(stems[0]) == 13


def test_a_pdf_keeps_text_as_text(exhibits):
    text = pdf_text(exhibits / "families.pdf")
    assert AWKWARD_NAME in text and "100.0" in text and "first 60" in text


def test_a_figure_saves_as_png(solve, own_set):
    run = solve(lambda row: "", own_set)
    assert report(run.path, "--figures", "png") == 0
    with Image.open(run.path / "report-exhibits" / "families.png") as image:
        assert image.format == "PNG" and image.convert("L").getextrema() == (0, 255)


def test_markdown_keeps_text_as_text(exhibits):
    tokens = markdown_it.MarkdownIt().enable("table").parse((exhibits / "families.md").read_text("utf-8"))
    cells = [[(child.type, child.content) for child in token.children] for token in tokens if token.children]
    assert [("text", AWKWARD_NAME)] in cells


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_latex_compiles_and_keeps_text_as_text(exhibits, tmp_path):
    tables = "\\clearpage".join(file.read_text("utf-8") for file in sorted(exhibits.glob("*.tex")))
    preamble = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,booktabs,adjustbox}"
    (tmp_path / "all.tex").write_text(f"{preamble}\\begin{{document}}{tables}\\end{{document}}", "utf-8")
    subprocess.run(["pdflatex", "-halt-on-error", "all"], cwd=tmp_path, check=True, stdin=subprocess.DEVNULL)
    assert AWKWARD_NAME.replace(" ", "") in pdf_text(tmp_path / "all.pdf").replace(" ", "")
