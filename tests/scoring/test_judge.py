import json
import re
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import highlightbench as hb
from highlightbench.loading import CONFIGS
from highlightbench.scoring import REASONS, normalise

SHARED = Path(__file__).parents[3] / "shared"
THREE = '{"count": 3}'
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@pytest.mark.parametrize("name", ["metric-cases.jsonl", "cases/replies.jsonl"])
def test_reference_cases(name):
    if not (SHARED / name).exists():
        pytest.skip(f"../shared/{name} is absent")
    cases = [json.loads(line) for line in (SHARED / name).read_text(encoding="utf-8").splitlines()]
    assert [hb.judge(case["prediction"], case["answer"]).reason for case in cases] == [
        case["reason"] for case in cases
    ]


@pytest.mark.parametrize(
    ("prediction", "reason"),
    [
        (r'It is $\frac{6}{2}$, so {"count": 3} as in $\mathbf{x}_{i}$', "correct"),
        (r'\boxed{{"count": 3}}', "correct"),
        (r'With \left\{ open, {"count": 3}', "correct"),
        ("The table's 5\" column isn't bold. {\"count\": 3} That's all.", "correct"),
        ('Use {the row\'s label}. {"count": 3}', "correct"),
        ('I must write {"count": <number>}. {"count": 3}', "correct"),
        ('{"count": 3}, as {"count": <the cell\'s number>} asks', "correct"),
        ('{"count": <n>, "note": "a { b"} {"count": 3}', "correct"),
        ('{"note": "I say {"count": 3}"}', "correct"),
        ('{"count": "2} No: {"count": 3}', "correct"),
        ('}} {"count": 3} }', "correct"),
        ('{"count": 3, "was": {"count": 2}}', "correct"),
        ("{'count': 3, 'at': (1, 2), 'by': {1: None}, 'why': 'it\\'s } so',}", "correct"),
        ('{"count": 2, "was": {"count": 3}}', "wrong"),
        ('{"count": NaN}', "wrong"),
        ('{"count": ' + "9" * 10_000 + "}", "wrong"),
        ('{"result": 3}', "wrong_keys"),
        ("{}", "wrong_keys"),
        ('{"count": <number>}', "no_json"),
        ('{"count": 3 "more": 1}', "correct"),
        ('{"count": [3,,]}', "no_json"),
        ('{"count": [3)}', "no_json"),
        ('{"count": 1 + 2}', "no_json"),
        ('{"a":' * 2000 + THREE + "}" * 2000, "no_json"),
        (THREE + '{"a":' + "[" * 2000 + "}", "correct"),
        ('{"why": "not {\'count\': 3} but }', "truncated"),
        ("```json\n{\n", "truncated"),
        ('{"count": 3} <think>or', "truncated"),
        ('<think>{"count": 3}</think>\n', "empty"),
        (None, "empty"),
        ({"count": 3}, "correct"),
        (b'\xff{"count": 3}', "correct"),
        (3, "no_json"),
        (float("nan"), "empty"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else type(value).__name__,
)
def test_extraction(prediction, reason):
    verdict = hb.judge(prediction, THREE)
    assert verdict.reason == reason
    assert verdict.correct is bool(verdict) is (reason == "correct")


@pytest.mark.parametrize(
    ("prediction", "gold", "correct"),
    [
        ('{"value": 84.60}', {"value": "84.6"}, True),
        ('{"value": 0.10000000000000000001}', {"value": "0.1"}, False),
        ("{'value': 0.10000000000000000001}", {"value": 0.1}, False),
        ('{"value": 1e-3}', {"value": "0.001"}, True),
        ('{"value": "+ 1,234.50 % ± 0.1%"}', {"value": "1234.5"}, True),
        ('{"value": "８４．６"}', {"value": "84.6"}, True),
        ('{"value": "-0.0"}', {"value": "0"}, True),
        ('{"value": "84,6"}', {"value": "846"}, False),
        ('{"value": "0,846"}', {"value": "846"}, False),
        ('{"value": "84.6*"}', {"value": "84.6"}, False),
        ('{"value": ""}', {"value": None}, True),
        ('{"value": []}', {"value": None}, False),
        ('{"row": "None"}', {"row": None}, False),
        ('{"row": "**BERT* [3, 4]**"}', {"row": "bert*"}, True),
        ('{"row": "BERT**"}', {"row": "BERT"}, False),
        ('{"row": "[2]"}', {"row": "[1]"}, False),
        ('{"column": "FID"}', {"column": "FID (↓)"}, True),
        ('{"trend": "↑"}', {"trend": "↓"}, False),
        ('{"present": 1}', {"present": True}, False),
        ('{"present": "**Yes**"}', {"present": True}, True),
        ('{"values": [true, 0]}', {"values": [1, False]}, False),
        ('{"values": [1, 1, 2]}', {"values": [1, 2, 2]}, False),
        ('{"ROWS": [["b"], "a"]}', {"Rows": ["A", "B"]}, True),
        ('{"path": [2, 1]}', {"path": [1, 2]}, False),
        ('{"best": {"ROW": "a", "x": 0, "rows": [2, 1]}}', {"best": {"row": "A", "rows": [1, 2]}}, True),
        ('{"best": {"row": "a"}}', {"best": {"row": "A", "value": None}}, False),
        ('{"rows": [{"a": 1, "b": 2}, {"a": 1}]}', {"rows": [{"a": 1}, {"a": 1, "b": 2}]}, True),
        ('{"rows": [{"a": 1, "b": 2}, {"a": 3}]}', {"rows": [{"a": 1}, {"b": 2}]}, False),
    ],
)
def test_comparison(prediction, gold, correct):
    assert hb.judge(prediction, json.dumps(gold)).correct is correct
    assert hb.judge(prediction, gold).correct is correct


@pytest.mark.parametrize(
    ("prediction", "gold", "lenient"),
    [
        (" 3.", THREE, True),
        ("<think>2?</think>```\n3\n```", THREE, True),
        ('{"total": "3"}', THREE, True),
        ("Yes.", '{"present": true}', True),
        ("['b', 'a']", '{"rows": ["A", "B"]}', True),
        ("null", '{"value": null}', True),
        ("13", THREE, False),
        ("2 or 3", THREE, False),
        ('{"a": 2, "b": 3}', THREE, False),
        ("", '{"value": null}', False),
        (".", '{"value": null}', False),
        ("MAE", '{"row": "MAE", "value": "1"}', False),
    ],
)
def test_lenient(prediction, gold, lenient):
    verdict = hb.judge(prediction, gold)
    assert (verdict.correct, verdict.lenient) == (False, lenient)


def test_keys_for_the_builder():
    assert normalise("1,200.0%") == normalise(1200) == Decimal(1200)
    assert len({normalise(value) for value in ("—", True, 1, "ViT-B", "vit–b [7]", "ViT-B+")}) == 5


@pytest.mark.parametrize(
    "gold", ["", "3", "[1]", "{}", "{'a': 1}", '{"a": 1, "A": 2}', None, 3, '{"a":' * 500 + "1" + "}" * 500]
)
def test_bad_gold_raises(gold):
    with pytest.raises((ValueError, TypeError), match="gold answer"):
        hb.judge(THREE, gold)


@pytest.mark.parametrize(
    ("opening", "loop", "closing", "reason"),
    [
        ("", "{", THREE, "correct"),
        ("", '{"count": <n>} ', THREE, "correct"),
        (THREE, '{"count": <n>} ', "", "correct"),
        ("", '{"a":', "", "truncated"),
        ('{"count": ', "[", "}", "no_json"),
        ("{'count': [", "[[[]]],", "]}", "no_json"),
        ('{"count": [', "3,", "3]}", "wrong"),
        ('{"count": "', "\u0301\u0316", '"}', "wrong"),
        ('{"count": "', "[1]", 'x"}', "wrong"),
        ('{"a":' * 90 + '"', "\\n", '" x' + "}" * 90, "no_json"),
    ],
    ids=lambda value: value[:16],
)
def test_a_megabyte_of_one_pattern(opening, loop, closing, reason):
    assert hb.judge(opening + loop * (2**20 // len(loop)) + closing, THREE).reason == reason


texts = st.text(st.sampled_from("ab {}[]:,'\"\\\n\té😀\ud800"), max_size=6)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)
objects = st.dictionaries(texts, values, min_size=1, max_size=3)


@seeded
@given(objects, st.sampled_from([json.dumps, repr]))
def test_any_object_is_found_in_prose(answer, spell):
    verdict = hb.judge(f'It\'s "{{x}} {{"a": <b>}} {spell(answer)} {{y\'s}}', json.dumps(answer))
    assert verdict.correct
    assert verdict.answer == json.loads(json.dumps(answer), parse_int=str, parse_float=str)


@seeded
@given(objects, st.sampled_from([json.dumps, repr]))
@example({":": {}, "": {"}}}": None}}, json.dumps)
def test_every_prefix_of_an_object_is_truncated(answer, spell):
    text = spell({"count": answer})
    assert {hb.judge(text[:end], THREE).reason for end in range(1, len(text))} == {"truncated"}


@seeded
@given(st.lists(st.sampled_from([*"{}[]():,'\"\\ \n3e-", '"count"', "null", "\\u12", "</think>"])))
def test_noise_never_raises(pieces):
    assert hb.judge('{"count":' + "".join(pieces), THREE).reason in REASONS


@pytest.mark.parametrize("config", [config for config in CONFIGS if config != "real"])
def test_the_prompts_own_last_line_is_never_an_answer(config):
    rows = hb.load_dataset(config, "test").select_columns(["question", "answer"])[:]
    echoes = {question.splitlines()[-1]: gold for question, gold in zip(*rows.values(), strict=True)}
    for echo, gold in echoes.items():
        assert hb.judge(echo, gold).reason == "no_json"
        assert hb.judge(f"{echo}\n{gold}\n{echo}", gold).correct


def test_the_manuals_examples_hold():
    manual = (Path(__file__).parents[2] / "docs" / "scoring.md").read_text(encoding="utf-8")
    examples = dict(re.findall(rf"^\| `(.*)` \| `({'|'.join(REASONS)})` \|", manual, re.MULTILINE))
    examples |= dict.fromkeys(
        re.findall(r"`([^`]*count[^`]*5[^`]*)`[, ]", manual.split("**Spellings**")[1]), "correct"
    )
    assert len(examples) > 15
    assert {said: hb.judge(said, '{"count": 5}').reason for said in examples} == examples


def test_the_cards_examples_hold():
    card = (Path(__file__).parents[2] / "cards" / "metric.md").read_text(encoding="utf-8")
    examples = re.findall(r"^\| `(\{.*)` \| `(.*)` \| `(\w+)` \|$", card, re.MULTILINE)
    assert examples
    assert [hb.judge(said, gold).reason for said, gold, _ in examples] == [reason for *_, reason in examples]
