"""Schema decoding on models with random weights, which would otherwise write no JSON at all."""

import json
from itertools import cycle

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from highlightbench.errors import InputError
from highlightbench.run.backend import Decoding
from highlightbench.run.vlm.backend import TransformersBackend
from highlightbench.run.vlm.prompter import Prompter
from highlightbench.run.vlm.reply import Rules
from highlightbench.run.vlm.schema_reply import Grammars
from tests.run.parts import groups_of, picture
from tests.run.tiny_models import build, script

SHAPES = {
    '{"count": <integer>}': {"count": [int]},
    '{"present": <true or false>}': {"present": [bool]},
    '{"row": <label>, "value": <number>}': {"row": [str], "value": [int, float]},
    '{"rows": [<label>, ...], "up": <number or null>}': {"rows": [list], "up": [int, float, type(None)]},
    '{"values": [<number>, ...]}': {"values": [list]},
}
IMAGE = picture(60, 40)


def question(shape):
    return f"Well?\nReply with JSON only: {shape}"


def has_shape(text, shape):
    answer = json.loads(text)
    return list(answer) == list(SHAPES[shape]) and all(type(answer[k]) in SHAPES[shape][k] for k in answer)


def answers(model, processor, shapes, plain=True, **decoding):
    backend = TransformersBackend(
        "", lambda: model, processor, Decoding(decode="schema", **decoding), plain=plain
    )
    given = {answer.id: answer for answer in backend.answer(groups_of((IMAGE, map(question, shapes))))}
    assert backend.notes["path"] == ("plain" if plain else "fast")
    return [given[id] for id in sorted(given)]


@pytest.mark.parametrize("architecture", ["qwen3_vl", "qwen3_5"])
def test_both_paths_give_the_same_json_of_the_asked_shape(architecture):
    plain, fast = (answers(*build(architecture), SHAPES, plain, max_new_tokens=40) for plain in (True, False))
    assert plain == fast
    assert all(has_shape(answer.prediction, shape) for answer, shape in zip(fast, SHAPES, strict=True))


@pytest.fixture(scope="module", params=["bytes", "HuggingFaceTB/SmolVLM-256M-Instruct"])
def writer(request):
    """Writes a reply from logits alone, with a toy's vocabulary or a real one."""
    from transformers import AutoProcessor

    toy = request.param == "bytes"
    prompter = Prompter(build("llava")[1] if toy else AutoProcessor.from_pretrained(request.param))
    grammars = Grammars(prompter, thinks=False, may_think=True)

    def write(shape, cap, wishes="", seed=0, temperature=0.0):
        rules = Rules(prompter, [2], cap, cap, temperature)
        reply = grammars.reply("", rules, question(shape))
        pieces = [wishes] if isinstance(wishes, str) else wishes
        wished = cycle(
            [t for piece in pieces for t in prompter.tokenizer.encode(piece, add_special_tokens=False)]
        )
        torch.manual_seed(seed)
        noise = torch.randn(len(prompter.tokenizer) + 7)
        while not reply.finish_reason:
            logits = noise.roll(len(reply.tokens) * 17)
            logits[next(wished, 0)] += 100
            reply.add(rules.choose(logits[None])[0], logits)
        return reply

    write.tokens = lambda text: len(prompter.tokenizer.encode(text, add_special_tokens=False))
    return write


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.sampled_from(list(SHAPES)),
    st.integers(28, 70),
    st.text('0.1e-, "\\ué名[', max_size=6),
    st.integers(0, 99),
    st.sampled_from([0.0, 1.0]),
)
def test_whatever_a_model_repeats_its_answer_ends_by_the_cap(writer, shape, cap, wishes, seed, temperature):
    reply = writer(shape, cap, wishes, seed, temperature)
    assert has_shape(reply.text, shape) and reply.finish_reason == "stop" and len(reply.tokens) <= cap


@pytest.mark.parametrize(
    ("shape", "answer"),
    [
        ('{"values": [<number>, ...]}', json.dumps({"values": [100.0] * 30})),
        ('{"row": <label>, "value": <number>}', '{"row": "Ours [3] \\"é\\" / β", "value": -123.45}'),
        ('{"rows": [<label>, ...], "up": <number or null>}', '{"rows": [], "up": null}'),
        ('{"rows": [<label>, ...], "up": <number or null>}', '{"rows": ["(a) B", "C"], "up": 0.5}'),
    ],
)
def test_an_answer_that_fits_is_left_as_the_model_wrote_it(writer, shape, answer):
    reply = writer(shape, writer.tokens(answer) + 2, answer)
    assert reply.text == answer and not reply.details


def test_a_list_that_loops_is_closed_and_says_so(writer):
    reply = writer('{"values": [<number>, ...]}', 60, '{"values": [' + "1.5, " * 60)
    assert set(json.loads(reply.text)["values"][:-1]) == {1.5} and reply.details == {"closed_at_cap": True}


def test_a_cap_too_low_for_any_answer_is_reported_as_one(writer):
    assert writer('{"present": <true or false>}', 3).finish_reason == "length"


@pytest.mark.parametrize("writer", ["HuggingFaceTB/SmolVLM-256M-Instruct"], indirect=True)
def test_a_bracket_comes_with_its_quote(writer):
    shape = '{"rows": [<label>, ...], "up": <number or null>}'
    replies = [writer(shape, 30, ['{"rows":', " [", "GCN", '"], "up": 1}'], seed).text for seed in range(6)]
    assert {json.dumps(json.loads(reply)["rows"]) for reply in replies} == {'["GCN"]', "[]"}


@pytest.mark.parametrize(
    ("architecture", "ending", "thinking", "thought"),
    [
        ("llava", "<think>", None, 'Is it {"count": "x"}? No.</think>'),
        ("llava", "", "on", "<think>Two, or <b>three</b>.</think>"),
        ("gemma4", "", None, "<|channel>thought Two.<channel|>"),
    ],
)
def test_a_thinking_model_thinks_freely_first(architecture, ending, thinking, thought):
    model, processor = build(architecture)
    processor.chat_template += ending
    script(model, processor, f"{thought}\nThere are two.")
    [answer] = answers(model, processor, ['{"count": <integer>}'], thinking=thinking, max_new_tokens=70)
    assert answer.prediction.startswith(ending + thought)
    assert has_shape(answer.prediction.removeprefix(ending + thought), '{"count": <integer>}')


def test_a_model_that_does_not_think_cannot_slip_into_a_thought():
    model, processor = build("llava")
    script(model, processor, "<think>")
    [answer] = answers(model, processor, ['{"count": <integer>}'], max_new_tokens=30)
    assert has_shape(answer.prediction, '{"count": <integer>}')


def test_a_question_with_no_shape_is_refused_before_the_model_loads():
    backend = TransformersBackend("", pytest.fail, build("llava")[1], Decoding(decode="schema"))
    with pytest.raises(InputError, match="shows the shape of its reply"):
        list(backend.answer(groups_of((IMAGE, ["How many?"]))))
