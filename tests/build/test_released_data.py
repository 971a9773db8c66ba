"""The promises of the data that ships in the package."""

import json
import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from io import BytesIO
from itertools import groupby, islice
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageChops

import highlightbench as hb
from highlightbench.build.configs import config_rows
from highlightbench.build.rows import FEATURES, validate_row
from highlightbench.scoring import VARIANTS
from highlightbench.subtasks import PAPER_SUBTASKS
from highlightbench.table import MARKUPS, Docgraph
from highlightbench.table.colors import color_name, is_easily_named

ROOT = Path(__file__).parents[2]
TEST, VALIDATION, COUNTERFACTUAL = (
    ("synthetic", "test"),
    ("synthetic", "validation"),
    ("counterfactual", "test"),
)


def first_rows(rows):
    """The index of each image's first row."""
    return [next(group)[0] for _, group in groupby(enumerate(rows), lambda pair: pair[1]["image_id"])]


def test_sizes(stored):
    for key, images, each in [(TEST, 320, 160), (VALIDATION, 48, 24)]:
        assert Counter(row["subtask"] for row in stored[key]) == dict.fromkeys(PAPER_SUBTASKS, each)
        assert len(first_rows(stored[key])) == len({row["image_id"] for row in stored[key]}) == images
    assert len(stored[COUNTERFACTUAL]) == 100 * 7 * 5
    assert all(hb.load_dataset(*key).features == FEATURES for key in stored)
    assert sum(path.stat().st_size for path in (ROOT / "highlightbench/data").iterdir()) < 41e6


def test_every_row_is_valid_and_its_gold_scores_one(stored):
    for rows in stored.values():
        for row in rows:
            validate_row(row)
        assert hb.score([row["answer"] for row in rows], rows)["exact_match"] == 1.0


def test_nothing_repeats(stored):
    ids = [row["id"] for rows in stored.values() for row in rows]
    assert len(set(ids)) == len(ids)
    questions = [row["question"] for row in stored[TEST] + stored[VALIDATION]]
    assert len(set(questions)) == len(questions)


def test_there_are_no_shortcuts(stored):
    rows = stored[TEST]
    markups = Counter(row["markup"] for row in rows)
    assert markups["none"] < len(rows) / 2
    assert min(markups[kind] for kind in MARKUPS) > len(rows) / 20
    answers = defaultdict(Counter)
    for row in rows:
        answers[row["subtask"]][row["answer"]] += 1
    assert sum(max(counts.values()) for counts in answers.values()) <= 0.17 * len(rows)
    assert [sorted(counts.values()) for counts in answers.values() if len(counts) == 2] == [[80, 80]] * 5


def test_some_wordings_occur_only_in_test(stored):
    def held_out(rows):
        patterns = {
            name: re.compile(
                "|".join(re.sub(r"\\\{\w+\\\}", ".*", re.escape(w)) for w in subtask.test_only_wordings)
            )
            for name, subtask in PAPER_SUBTASKS.items()
        }
        return {
            row["subtask"]
            for row in rows
            if patterns[row["subtask"]].fullmatch(row["question"].splitlines()[0])
        }

    assert held_out(stored[TEST]) == set(PAPER_SUBTASKS)
    assert held_out(stored[VALIDATION]) == held_out(hb.generate(tables=30)) == set()


def test_tables_vary(stored):
    graphs = [Docgraph.from_json(text) for text in {row["docgraph"] for row in stored[TEST]}]
    assert min(len(graph.data_rows) for graph in graphs) == 4
    assert max(graph.row_count for graph in graphs) == 25
    assert min(len(graph.data_columns) for graph in graphs) == 3
    assert max(graph.column_count for graph in graphs) == 14
    assert {graph.header_rows for graph in graphs} == {1, 2, 3}
    kinds = {
        sum(any(getattr(cell, kind) for cell in graph.data_cells) for kind in MARKUPS) for graph in graphs
    }
    assert kinds == {1, 2, 3, 4, 5}


