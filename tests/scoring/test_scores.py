import json
import random
from statistics import stdev

import datasets
import pytest

import highlightbench as hb
from highlightbench.scoring import VARIANTS, clustered_interval, paired_difference

ONE, TWO = '{"count": 1}', '{"count": 2}'
ROWS = [
    {"answer": ONE, "family": "f", "subtask": "a", "markup": "bold", "variant": "original", "table_id": "t"},
    {"answer": ONE, "family": "f", "subtask": "b", "markup": "color", "variant": "original", "table_id": "t"},
    {"answer": ONE, "family": "g", "subtask": "b", "markup": "none", "variant": "original", "table_id": "u"},
    {"answer": ONE, "family": "g", "subtask": "b", "markup": "bold", "variant": "original", "table_id": "v"},
]
SAID = [ONE, TWO, ONE, "1"]
HEADLINE = {"exact_match": 0.5, "exact_match_lenient": 0.75, "format_error_rate": 0.25, "n": 4}
HEADLINE["scoring_version"] = 2


def test_answer_strings_give_the_headline_only():
    assert hb.score(SAID, [ONE] * 4) == HEADLINE


def test_rows_give_the_breakdown():
    low, high = clustered_interval([True, False, True, False], "ttuv")
    assert hb.score(SAID, ROWS) == HEADLINE | {
        "ci_low": low,
        "ci_high": high,
        "family/f": 0.5,
        "family/g": 0.5,
        "subtask/a": 1,
        "subtask/b": 1 / 3,
        "markup/bold": 0.5,
        "markup/color": 0,
        "markup/none": 1,
        "markup_dependent": 1 / 3,
    }


def test_rows_with_only_an_answer_are_independent():
    low, high = clustered_interval([True, False, True, False], range(4))
    assert hb.score(SAID, [{"answer": {"count": 1}}] * 4) == HEADLINE | {"ci_low": low, "ci_high": high}


def test_datasets_are_scored_without_decoding_images():
    broken = {"bytes": b"not an image", "path": None}
    dataset = datasets.Dataset.from_list([row | {"image": broken} for row in ROWS])
    dataset = dataset.cast_column("image", datasets.Image())
    batch = dataset.remove_columns("image")[:]
    for references in (dataset, dataset.with_format("numpy"), dataset.to_iterable_dataset(), batch):
        assert hb.score(iter(SAID), references) == hb.score(SAID, ROWS)
    assert hb.score(SAID, dataset["answer"]) == HEADLINE
    with pytest.raises(TypeError, match="one split"):
        hb.score(SAID, datasets.DatasetDict(test=dataset))


@pytest.mark.parametrize(
    ("predictions", "references", "message"),
    [
        ([ONE], [ONE, ONE], r"predictions \(1\) and references \(2\)"),
        (ONE, [ONE], "predictions must be a list"),
        ([ONE], ONE, "references must be a list"),
        ([ONE], None, "references must be a list"),
        ([ONE], ROWS[0], "references must be a list"),
        ([ONE, ONE], [ONE, "one"], "reference 1: a gold answer"),
        ([ONE, ONE], [ONE, None], "reference 1: a gold answer"),
        ([ONE], [{"count": 1}], 'reference 0 is a row with no "answer"'),
        ([], [], "no predictions"),
    ],
)
def test_bad_input(predictions, references, message):
    with pytest.raises((TypeError, ValueError), match=message):
        hb.score(predictions, references)


def counterfactual(subtask, variant, answer):
    marked = {"n": [], "c": ["9.0"], "i": ["7.0"]}[variant[-1]]
    return {"answer": json.dumps(answer), "subtask": subtask, "variant": variant, "marked_values": marked}


def test_probes_and_failure_kinds():
    said = {
        "n": '{"row": "B", "value": 7}',  # logical
        "Hc": '{"row": "A", "value": 9}',
        "Uc": '{"row": "B", "value": 9}',  # coordinate, although it hits the marker
        "Bc": "A",  # format
        "Hi": '{"row": "B", "value": 7}',  # marker_hijacked
        "Ui": '{"row": "A", "value": "7.00"}',  # marker_hijacked
        "Bi": '{"value": 7}',  # format
    }
    rows = [counterfactual("extremum_reasoning", variant, {"row": "A", "value": "9.0"}) for variant in said]
    control = counterfactual("cell_retrieval", "Hi", {"value": "9.0"})
    scores = hb.score([*said.values(), '{"value": 7}'], [*rows, control])
    assert [scores[f"value_correct/{variant}"] for variant in said] == [0, 1, 1, 0, 0, 0, 0]
    assert [scores[f"marker_hit/{variant}"] for variant in said] == [0, 1, 1, 0, 1, 1, 1]
    assert [scores[f"subtask/extremum_reasoning/{variant}"] for variant in said] == [0, 1, 0, 0, 0, 0, 0]
    kinds = ("format", "coordinate", "marker_hijacked", "logical")
    assert [scores[f"failure/{kind}"] for kind in kinds] == [2 / 6, 1 / 6, 2 / 6, 1 / 6]
    assert hb.score([row["answer"] for row in rows], rows)["failure/logical"] == 0


def test_always_saying_no_is_chance_when_balanced():
    rows = [counterfactual("bold_presence", variant, {"present": variant == "Bc"}) for variant in VARIANTS]
    scores = hb.score(['{"present": false}'] * 7, rows)
    assert (scores["subtask/bold_presence"], scores["balanced/bold_presence"]) == (6 / 7, 0.5)


def test_interval_edges():
    assert clustered_interval([True, False], "tt") == (0, 1)
    tables = [index // 5 for index in range(50)]
    # Wilson's interval for 10 of 10.
    assert clustered_interval([True] * 50, tables) == (pytest.approx(0.7225, abs=1e-4), 1)
    assert clustered_interval([False] * 50, tables) == (0, pytest.approx(0.2775, abs=1e-4))


def test_repeating_a_tables_questions_adds_no_certainty():
    correct = [index % 3 == 0 for index in range(30)]
    once = clustered_interval(correct, range(30))
    assert clustered_interval(correct * 7, list(range(30)) * 7) == pytest.approx(once)


@pytest.mark.parametrize(("tables", "alpha", "beta"), [(10, 1, 1), (45, 0.9, 0.1), (100, 2, 6)])
def test_intervals_cover_the_truth(tables, alpha, beta):
    rng, covered = random.Random(0), 0
    names = [table for table in range(tables) for _ in range(10)]
    for _ in range(400):
        ease = [rng.betavariate(alpha, beta) for _ in range(tables)]
        low, high = clustered_interval([rng.random() < ease[table] for table in names], names)
        covered += low <= alpha / (alpha + beta) <= high
    assert 0.92 <= covered / 400 <= 0.985


def test_paired_difference():
    first, second = [True] * 8 + [False] * 3, [False] * 5 + [True] * 4 + [False] * 2
    variance = stdev(a - b for a, b in zip(first, second, strict=True)) ** 2 / 11
    margin = 2.228139 * (variance + 1.959964**2 / 2 / 11**2) ** 0.5
    expected = pytest.approx((4 / 11, 4 / 11 - margin, 4 / 11 + margin), abs=1e-4)
    assert paired_difference(first, second, range(11)) == expected
    difference, low, high = paired_difference(first, first, range(11))
    assert low < difference == 0 < high
