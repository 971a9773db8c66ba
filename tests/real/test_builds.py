"""Whole builds through the command line: from a folder, and from a list and a server on loopback."""

import hashlib
import json
import re
import shutil
import threading
import time
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import datasets
import pytest

import highlightbench as hb
from highlightbench.build.real import builder, download
from highlightbench.build.real.credits import Credit
from highlightbench.build.real.download import download_sources
from highlightbench.build.real.papers import Paper, find_papers
from highlightbench.build.real.printed import read_paper
from highlightbench.build.real.questions import Job, build_table
from highlightbench.build.real.standard import ListedPaper, ListedTable, StandardList
from highlightbench.build.real.typeset import Typesetter
from highlightbench.cli import main
from highlightbench.subtasks import PAPER_SUBTASKS

CORPUS = Path(__file__).parents[3] / "shared" / "corpus"
COMMIT = "c" * 40


def results(shift):
    return rf"""\begin{{table}}\begin{{tabular}}{{lccc}} \toprule
    Model & AP $\uparrow$ & Error $\downarrow$ & Time \\ \midrule
    Wren & 71.{shift} & \underline{{9.1}} & 12 \\
    Finch & \best{{84.6}} & 11.4 & -- \\
    Crane & \cellcolor{{green!30}}80.3 & \best{{7.7}} & 31 \\
    Heron & \underline{{82.9}} & \textbf{{$13.8$}} & 45 \\ \bottomrule
    \end{{tabular}}\end{{table}}"""


def paper_files(shift):
    body = r"\input{my tables/results}\begin{tabular}{l}\broken\end{tabular}"
    return {
        "main.tex": r"\documentclass{article}\usepackage{booktabs,colortbl,xcolor}"
        + r"\def\best#1{\textbf{#1}}\begin{document}"
        + body
        + r"\end{document}",
        "my tables/results.tex": results(shift),
        "source.json": json.dumps(
            {"title": f"Birds {shift}", "url": "https://example.org", "licence": "CC0-1.0"}
        ),
    }


@pytest.fixture(autouse=True)
def one_format(typesetter, monkeypatch, tmp_path):
    monkeypatch.setattr(Typesetter, "prepare", lambda folder: typesetter)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "datasets")


@pytest.fixture(scope="module")
def upstream(tmp_path_factory, write_files, typesetter):
    """Two papers laid out as the server has them, and the list that describes them."""
    root, papers = tmp_path_factory.mktemp("upstream"), []
    for shift, (name, split) in enumerate({"wrens": "test", "cranes": "validation"}.items()):
        files = paper_files(shift)
        folder = write_files(root / "birds" / name / COMMIT, files)
        credit = Credit(f"Birds {shift}", "", "https://example.org", "CC0-1.0")
        written = builder.written_tables(Paper(name, folder, (folder / "main.tex",)))
        job = Job(name, credit, split, next(iter(written.values())))
        table = ListedTable(1, job.table.checksum, build_table(job, typesetter).questions_hash)
        sums = {
            path: hashlib.sha256(text.encode()).hexdigest() for path, text in files.items() if ".tex" in path
        }
        papers.append(ListedPaper(name, split, credit, f"birds/{name}", COMMIT, "main.tex", sums, (table,)))
    StandardList("1.0", tuple(papers)).write(root / "list.json")
    return root, StandardList.read(root / "list.json")


@pytest.fixture
def standard(upstream, monkeypatch):
    monkeypatch.setattr(StandardList, "read", lambda: upstream[1])
    return upstream[1]


@pytest.fixture
def server(upstream):
    """`faults` maps a part of a path to the statuses with which its next requests are answered."""
    state = SimpleNamespace(requests=[], faults={}, retry_after=None)

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            statuses = next((found for part, found in state.faults.items() if part in self.path), [])
            self.send_error(statuses.pop()) if statuses else super().do_GET()

        def end_headers(self):
            if state.retry_after:
                self.send_header("Retry-After", state.retry_after)
            super().end_headers()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=upstream[0])) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{http.server_port}"
        yield state
        http.shutdown()


def build(capsys, *arguments):
    code = main(["build", "real", "--json", *map(str, arguments)])
    output = capsys.readouterr()
    return code, json.loads(output.out or "null"), output.err


def assert_not_built():
    with pytest.raises(hb.InputError, match="highlightbench build real"):
        hb.load_dataset("real")


def test_a_users_paper_becomes_a_test_set(tmp_path, write_files, capsys):
    code, summary, _ = build(capsys, "--from", write_files(tmp_path / "birds", paper_files(5)))
    assert (code, summary["standard"], summary["splits"]) == (
        0,
        False,
        {"test": {"images": 1, "questions": 11}},
    )
    assert [entry["reason"] for entry in summary["left_out"]] == [
        r"TeX failed: Undefined control sequence \broken"
    ]
    folder = Path(summary["folder"])
    rows = datasets.load_dataset(str(folder), "real", split="test")
    assert set(rows["source"]) == {"Birds 5 | https://example.org | CC0-1.0"}
    assert rows[0]["marked_values"] == ["9.1", "84.6", "80.3", "7.7", "82.9"]
    assert hb.score(list(rows["answer"]), rows)["exact_match"] == 1
    (unasked,) = json.loads((folder / "real-build.json").read_text())["questions_left_out"]
    assert unasked["place"].endswith("cells 4,2") and "bold that cannot be seen" in unasked["reason"]
    card = (folder / "README.md").read_text()
    assert all(words in card for words in ("not the standard subset", "generated by a program", "Birds 5"))
    assert_not_built()


def test_a_folder_of_the_users_own_is_refused_before_any_download(standard, server, tmp_path, capsys):
    (tmp_path / "README.md").write_text("My notes")
    code, _, errors = build(capsys, "--mirror", server.url, "--out", tmp_path)
    assert (code, server.requests, (tmp_path / "README.md").read_text()) == (2, [], "My notes")
    assert "choose another folder" in errors


def test_the_standard_build_is_found_and_resumes(standard, server, home, capsys):
    server.faults = {"wrens": [503], "cranes": [404]}
    code, summary, errors = build(capsys, "--mirror", server.url)
    assert (code, summary["standard"], summary["differences"]) == (1, False, {"lacking": 1})
    assert "answers 404" in summary["left_out"][0]["reason"] and "not the standard subset" in errors
    assert_not_built()

    (home / "sources" / "wrens" / "main.tex").write_text("cut off")
    server.requests.clear()
    code, summary, _ = build(capsys, "--mirror", server.url)
    assert (code, summary["standard"], len(server.requests)) == (0, True, 2)
    real = hb.load_dataset("real")
    assert {split: rows[0]["source"][:7] for split, rows in real.items()} == {
        "test": "Birds 0",
        "validation": "Birds 1",
    }


def test_other_questions_are_never_passed_off_as_the_standard(standard, server, home):
    first, second = standard.papers
    changed = replace(
        standard, papers=(first, replace(second, tables=(replace(second.tables[0], questions="0"),)))
    )
    summary = builder.build_standard(None, 1, changed, server.url)
    assert (summary["standard"], summary["differences"]) == (False, {"different": 1})
    with pytest.raises(hb.InputError, match="kept for the standard subset"):
        builder.build_standard(home / "real", 1, changed, server.url)
    assert_not_built()


def test_a_file_that_is_not_the_pinned_one_is_not_kept(standard, server, tmp_path):
    paper = replace(standard.papers[0], files={"main.tex": "0" * 64})
    assert (
        "not the file that the list pins"
        in download_sources([paper], tmp_path / "sources", server.url)["wrens"]
    )
    assert not (tmp_path / "sources").exists()


@pytest.mark.parametrize(
    ("retry_after", "refusals", "seconds"), [("1", 1, 1), (None, 6, 0.3), ("soon", 1, 0)]
)
def test_a_download_waits_out_a_rate_limit(
    standard, server, tmp_path, monkeypatch, retry_after, refusals, seconds
):
    monkeypatch.setattr(download, "_FIRST_WAIT_SECONDS", 0.01)
    server.faults, server.retry_after = {f"wrens/{COMMIT}/main": [429] * refusals}, retry_after
    start = time.monotonic()
    assert download_sources(standard.papers, tmp_path, server.url) == {}
    assert time.monotonic() - start >= seconds and len(server.requests) == 4 + refusals


