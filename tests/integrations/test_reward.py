import pytest

import highlightbench as hb

GOLD = '{"count": 3}'


def turn(content, role="assistant", **more):
    return {"role": role, "content": content, **more}


@pytest.mark.parametrize(
    ("completion", "reward"),
    [
        ('Three: {"count": 3}', 1.0),
        ('{"count": 4}', 0.0),
        ("3", 0.0),
        ("", 0.0),
        ([turn(GOLD)], 1.0),
        ([turn([{"type": "text", "text": '{"count"'}, {"type": "text", "text": ": 3}"}])], 1.0),
        ([turn(GOLD), turn("7", "tool"), turn('{"count": 7}')], 0.0),
        ([turn(None, tool_calls=[]), turn(GOLD, "tool")], 0.0),
        ([turn("", reasoning_content=GOLD)], 0.0),
        ([turn(f"<think>{GOLD}")], 0.0),
        ([], 0.0),
    ],
)
def test_only_the_models_final_answer_is_rewarded(completion, reward):
    as_trl_calls = {"prompts": ["?"], "completion_ids": [[1]], "trainer_state": None, "image": [None]}
    assert hb.exact_match_reward(completions=[completion], answer=[GOLD], **as_trl_calls) == [reward]


def test_thoughts_that_the_prompt_opened_must_be_closed():
    completions = [f"maybe {GOLD}, but", f"so</think>{GOLD}"]
    assert hb.exact_match_reward(completions, [GOLD] * 2, prompts=["?<think>\n"] * 2) == [0.0, 1.0]


def test_rows_of_another_task_get_no_reward():
    assert hb.exact_match_reward([GOLD, GOLD], answer=[None, GOLD]) == [None, 1.0]


@pytest.mark.parametrize(("answer", "message"), [(None, "`answer` column"), ([], "same length")])
def test_missing_answers_are_named(answer, message):
    with pytest.raises(hb.InputError, match=message):
        hb.exact_match_reward([GOLD], answer)
