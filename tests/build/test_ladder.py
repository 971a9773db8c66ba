"""The promises of the `ladder` config: hard, but never unfair."""

import json
import re
from collections import Counter
from io import BytesIO
from itertools import combinations, islice

import numpy as np
import pytest
from PIL import Image

import highlightbench as hb
from benchmarks.shortcuts import chance, without_markup
from highlightbench.build.configs import config_rows
from highlightbench.build.fairness import has_idle_filter
from highlightbench.build.ladder.rungs import RUNGS
from highlightbench.build.pose import YES_NO_KEYS
from highlightbench.build.rows import FEATURES, validate_row
from highlightbench.dials import DIALS, LEVELS, reach_in_words
from highlightbench.subtasks import FAMILIES, SUBTASKS
from highlightbench.table import Docgraph, Plan
from highlightbench.table.colors import color_name
from tests.build.pixels import WHITE, contrast, distance, glyph_areas, is_black, measure

VARIANTS = [f"{dial}-{level}" for dial in DIALS for level in LEVELS]


@pytest.fixture(scope="module")
def dataset():
    return hb.load_dataset("ladder", split="test")


@pytest.fixture(scope="module")
def rows(dataset):
    return dataset.remove_columns("image").to_list()


def test_every_rung_has_its_tables_and_questions(dataset, rows):
    assert dataset.features == FEATURES
    questions = Counter(row["variant"] for row in rows)
    tables = Counter({row["table_id"]: row["variant"] for row in rows}.values())
    assert set(questions) == set(VARIANTS) and set(questions.values()) == {52, 60}
    assert set(tables.values()) == {12, 36}
    assert len({row["id"] for row in rows}) == len(rows)
    assert {row["variant"] for row in rows[: 5 * len(VARIANTS)]} == set(VARIANTS)
    assert {row["family"] for row in rows} == set(FAMILIES)
    assert {row["subtask"] for row in rows} >= {name for name, s in SUBTASKS.items() if not s.in_paper}


def test_every_row_is_valid_and_needs_each_of_its_conditions(rows):
    for row in rows:
        validate_row(row)
        assert row["markup"] != "none"
    for row in rows[::7]:
        plan = Plan.from_json(row["plan"])
        assert YES_NO_KEYS & plan.answer.keys() or not has_idle_filter(
            plan, Docgraph.from_json(row["docgraph"])
        )


def test_a_level_of_depth_chains_that_many_operations(rows):
    for row in rows:
        if row["subtask"].startswith("chained"):
            assert row["variant"] == f"depth-{len(json.loads(row['plan'])['steps']) - 1}"
        if row["variant"] == "depth-6":
            assert not re.search("bold|underlin|highlight", row["question"], re.IGNORECASE)


def test_no_rung_yields_to_guessing_or_to_ignoring_markup(rows):
    guessed = chance(rows, draws=3)
    for best in (False, True):
        scores = hb.score([without_markup(row, best) for row in rows], rows)
        for name in (f"ladder/{dial}/{level}" for dial, level in RUNGS):
            assert guessed[name] < 0.33 and scores[name] <= guessed[name] + 0.17, name
    yes_no = Counter(row["answer"].endswith("true}") for row in rows if row["answer"].endswith("e}"))
    assert abs(yes_no[True] - yes_no[False]) <= 0.1 * yes_no.total()


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_stored_pixels_are_fair_and_give_back_every_mark(dataset, rows, variant):
    dial, level = variant.split("-")
    rung = RUNGS[dial, int(level)]
    for index in {row["table_id"]: n for n, row in enumerate(rows) if row["variant"] == variant}.values():
        image, graph = dataset[index]["image"], Docgraph.from_json(rows[index]["docgraph"])
        assert image.size == graph.size and max(image.size) <= 1568
        pixels = np.asarray(image)
        seen = {cell: measure(pixels, cell) for cell in graph.data_cells}

        fills = sorted({found.paper for found in seen.values()} - {WHITE}, key=sum, reverse=True)
        assert all(distance(WHITE, fill) >= 2 for fill in fills)
        assert all(distance(*pair) >= 3 for pair in combinations(fills, 2))
        assert len(fills) == rung.shades or not rung.shades
        for cell, found in seen.items():
            place = rows[index]["table_id"], cell
            assert found.digit_height >= 8 and contrast(found.paper, found.ink) >= 4.5, place
            assert cell.highlight == (None if found.paper == WHITE else color_name(found.paper)), place
            assert cell.shade == (fills.index(found.paper) + 1 if rung.shades else 0), place
            assert cell.color == (None if is_black(found) else color_name(found.ink)), place
            assert (cell.underline, cell.arrow) == (found.underlined, found.arrow), place
            if rung.weights or ("bold" in rung.kinds and any(c.bold for c in seen)):
                weights, areas = rung.weights or (400, rung.bold), glyph_areas(rung.size)
                weight = min(
                    weights, key=lambda w: abs(found.area / sum(areas[w, c] for c in cell.text) - 0.97)
                )
                assert weights.index(weight) == (cell.weight - 1 if rung.weights else cell.bold), place


def test_the_recipe_rebuilds_the_stored_rows(dataset):
    for stored, row in zip(dataset, islice(config_rows("ladder")["test"], 80), strict=False):
        assert stored.pop("image").tobytes() == Image.open(BytesIO(row.pop("image"))).convert("RGB").tobytes()
        assert stored == row


@pytest.mark.parametrize("dial", DIALS)
def test_fresh_rows_of_a_rung_are_valid_and_never_test_tables(rows, dial):
    fresh = list(hb.generate(5, 0, dial=dial, level=3))
    assert {row["variant"] for row in fresh} == {f"{dial}-3"} and len({row["table_id"] for row in fresh}) == 5
    for row in fresh:
        validate_row(row)
    assert {row["docgraph"] for row in fresh}.isdisjoint(row["docgraph"] for row in rows)


@pytest.mark.parametrize("arguments", [{"dial": "hue"}, {"dial": "size", "level": 7}])
def test_an_unknown_rung_is_named(arguments):
    with pytest.raises(hb.InputError, match=list(arguments)[-1]):
        hb.generate(1, **arguments)


def test_the_words_for_a_level_agree_with_its_rung():
    assert reach_in_words("shades", 2.4) == "tells 3 steps of shade apart, not 4"
    for level in LEVELS:
        size, shades, weights = (RUNGS[dial, level] for dial in ("size", "shades", "weights"))
        assert DIALS["size"].levels[level - 1] == f"{size.rows} by {size.columns}"
        assert DIALS["shades"].levels[level - 1] == f"{shades.shades} steps"
        assert DIALS["weights"].levels[level - 1].startswith(str(len(weights.weights)))
