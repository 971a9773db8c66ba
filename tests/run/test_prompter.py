"""What a local model is shown, whether it thinks, and where its reply ends."""

import pytest
from PIL import Image

from highlightbench.errors import InputError
from highlightbench.run.backend import Decoding
from highlightbench.run.vlm.backend import TransformersBackend
from highlightbench.run.vlm.prompter import Prompter
from tests.run.parts import SHORT, groups_of, picture
from tests.run.tiny_models import build, script, template

ASKED = groups_of((picture(60, 40), [SHORT]))
ALWAYS = "<think>\n"
ON_BY_DEFAULT = "{% if enable_thinking is false %}<think>\n\n</think>\n\n{% else %}<think>\n{% endif %}"
OFF_BY_DEFAULT = "{% if not enable_thinking | default(false) %}<|channel>thought\n<channel|>{% endif %}"
OPENS_ITS_OWN = "{% set earlier = 'a</think>b'.split('</think>')[-1] %}"


def llava(ending=""):
    model, processor = build("llava")
    processor.chat_template += ending
    return model, processor


def backend_of(model, processor, name="tiny", **decoding):
    return TransformersBackend(name, lambda: model, processor, Decoding(**decoding), plain=True)


@pytest.mark.parametrize(
    ("ending", "thinking", "thinks", "prompt_ends"),
    [
        ("", None, False, "assistant:"),
        ("", "on", True, "assistant:"),
        (ALWAYS, None, True, "<think>"),
        (ALWAYS, "off", False, "<think>\n</think>"),
        (ON_BY_DEFAULT, None, True, "<think>"),
        (ON_BY_DEFAULT, "off", False, "<think>\n\n</think>"),
        (OFF_BY_DEFAULT, None, False, "<channel|>"),
        (OFF_BY_DEFAULT, "on", True, "assistant:"),
        (OPENS_ITS_OWN, None, True, "assistant:"),
        ("<think></think>", None, False, "</think>"),
    ],
)
def test_the_cap_follows_what_the_template_does_and_never_the_name(ending, thinking, thinks, prompt_ends):
    model, processor = llava(ending)
    for name in ("grpo-rl", "grpo-rl/checkpoint-500"):
        settings = backend_of(model, processor, name, thinking=thinking, decode="auto").settings
        assert (settings["max_new_tokens"], settings.get("decode")) == (
            (8192, None) if thinks else (256, "schema")
        )
    assert Prompter(processor, thinking=thinking).render(SHORT, True).rstrip().endswith(prompt_ends)


@pytest.mark.parametrize("setting", ["system", "prompt"])
def test_a_prompt_that_asks_for_thought_gets_room_for_it(setting):
    backend = backend_of(*llava(), **{setting: "Reason in <think></think> first. {question}"})
    assert backend.settings["max_new_tokens"] == 8192


def test_a_model_that_thinks_unasked_gets_room_unless_the_cap_was_given():
    reply = f'<think>{"So. " * 70}</think>{{"count": 2}}'
    backends = []
    for cap, expected in ((None, (reply, "stop")), (256, (reply[:256], "length"))):
        model, processor = llava()
        script(model, processor, reply + "</s>")
        backends.append(backend_of(model, processor, max_new_tokens=cap))
        assert [(a.prediction, a.finish_reason) for a in backends[-1].answer(ASKED)] == [expected]
    assert backends[0].settings != backends[1].settings


def test_the_cap_is_fitted_to_other_data():
    backend = backend_of(*llava(), longest_answer=400)
    assert backend.settings["max_new_tokens"] == 600
    backend.fit_token_cap(10)
    assert backend.settings == backend_of(*llava()).settings


@pytest.mark.parametrize(
    ("ending", "reply", "stored"),
    [
        (ALWAYS, "a</think>b<turn>", "<think>a</think>b"),
        ("", "<|channel>thought a<channel|>b<turn>", "<|channel>thought a<channel|>b"),
    ],
)
def test_thought_marks_are_kept_though_they_are_special_tokens(ending, reply, stored):
    _, processor = llava(ending)
    marks = ["<think>", "</think>", "<|channel>", "<channel|>"]
    processor.tokenizer.add_special_tokens({"extra_special_tokens": marks})
    assert Prompter(processor).decode(processor.tokenizer.encode(reply, add_special_tokens=False)) == stored


@pytest.mark.parametrize("end", ["</s>", "<pad>"])
def test_a_reply_stops_at_the_end_of_its_turn_or_at_a_saved_end_token(end):
    model, processor = llava()
    script(model, processor, f"Yes{end}")
    model.generation_config.eos_token_id = processor.tokenizer.pad_token_id
    [answer] = backend_of(model, processor, max_new_tokens=9).answer(ASKED)
    assert (answer.prediction, answer.finish_reason) == ("Yes", "stop")


@pytest.mark.parametrize("size", [(400, 100), (100, 400)])
@pytest.mark.parametrize("shortest_edge", [32, 48])
def test_a_processor_that_crops_the_centre_shows_the_whole_table(size, shortest_edge):
    _, processor = llava()
    processor.image_processor.size = {"shortest_edge": shortest_edge}
    table = Image.new("RGB", size, "white")
    table.paste("red", (0, 0, 30, 30))
    table.paste("blue", (size[0] - 30, size[1] - 30, *size))

    def corners_seen(**options):
        prompter = Prompter(processor, options | {"do_normalize": False})
        red, _, blue = prompter.encode([prompter.render(SHORT, True)], [table], "left")["pixel_values"][0]
        return bool((red - blue).max() > 0.5), bool((blue - red).max() > 0.5)

    assert corners_seen() == (True, True)
    assert corners_seen(do_center_crop=True) == (False, False)


def test_the_system_prompt_comes_first_or_is_an_error():
    _, processor = llava()
    assert (
        Prompter(processor, system="Be brief.").render(SHORT, True).startswith("<turn>system\nBe brief.</s>")
    )
    with pytest.raises(InputError, match="control token"):
        Prompter(processor, system="<image>")
    processor.chat_template = template("<image>").replace("in messages", "in messages[-1:]")
    with pytest.raises(InputError, match="drops or rewrites the system prompt"):
        Prompter(processor, system="Be brief.")
    processor.chat_template = "{{ raise_exception('System role not supported') }}"
    with pytest.raises(InputError, match="System role not supported"):
        Prompter(processor, system="Be brief.")
