import json
import subprocess
import sys
from pathlib import Path

import pytest

from highlightbench.cli import main

LITERAL_CALLS = """
import datasets, evaluate, highlightbench

rows = datasets.load_dataset("highlightbench")["validation"]
scores = evaluate.load("highlightbench_em").compute(predictions=rows["answer"], references=rows)
print(scores["n"], scores["exact_match"], highlightbench.judge("", '{"a": 1}').reason)
for config, name in (("ladder", "reach/shades"), ("diagnostic", "cause/seeing")):
    rows = datasets.load_dataset("highlightbench", config, split="test")
    print(evaluate.load("highlightbench_em").compute(predictions=rows["answer"], references=rows)[name])
"""


def test_both_literal_calls_work_and_the_package_is_not_shadowed(tmp_path, fresh_environment, capsys):
    project = tmp_path / "my project"
    (project / "highlightbench").mkdir(parents=True)
    (project / "highlightbench/notes.txt").write_text("mine")
    for expect_files in (True, False):
        assert main(["init", str(project), "--json"]) == 0
        assert bool(json.loads(capsys.readouterr().out)["written"]) == expect_files
    printed = subprocess.check_output(
        [sys.executable, "-c", LITERAL_CALLS], cwd=project, env=fresh_environment
    )
    assert printed.split() == [b"504", b"1.0", b"empty", b"6.0", b"0.0"]
    assert (project / "highlightbench/notes.txt").read_text() == "mine"
    assert not any(path.is_symlink() for path in project.rglob("*"))


@pytest.mark.parametrize(
    "theirs",
    [
        "highlightbench",
        "highlightbench/README.md",
        "highlightbench/data",
        "highlightbench/highlightbench.py",
        "highlightbench_em/tally.py",
    ],
)
def test_nothing_is_written_when_a_file_of_theirs_is_in_the_way(theirs, tmp_path, capsys):
    path = tmp_path / theirs
    path.parent.mkdir(exist_ok=True)
    path.write_text("mine")
    before = list(tmp_path.rglob("*"))
    assert main(["init", str(tmp_path)]) == 2
    assert str(path) in capsys.readouterr().err
    assert list(tmp_path.rglob("*")) == before and path.read_text() == "mine"


def test_a_dangling_link_is_theirs_too(tmp_path):
    (tmp_path / "highlightbench").mkdir()
    (tmp_path / "highlightbench/README.md").symlink_to(tmp_path / "later.md")
    assert main(["init", str(tmp_path)]) == 2
    assert (tmp_path / "highlightbench/README.md").is_symlink() and not (tmp_path / "later.md").exists()


def test_a_checkout_needs_nothing(capsys):
    assert main(["init", str(Path(__file__).parents[2]), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["written"] == []
