"""The scores of the `diagnostic` and `ladder` configs, on rows made here."""

import json
import random

import pytest

import highlightbench as hb
from highlightbench.scoring import CAUSES, RUNGS
from highlightbench.scoring.causes import markups_of
from highlightbench.scoring.intervals import _student_t
from highlightbench.scoring.tally import Tally
from highlightbench.table import Plan

SAID = {"R": '{"count": 1}', "W": '{"count": 2}', "U": "I cannot tell."}


def asked(patterns, markup="bold", steps=()):
    """Replies and rows for questions with outcomes such as "WRRR", five to a table. "-" leaves a rung out."""
    return [
        (
            SAID[outcome],
            {
                "answer": SAID["R"],
                "table_id": f"t{number // 5}",
                "plan": json.dumps({"steps": [{"op": "select", "rows": [number, markup]}, *steps]}),
                "markup": markup,
                "variant": rung,
            },
        )
        for number, pattern in enumerate(patterns)
        for rung, outcome in zip(RUNGS, pattern, strict=True)
        if outcome != "-"
    ]


def score(pairs):
    return hb.score(*zip(*pairs, strict=True))


def causes(patterns):
    scores = score(asked(patterns))
    return {cause: pytest.approx(value) for cause in CAUSES if (value := scores.get(f"cause/{cause}"))}


def random_patterns(rng, count):
    odds = [[rng.random() ** 2 for _ in "RWU"] for _ in RUNGS]
    return ["".join(rng.choices("RWU", weights)[0] for weights in odds) for _ in range(count)]


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        (["WRRR"], {"seeing": 1}),
        (["WWRR"], {"lure": 1}),
        (["WWWR"], {"reading": 1}),
        (["WWWW"], {"reasoning": 1}),
        (["WRRR", "RWWW"], {"reasoning": 0.5}),  # Luck cancels.
        (["UUUU", "URRR", "UWWW", "UWRW"], {"format": 1}),
        (["RURR", "RRUR", "RRRU", "RUUU"], {}),
        (["WRRU"], {"seeing": 1}),
        (["WURR"], {"format": 1}),  # Seeing or lure: nothing tells which.
        (["WWWU"] * 9 + ["WWWW"], {"format": 0.9, "reasoning": 0.1}),
        (["WURR", "WRRR", "WRRR", "WRRR", "WWRR"], {"seeing": 0.75, "lure": 0.25}),
    ],
)
def test_each_pattern_has_its_cause(patterns, expected):
    assert causes(patterns) == expected


@pytest.mark.parametrize("seed", range(40))
def test_the_causes_add_up_in_any_order_and_any_batches(seed):
    rng = random.Random(seed)
    pairs = asked(random_patterns(rng, rng.randint(1, 60)))
    pairs += [(SAID[rng.choice("RWU")], row) for _, row in rng.choices(pairs, k=seed % 3 * 9)]  # asked again
    scores = score(pairs[: len(pairs) - seed % 2] if len(pairs) > 8 else pairs)
    assert sum(scores[f"cause/{cause}"] for cause in CAUSES) == pytest.approx(1 - scores["rung/image"])
    for cause in CAUSES:
        assert scores[f"cause/{cause}/ci_low"] <= scores[f"cause/{cause}"] <= scores[f"cause/{cause}/ci_high"]
    whole, merged = score(pairs), Tally()
    rng.shuffle(pairs)
    for rank in range(3):
        tally = Tally()
        for said, row in pairs[rank::3]:
            tally.add([said], [row])
        merged.merge(json.loads(json.dumps(tally.counts())))
    assert merged.scores() == whole


def test_replies_unusable_at_random_do_not_move_the_other_causes():
    rng = random.Random(0)
    patterns = rng.choices(["RRRR", "WRRR", "WWWW"], [6, 2, 2], k=4000)
    scores = score(asked("".join("U" if rng.random() < 0.25 else one for one in p) for p in patterns))
    expected = [0.15, 0, 0, 0.15, 0.25]
    assert [scores[f"cause/{cause}"] for cause in CAUSES] == pytest.approx(expected, abs=0.015)


def test_missing_rungs_give_only_what_they_can():
    def names(patterns):
        found = (name for name in score(asked(patterns)) if name.startswith(("rung", "cause")))
        return [name for name in found if name.count("/") == 1]

    assert names(["W---"]) == ["rung/image"]
    assert names(["W--R"]) == ["rung/image", "rung/typed"]
    assert names(["WR--"]) == ["rung/image", "rung/told", "cause/seeing", "cause/format"]
    assert names(["WRRR", "R---", "-RR-"]) == [f"rung/{rung}" for rung in RUNGS]
    cut = score(asked(["WRRR", "RRRR", "R---"]))
    assert (cut["n_diagnosed"], cut["rung/image"], cut["cause/seeing"]) == (2, 0.5, 0.5)
    assert "cause/seeing" not in score([(said, row | {"plan": None}) for said, row in asked(["WRRR"])])


def test_several_markups_count_under_each():
    either = {"op": "any_of", "conditions": [{"op": "filter", "test": "underline"}]}
    steps = [either, {"op": "filter", "test": "equals", "argument": "color"}, {"op": "rank", "order": "best"}]
    scores = score(asked(["WRRR"], "several", steps) + asked(["RRRR"], "underline") + asked(["RRRR"], "none"))
    by_markup = {name: value for name, value in scores.items() if "seeing/" in name and "ci_" not in name}
    assert by_markup == {"cause/seeing/arrow": 1, "cause/seeing/underline": 0.5}


def test_the_scorer_reads_a_plans_markups_as_the_dsl_does():
    for plan in {*hb.load_dataset("diagnostic", "test")["plan"], *hb.load_dataset("ladder", "test")["plan"]}:
        assert markups_of("several", plan) == Plan.from_json(plan).markups


@pytest.mark.parametrize(
    ("tenths", "expected"),
    [
        ([10, 10, 10, 10, 10, 5], 6),
        ([10, 10, 10, 0, 0, 0], 3.5),
        ([10, 8, 4, 9, 0, 0], 2.75),
        ([2, 0, 0, 0, 0, 0], 0.4),
        ([0, 0, 0, 0, 0, 0], 0),
        ([10, 0, None, None, None, None], 1.5),
        ([10, 10, None, 0, 0, 0], None),
        ([10, 10, 10, None, None, None], None),
    ],
)
def test_reach(tenths, expected):
    levels = {level: right for level, right in enumerate(tenths, 1) if right is not None}
    scores = score(
        (SAID["RW"[number >= right]], {"answer": SAID["R"], "variant": f"shades-{level}"})
        for level, right in levels.items()
        for number in range(10)
    )
    assert scores.get("reach/shades") == pytest.approx(expected)
    assert {level: 10 * scores[f"ladder/shades/{level}"] for level in levels} == levels


@pytest.mark.parametrize(
    ("freedom", "confidence", "tabulated"), [(5, 0.99, 4.032), (10, 0.999, 4.587), (30, 0.95, 2.042)]
)
def test_students_quantiles(freedom, confidence, tabulated):
    assert _student_t(freedom, confidence) == pytest.approx(tabulated, rel=0.001)