def test_a_rate_limit_that_outlasts_our_patience_is_named(standard, server, capsys):
    server.faults, server.retry_after = {"birds": [429] * 9}, "3600"
    code, _, errors = build(capsys, "--mirror", server.url)
    assert code == 2 and "run again later" in errors and len(server.requests) <= 4


def test_a_second_build_keeps_the_first_set(tmp_path, write_files, capsys):
    first, second = (write_files(tmp_path / f"birds{shift}", paper_files(shift)) for shift in (1, 2))
    folder = Path(build(capsys, "--from", first)[1]["folder"])
    kept = {path: path.read_bytes() for path in folder.rglob("*.*")}
    assert build(capsys, "--from", second)[1]["folder"] == f"{folder}-2"
    code, _, errors = build(capsys, "--from", second, "--out", folder)
    assert code == 2 and "--replace" in errors
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == kept
    assert build(capsys, "--from", second, "--out", folder, "--replace")[0] == 0
    assert "Birds 2" in (folder / "README.md").read_text()


def test_a_zipped_paper_with_decimal_commas_is_credited_and_never_asks_to_copy_one(
    tmp_path, write_files, capsys
):
    files = paper_files(250) | {"source.json": json.dumps({"title": r"V\"ogel", "authors": [r"Ren\'e"]})}
    files["my tables/results.tex"] = results(250).replace(".", ",")
    archive = shutil.make_archive("birds", "zip", write_files(tmp_path / "paper", files))
    rows = datasets.load_dataset(build(capsys, "--from", archive)[1]["folder"], "real", split="test")
    assert set(rows["source"]) == {"Vögel | René | licence not stated"}
    assert '"71.250"' in rows[0]["docgraph"] and len(rows) >= 5
    assert not any(re.search(r"\d[.,]\d|71250", answer) for answer in rows["answer"])


def test_a_server_without_the_papers_is_one_clear_error(standard, server, capsys):
    code, _, errors = build(capsys, "--mirror", f"{server.url}/elsewhere")
    assert code == 2 and "no paper could be downloaded" in errors


def test_a_folder_with_every_standard_table_builds_the_standard_too(
    standard, tmp_path, write_files, monkeypatch
):
    for shift, name in enumerate(["wrens", "cranes", "herons"]):
        write_files(tmp_path / "papers" / name, paper_files(shift))
    monkeypatch.setattr(builder, "_TABLES_A_WORKER", 1)
    summary = builder.build_from(tmp_path / "papers", None, 2, standard)
    assert (summary["differences"], summary["splits"]["test"]["images"]) == ({"extra": 1}, 2)
    assert {split: len(set(rows["table_id"])) for split, rows in hb.load_dataset("real").items()} == {
        "test": 1,
        "validation": 1,
    }


def test_the_shipped_list_has_the_promised_sizes_and_credits():
    papers = StandardList.read().papers
    sizes = {
        split: sum(len(p.tables) for p in papers if p.split == split) for split in ("test", "validation")
    }
    assert sizes["test"] >= 280 and sizes["validation"] >= 80
    assert len({paper.credit.link for paper in papers}) == len(papers)
    assert all(paper.main in paper.files and paper.credit.licence == "CC-BY-4.0" for paper in papers)


@pytest.mark.skipif(not CORPUS.exists(), reason="the corpus of published tables is not beside the checkout")
def test_the_shipped_list_still_describes_what_the_code_builds(typesetter, tmp_path):
    """If this fails after a change to questions or gold, run dataset_script/make_real_list.py."""
    standard = StandardList.read()
    if standard.tex != typesetter.version:
        pytest.skip("the list was made with another version of TeX")
    cropped = {folder.name.removeprefix("pdf-") for folder in (CORPUS / "images").iterdir()}
    assert all(paper.split == "validation" for paper in standard.papers if paper.name in cropped)
    copies, asked = {paper.name: paper for paper in find_papers(CORPUS / "latex", tmp_path)[0]}, set()
    for paper in standard.papers[::8]:
        copy = copies[paper.name]
        jobs = builder.paper_jobs(copy, read_paper(copy, typesetter), standard)
        built = build_table(
            next(job for job in jobs if job.table.checksum == paper.tables[0].checksum), typesetter
        )
        assert built.questions_hash == paper.tables[0].questions, paper.name
        asked |= {row["subtask"] for row in built.rows}
    assert len(asked) >= len(PAPER_SUBTASKS) - 2
