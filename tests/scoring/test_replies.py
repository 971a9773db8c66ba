"""The wrappers in which replies are saved."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openai.types.chat import ChatCompletion

import highlightbench as hb
from highlightbench.scoring import NotAReply, Reply, read_reply

GOLD, DRAFT = '{"count": 5}', '{"count": 6}'


def message(content=GOLD, **more):
    return {"role": "assistant", "content": content, **more}


def completion(said=None, finish_reason="stop", choices=1):
    choice = {"index": 0, "finish_reason": finish_reason, "message": said or message()}
    return {"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice] * choices}


def batch_line(body, status_code=200):
    return {
        "id": "b",
        "custom_id": "q",
        "response": {"status_code": status_code, "body": body},
        "error": None,
    }


TEXT = {"type": "text", "text": GOLD}
THOUGHT = {"type": "thinking", "thinking": [{"type": "text", "text": DRAFT}]}
ANTHROPIC = message([THOUGHT, TEXT], type="message", stop_reason="end_turn")
WRAPPERS = {
    "message": message(reasoning_content=DRAFT),
    "parts": message([TEXT, THOUGHT]),
    "conversation": [
        {"role": "user", "content": "?"},
        message(DRAFT),
        {"role": "user", "content": "?"},
        message(),
    ],
    "completion": completion(),
    "client's completion": ChatCompletion.model_validate(completion()),
    "choice": completion()["choices"][0],
    "text completion": {"choices": [{"text": GOLD, "finish_reason": "stop"}]},
    "batch": batch_line(completion()),
    "responses": {
        "object": "response",
        "status": "completed",
        "error": None,
        "output": [{"type": "reasoning"}, message([{"type": "output_text", "text": GOLD}], type="message")],
    },
    "anthropic": ANTHROPIC,
    "anthropic batch": {"custom_id": "q", "result": {"type": "succeeded", "message": ANTHROPIC}},
    "gemini": {
        "candidates": [
            {"content": {"parts": [{"text": DRAFT, "thought": True}, {"text": GOLD}]}, "finishReason": "STOP"}
        ]
    },
    "ollama": {"model": "m", "message": message(), "done_reason": "stop"},
    "dumped ollama": json.dumps({"model": "m", "response": GOLD, "done_reason": "stop"}),
    "signed": {"candidates": [{"content": {"parts": [{"text": GOLD}, {"thoughtSignature": "YQ=="}]}}]},
    "signed, as Python dumps it": {
        "candidates": [{"content": {"parts": [{"text": GOLD}, {"thought_signature": b"a"}]}}]
    },
    "gemini batch": {"key": "q", "response": {"candidates": [{"content": {"parts": [{"text": GOLD}]}}]}},
    "gemini inline": {"response": {"candidates": [{"content": {"parts": [{"text": GOLD}]}}]}, "error": None},
    "cited": message([TEXT, {"type": "reference", "reference_ids": [1]}]),
    "with a delta": {"choices": [{"message": message(), "delta": message(""), "finish_reason": "stop"}]},
    "a response's output": [{"type": "reasoning"}, message([TEXT], type="message")],
    "chat": {"messages": [{"role": "user", "content": "?"}, message()]},
    "pipeline": [{"input_text": f"As in {DRAFT}:", "generated_text": f"As in {DRAFT}:{GOLD}"}],
    "chat pipeline": [[{"generated_text": [{"role": "user", "content": [{"type": "image"}]}, message()]}]],
    "vllm": SimpleNamespace(request_id="0", outputs=[SimpleNamespace(text=GOLD, finish_reason="stop")]),
    "lmms-eval": {"doc_id": 0, "target": DRAFT, "resps": [GOLD], "filtered_resps": "5"},
    "a run's line": {"id": "q", "prediction": GOLD, "finish_reason": "stop"},
    "dumped": json.dumps(completion()),
    "repr": repr([{"generated_text": GOLD}]),
    "array": np.array([GOLD]),
}


@pytest.mark.parametrize("saved", WRAPPERS.values(), ids=WRAPPERS)
def test_a_wrapper_gives_the_reply_inside(saved):
    assert read_reply(saved).text == GOLD
    assert hb.score([saved], [GOLD])["exact_match"] == 1


@pytest.mark.parametrize(
    ("saved", "reply"),
    [
        (completion(message("It is"), "length"), Reply("It is", "length")),
        (completion(message(None, reasoning=DRAFT), "length"), Reply("", "length")),
        (message("It is", stop_reason="max_tokens"), Reply("It is", "length")),
        (completion(message(""), "stop"), Reply("", "stop")),
        (completion(finish_reason=None), Reply(GOLD, "unknown")),
        (completion(message(None, refusal="I cannot.")), Reply("I cannot.", "refusal")),
        ({"choices": [{"finish_reason": "content_filter"}]}, Reply("", "refusal")),
        ({"choices": [{"finish_reason": "content_filter: OTHER"}]}, Reply("", "refusal")),
        (completion(message("5 5 5"), "repetition"), Reply("5 5 5", "length")),
        ({"candidates": [{"finishReason": "MODEL_ARMOR"}]}, Reply("", "refusal")),
        (pd.NA, Reply("")),
        ({"promptFeedback": {"blockReason": "SAFETY"}}, Reply("", "refusal")),
    ],
)
def test_how_it_ended_is_kept(saved, reply):
    assert read_reply(saved) == reply


@pytest.mark.parametrize(
    "saved",
    [
        {"error": {"message": "Overloaded"}},
        completion(choices=0),
        completion(message(""), None),
        completion(message(None), "server_busy"),
        completion(message('{"co'), "insufficient_system_resource"),
        completion(finish_reason="error"),
        batch_line({"error": {"message": "Slow down"}}, 429),
        {"custom_id": "q", "response": None, "error": {"code": "batch_expired"}},
        {"custom_id": "q", "result": {"type": "expired"}},
        {"key": "q", "status": "Bad Request", "response": {}},
        message(stop_reason="schema_enforcement_failed"),
        json.dumps(completion(message(""), "abort")),
        {"doc_id": 0, "filtered_resps": ["[LMMS_EVAL_REQUEST_FAILED after 5 tries]"]},
        "Failed to obtain answer via API.",
        TimeoutError(),
    ],
)
def test_a_failed_request_is_never_a_wrong_answer(saved):
    assert read_reply(saved).failure
    with pytest.raises(ValueError, match="prediction 1: its request failed"):
        hb.score([GOLD, saved], [GOLD, GOLD])


@pytest.mark.parametrize(
    ("saved", "named"),
    [
        ([17, 4, 9], "token ids"),
        (np.array([[17, 4, 9]]), "token ids"),
        ({"output_ids": [17, 4]}, "token ids"),
        ({"payload": GOLD, "ms": 3}, r"keys \['payload', 'ms'\]"),
        ({"data": {"reply": "five"}}, r"keys \['data'\]"),
        ({"reply": "five", "ms": 3}, r"keys \['reply', 'ms'\]"),
        ({"detail": "Internal Server Error"}, r"keys \['detail'\]"),
        (f"model='m' created_at=None message=Message(content='{GOLD}', thinking='{DRAFT}')", "printed form"),
        (f"CompletionOutput(index=0, text={GOLD!r})", "printed form"),
        ({"request_id": "0", "outputs": [{"text": GOLD}], "finished": False}, "streamed"),
        (object(), "object is no wrapper"),
        (completion(choices=2), "list of 2 replies"),
        ([GOLD, DRAFT], "list of 2 replies"),
        ([{"role": "user", "content": GOLD}], "assistant's turn"),
        (message(None, tool_calls=[{"function": {"arguments": GOLD}}]), "call of a tool"),
        ({"choices": [{"delta": {"content": "{"}}]}, "streamed"),
        (str([ChatCompletion.model_validate(completion())]), "printed form"),
    ],
)
def test_anything_else_is_refused_by_name(saved, named):
    with pytest.raises(ValueError, match=f"prediction 0: .*{named}"):
        hb.score([saved], [GOLD])


@pytest.mark.parametrize(
    ("saved", "gold", "reason"),
    [
        ({"Count": np.int64(5), "error": "none"}, GOLD, "correct"),
        ({"answer": {"count": 5}}, GOLD, "correct"),
        ({"total": 5}, GOLD, "wrong_keys"),
        ({"choices": ["a"]}, '{"choices": ["a"]}', "correct"),
        ('{"choices": []}', GOLD, "wrong_keys"),
        ('{"error": "I see no table"}', GOLD, "wrong_keys"),
        ('{"role": "baseline", "count": 5}', GOLD, "correct"),
        ('{"role": "assistant", "count": 5}', GOLD, "correct"),
    ],
)
def test_an_answer_is_not_taken_for_a_wrapper(saved, gold, reason):
    assert hb.judge(saved, gold).reason == reason


NAMES = (
    "role content choices message text type error response body custom_id result output object candidates "
)
NAMES += "parts generated_text outputs request_id filtered_resps finish_reason status_code assistant refusal"
names = st.sampled_from(NAMES.split())
trees = st.recursive(
    st.none() | st.integers(0, 500) | names | st.just(GOLD),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(trees)
def test_any_tree_is_read_or_refused_and_its_text_never_raises(tree):
    try:
        assert isinstance(read_reply(tree, {"count"}).text, str)
    except NotAReply as error:
        assert str(error)
    assert isinstance(read_reply(json.dumps(tree)).text, str)
