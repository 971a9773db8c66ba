import json
from functools import cache

import pytest
from PIL import Image

from benchmarks.planted import Solver
from highlightbench.run.backend import Answer
from highlightbench.run.questions import load_questions
from highlightbench.run.runner import write_run


@pytest.fixture(scope="session")
def solve(tmp_path_factory):
    """Makes a run from a scripted solver, which takes a row and gives a reply or a whole answer.

    `only` filters the rows, and `settings` are added to those of the run in memory.
    """
    whole = cache(load_questions)

    def solve(
        solver, config="synthetic", limit=None, model="scripted", condition="image", only=None, **settings
    ):
        questions = whole(str(config), "validation" if config == "synthetic" else "test").select(limit, only)
        rows = questions.rows
        replies = solver.replies(rows, 0) if isinstance(solver, Solver) else map(solver, rows)
        answers = [
            reply if isinstance(reply, Answer) else Answer(row["id"], reply)
            for row, reply in zip(rows, replies, strict=True)
        ]
        run = write_run(model, questions, answers, tmp_path_factory.mktemp("run"), condition)
        run.info["settings"] |= settings
        return run

    return solve


@pytest.fixture(scope="session")
def fails_if():
    """Makes a solver that gives a well-formed wrong answer to the rows that pass a test."""

    def wrong(row):
        return json.dumps(dict.fromkeys(json.loads(row["answer"]), "nonsense"))

    return lambda test: lambda row: wrong(row) if test(row) else row["answer"]


@pytest.fixture(scope="session")
def own_set(tmp_path_factory):
    """Three questions with nothing but an image and an answer. Browsers cannot show the TIFF."""
    folder = tmp_path_factory.mktemp("mine")
    Image.new("RGB", (80, 40), "yellow").save(folder / "a.tiff")
    Image.new("RGB", (60, 40), "blue").save(folder / "b.png")
    rows = [
        {"file_name": name, "question": "How many <b>cells</b>?", "answer": {"count": count}}
        for count, name in enumerate(["a.tiff", "a.tiff", "b.png"])
    ]
    (folder / "metadata.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder
