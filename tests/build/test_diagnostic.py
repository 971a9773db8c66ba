"""The promises of the `diagnostic` config."""

import json
import re
from collections import defaultdict
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import highlightbench as hb
from highlightbench.build.configs import config_rows
from highlightbench.build.rows import FEATURES, validate_row
from highlightbench.table import Cell, Docgraph, Filter, Plan, Rank, Select, execute
from highlightbench.table.told import take_hints, told, typed

VARIANTS = ["image", "told", "clean", "typed"]


@pytest.fixture(scope="module")
def dataset():
    return hb.load_dataset("diagnostic", split="test")


@pytest.fixture(scope="module")
def questions(dataset):
    """Each question's four rows, each with its `index` in the split."""
    found = defaultdict(list)
    for index, row in enumerate(dataset.remove_columns("image").to_list()):
        found[row["table_id"], row["plan"]].append(row | {"index": index})
    return list(found.values())


def test_each_question_is_asked_four_times(dataset, questions):
    assert dataset.features == FEATURES and len(set(dataset["id"])) == len(dataset)
    assert len(questions) >= 1000 and len({four[0]["table_id"] for four in questions}) == 108
    for four in questions:
        image, told_, clean, typed_ = (row["question"] for row in four)
        assert [row["variant"] for row in four] == VARIANTS
        assert len({(row["docgraph"], row["markup"], row["answer"]) for row in four}) == 1
        assert told_.endswith(image) and clean == told_ and typed_.endswith(told_) and typed_ != told_
        assert (told_ == image) == (four[0]["markup"] == "none")
        validate_row(four[-1])


def test_the_hints_alone_give_the_gold_answer(questions):
    nothing_read = Docgraph((0, 0), 0, 0, (Cell(0, 0),))
    for image, _, clean, typed_ in questions:
        plan, unmarked = Plan.from_json(image["plan"]), Docgraph.from_json(image["docgraph"]).unmarked()
        for row, read in ((clean, unmarked), (typed_, nothing_read)):
            question, graph = take_hints(row["question"], read)
            assert question == image["question"]
            assert execute(plan, graph).answer == json.loads(row["answer"]), row["id"]


def test_told_gives_places_and_never_a_value(questions):
    for image, row, *_ in questions:
        hint = row["question"].removesuffix(image["question"])
        unquoted = re.sub(r'"[^"]*"|\d+ \(1 is the lightest\)', "", hint)
        assert not re.search(r"\d", unquoted), row["id"]


def test_the_clean_image_differs_only_in_marked_cells_and_shows_no_colour(dataset, questions):
    for four in {four[0]["table_id"]: four for four in questions}.values():
        image, told_, clean, typed_ = (np.asarray(dataset[row["index"]]["image"]) for row in four)
        assert np.array_equal(image, told_) and np.array_equal(clean, typed_)
        differs = (image != clean).any(axis=2)
        for cell in Docgraph.from_json(four[0]["docgraph"]).data_cells:
            left, top, right, bottom = cell.box
            inside = np.s_[top + 2 : bottom, left + 2 : right]
            assert np.ptp(clean[inside], axis=2).max() == 0
            # A step of weight may be the regular one.
            assert cell.weight or differs[inside].any() == cell.marked, (four[0]["id"], cell)


def test_the_recipe_rebuilds_the_stored_rows(dataset):
    for stored, row in zip(dataset, islice(config_rows("diagnostic")["test"], 120), strict=False):
        assert stored | {"image": None} == row | {"image": None}


def test_hints_survive_awkward_labels_and_a_misread_one():
    texts = [["", 'a "b", c', "x | y"], ['row "r"; s', "1", "2"], ["Cedar-Large", "3", "4"]]
    cells = (
        Cell(r, c, text=text, bold=c == r > 0) for r, line in enumerate(texts) for c, text in enumerate(line)
    )
    graph = Docgraph((0, 0), 1, 1, tuple(cells), "Bold: ours.")
    plan = Plan((Select(), Filter("bold"), Rank("largest", 2)), {"values": "values"})
    prompt = told("Which?", plan, graph)
    assert take_hints(typed(prompt, graph), graph.unmarked()) == ("Which?", graph)
    misread = tuple(replace(c, text=c.text.replace("Large", "Larqe"), bold=not c.bold) for c in graph.cells)
    assert execute(plan, take_hints(prompt, replace(graph, cells=misread))[1]).answer == {
        "values": ["4", "1"]
    }