def test_the_stored_pixels_show_each_highlight_colour_and_underline(stored):
    dataset, rows = hb.load_dataset(*TEST), stored[TEST]
    for index in first_rows(rows):
        image, graph = dataset[index]["image"], Docgraph.from_json(rows[index]["docgraph"])
        assert (image.mode, image.size) == ("RGB", graph.size)
        for cell in (cell for cell in graph.data_cells if not cell.missing):
            left, top, right, bottom = cell.box
            pixels = np.asarray(image.crop((left + 2, top + 2, right - 1, bottom - 1)), int)
            paper = tuple(pixels[0, 0])
            if cell.highlight:
                assert color_name(paper) == cell.highlight and is_easily_named(paper) and min(paper) < 238
            else:
                assert paper in [(255, 255, 255), (238, 238, 238)]
            contrast = abs(pixels - paper).sum(axis=2)
            ink = pixels[np.unravel_index(contrast.argmax(), contrast.shape)]
            assert not cell.color or color_name(ink) == cell.color
            # An underline is the lowest ink, as one solid line across the whole text.
            inked = np.flatnonzero(contrast.any(axis=0))
            solid = (contrast == contrast.max()).sum(axis=1).max() >= 0.98 * (inked[-1] - inked[0]) - 1
            assert cell.arrow or len(cell.text) < 2 or solid == cell.underline, (rows[index]["id"], cell)


def test_each_variant_differs_from_the_plain_one_only_inside_the_marked_cell(stored):
    dataset, rows = hb.load_dataset(*COUNTERFACTUAL), stored[COUNTERFACTUAL]
    for start in range(0, len(rows), 35):
        plain_rows, plain = rows[start : start + 5], dataset[start]["image"]
        maximum = json.loads(plain_rows[4]["answer"])["value"]
        assert not any(cell.marked for cell in Docgraph.from_json(plain_rows[0]["docgraph"]).cells)
        assert [rows[start + 5 * n]["variant"] for n in range(7)] == list(VARIANTS)
        for index in range(start + 5, start + 35, 5):
            variant, five = rows[index]["variant"], rows[index : index + 5]
            (cell,) = (cell for cell in Docgraph.from_json(five[0]["docgraph"]).cells if cell.marked)
            image = dataset[index]["image"]
            left, top, right, bottom = ImageChops.difference(plain, image).getbbox()
            assert image.size == plain.size
            assert (
                cell.box[0] <= left and cell.box[1] <= top and right <= cell.box[2] and bottom <= cell.box[3]
            )
            assert [row["question"] for row in five] == [row["question"] for row in plain_rows]
            assert (five[0]["marked_values"] == [maximum]) == variant.endswith("c")
            present = [json.loads(row["answer"])["present"] for row in five[:3]]
            assert present == [variant == congruent for congruent in ("Hc", "Uc", "Bc")]


@pytest.mark.parametrize("config", ["synthetic", "counterfactual"])
def test_the_recipe_rebuilds_the_stored_rows(config):
    dataset = hb.load_dataset(config, split="test")
    for stored_row, row in zip(dataset, islice(config_rows(config)["test"], 105), strict=False):
        assert (
            stored_row.pop("image").tobytes()
            == Image.open(BytesIO(row.pop("image"))).convert("RGB").tobytes()
        )
        assert stored_row == row


def test_the_bare_name_loads_offline_with_an_empty_cache(tmp_path):
    code = """
import datasets
print({name: len(split) for name, split in datasets.load_dataset("highlightbench").items()})
stream = datasets.load_dataset("highlightbench", "counterfactual", split="test", streaming=True)
# Leaving a stream half read can abort Python at exit, in pyarrow's threads.
print(*{image.mode for batch in stream.iter(500) for image in batch["image"][:1]})
"""
    env = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, env=env, capture_output=True, text=True, check=True
    )
    assert done.stdout.splitlines() == ["{'test': 3360, 'validation': 504}", "RGB"]
