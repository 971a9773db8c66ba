"""The fast path and plain batching against `generate`, called as the transformers docs call it."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from highlightbench.errors import InputError
from highlightbench.run.backend import Decoding, Group
from highlightbench.run.vlm.backend import TransformersBackend
from highlightbench.run.vlm.batches import make_batches
from highlightbench.run.vlm.prompter import Prompter
from highlightbench.run.vlm.reply import GrowingReply
from tests.run.parts import LONG, SHORT, groups_of, picture
from tests.run.tiny_models import COPIED, FAST, build, solo_tokens, template, tokens_of

WIDE, TALL = picture(260, 70), picture(70, 200, seed=1)


def backend_of(model, processor, cap=20, **options):
    return TransformersBackend("tiny", lambda: model, processor, Decoding(cap), **options)


def solo(model, processor, groups, cap=20):
    return {
        id: solo_tokens(model, processor, group.load_image and group.load_image(), text, cap)
        for group in groups
        for id, text in group.prompts.items()
    }


@pytest.mark.parametrize("architecture", FAST + COPIED)
def test_short_and_long_questions_on_two_tables_in_both_orders_equal_their_solo_runs(architecture):
    model, processor = build(architecture)
    groups = groups_of((WIDE, [SHORT, LONG, SHORT + " Why?"]), (TALL, [SHORT]))
    expected = solo(model, processor, groups)
    assert expected["0.0"] != expected["1.0"], "the model must depend on the image"
    for order in (groups, groups[::-1]):
        for plain in (False, True):
            backend = backend_of(model, processor, plain=plain)
            assert tokens_of(backend, order) == expected
            assert backend.notes["path"] == ("plain" if plain else "fast")
            assert plain or backend.notes["prefix_cache"] == ("tree" if architecture in FAST else "copied")


@pytest.mark.parametrize("architecture", COPIED)
def test_a_copied_prefix_is_read_once_and_serves_prompts_shorter_than_the_window(architecture):
    model, processor = build(architecture)
    groups = groups_of((None, ["A", "Be"]), (None, [LONG, SHORT]), (TALL, [LONG, "A", SHORT, "Why?"]))
    expected, backend = solo(model, processor, groups, 40), backend_of(model, processor, 40)
    assert tokens_of(backend, groups[:2]) | tokens_of(backend, groups[2:]) == expected
    images = []
    model.get_encoder(modality="image").register_forward_hook(lambda *_: images.append(1))
    tokens_of(backend, groups[2:])
    assert len(images) == 1 and backend.notes["prefix_cache"] == "copied"


@pytest.mark.parametrize("architecture", FAST)
@pytest.mark.parametrize("images", [(WIDE, TALL, WIDE), (None, None, None)], ids=["image", "text"])
def test_several_prefixes_in_a_pass_as_on_a_gpu(architecture, images):
    model, processor = build(architecture)
    groups = groups_of(*zip(images, ([LONG, LONG + "?"], [SHORT], [SHORT, "And?"]), strict=True))
    backend = backend_of(model, processor)
    backend._paths[0]._images_a_pass = 2
    assert tokens_of(backend, groups) == solo(model, processor, groups)
    assert backend.notes["path"] == "fast"


def test_a_batch_of_lone_questions_holds_few_images():
    assert list(map(len, make_batches(groups_of(*[(WIDE, [SHORT])] * 30), 64, True))) == [12, 12, 6]
    assert list(map(len, make_batches(groups_of(*[(None, [SHORT])] * 30), 64, True))) == [30]


def test_long_texts_are_read_as_prefixes_and_in_small_batches():
    model, processor = build("llava")
    table = "| 1.5 " * 200
    texts = [SHORT, table + "Why?", "And?", table + SHORT, "Other " + table]
    groups = groups_of((WIDE, texts), (TALL, [table + "a" * 1100, table + "b" * 1100]))
    parts = [[list(group.prompts) for group in batch] for batch in make_batches(groups, 5, True)]
    assert parts == [[["0.0", "0.2"], ["0.1", "0.3"]], [["0.4"], ["1.0"]], [["1.1"]]]
    assert tokens_of(backend_of(model, processor, 4), groups) == solo(model, processor, groups, 4)


def test_the_fused_attention_that_gpus_use(monkeypatch):
    model, processor = build("qwen3_vl")
    groups = groups_of((WIDE, [SHORT, LONG]), (TALL, [SHORT]))
    expected = solo(model, processor, groups)
    monkeypatch.setattr(torch.Tensor, "is_cpu", False)
    backend = backend_of(model, processor)
    assert tokens_of(backend, groups) == expected
    assert backend.notes["path"] == "fast"


@pytest.fixture(scope="module")
def qwen():
    return build("qwen3_vl")


@settings(derandomize=True, deadline=None, max_examples=12)
@given(
    st.lists(st.lists(st.text("ab é", max_size=30), min_size=1, max_size=4), min_size=1, max_size=3),
    st.integers(1, 9),
    st.integers(1, 70),
)
def test_any_batch_equals_its_solo_runs(qwen, questions, batch_size, cap):
    groups = groups_of(*zip((WIDE, TALL, WIDE), questions, strict=False))
    backend = backend_of(*qwen, cap, batch_size=batch_size)
    assert tokens_of(backend, groups) == solo(*qwen, groups, cap)
    assert backend.notes["path"] == "fast"


@pytest.mark.parametrize("architecture", ["qwen3_vl", "qwen2_5_vl"])
@pytest.mark.parametrize("plain", [False, True])
def test_a_wide_image_has_the_same_logits_after_a_tall_one(architecture, plain):
    model, processor = build(architecture)
    backend = backend_of(model, processor, plain=plain)
    list(backend.generate(groups_of((TALL, [SHORT]))))
    seen = []
    model.register_forward_hook(lambda module, inputs, output: seen[-1].append(output.logits[0, -1]))
    for image in (WIDE, TALL, WIDE):
        seen.append([])
        list(backend.generate(groups_of((image, [SHORT]))))
    assert torch.equal(torch.stack(seen[0]), torch.stack(seen[2]))


def test_variants_with_the_same_token_ids_share_nothing(qwen):
    marked = WIDE.copy()
    marked.paste("yellow", (30, 10, 120, 50))
    groups = groups_of((WIDE, [SHORT, LONG]), (marked, [SHORT, LONG]))
    tokens = tokens_of(backend_of(*qwen), groups)
    assert tokens == solo(*qwen, groups)
    assert tokens["0.0"] != tokens["1.0"]


def test_each_image_is_opened_and_encoded_once_and_one_again_for_the_check():
    model, processor = build("llava")
    encoded, opened = [], []
    model.model.vision_tower.register_forward_hook(lambda _, __, out: encoded.append(len(out[0])))
    groups = [
        Group({f"{i}.{j}": f"Question {j}" for j in range(5)}, lambda i=i: opened.append(i) or WIDE)
        for i in range(4)
    ]
    assert len(list(backend_of(model, processor, batch_size=10).answer(groups))) == 20
    assert sum(encoded) == len(opened) == 4 + 1


@pytest.mark.parametrize("start", ["", "{{ bos_token }}"])
def test_there_is_exactly_one_bos(start):
    _, processor = build("llava")
    processor.chat_template = template("<image>\n", start)
    prompter = Prompter(processor)
    ids = prompter.encode([prompter.render(SHORT, True)], [WIDE], "left")["input_ids"][0].tolist()
    assert ids[0] == processor.tokenizer.bos_token_id and ids.count(ids[0]) == 1


@pytest.mark.parametrize("architecture", FAST + COPIED)
def test_a_template_that_drops_the_image_is_an_error(architecture):
    model, processor = build(architecture)
    processor.chat_template = template("")
    with pytest.raises(InputError, match="drops the image"):
        list(backend_of(model, processor).answer(groups_of((WIDE, [SHORT]))))


def test_a_control_token_in_a_question_is_an_error():
    with pytest.raises(InputError, match="<image> as a control token"):
        list(backend_of(*build("llava")).answer(groups_of((WIDE, ["<image>\nWhat?"]))))


def test_a_template_with_the_image_last_gets_plain_batching(capsys):
    model, processor = build("llava")
    processor.chat_template = template("").replace("</s>", "<image></s>")
    groups = groups_of((WIDE, [SHORT, LONG]))
    assert tokens_of(backend_of(model, processor), groups) == solo(model, processor, groups)
    assert "Using plain batching" in capsys.readouterr().err


def test_a_model_that_fails_the_check_gets_plain_batching_and_says_so(capsys):
    model, processor = build("llava")

    def count_positions_itself(module, arguments, options):
        return arguments, options | {"position_ids": None}

    model.model.language_model.register_forward_pre_hook(count_positions_itself, with_kwargs=True)
    groups = groups_of((WIDE, [SHORT, LONG]))
    backend = backend_of(model, processor)
    assert tokens_of(backend, groups) == solo(model, processor, groups)
    assert "first logits differ" in capsys.readouterr().err
    assert backend.notes["path"] == "plain"


def test_overflow_is_an_error_and_not_a_score():
    model, processor = build("llava")
    model.lm_head.weight.data[:] = torch.nan
    with pytest.raises(InputError, match="NaN"):
        list(backend_of(model, processor).answer(groups_of((WIDE, [SHORT]))))


def test_a_loop_reaches_the_cap_in_few_steps_with_the_same_tokens():
    model, processor = build("llava")
    model.generation_config.eos_token_id = 9999
    processor.chat_template = template("<image>\n").replace("</s>", "")
    for layer in model.model.language_model.layers:  # Each token now decides the next, so a cycle must come.
        layer.self_attn.o_proj.weight.data *= 0.01
    groups = groups_of((WIDE, [SHORT, LONG]))
    expected = solo(model, processor, groups, 400)
    steps = []
    model.register_forward_hook(lambda *_: steps.append(1))
    assert tokens_of(backend_of(model, processor, 400), groups) == expected
    assert [len(tokens) for tokens in expected.values()] == [400, 400]
    assert len(steps) < 200


def test_wrong_guesses_change_nothing(monkeypatch):
    model, processor = build("qwen2_5_vl")
    model.generation_config.eos_token_id = [2, 200, 201]
    groups = groups_of((WIDE, [SHORT, LONG, "Why?"]), (TALL, [SHORT, "How?"]))
    expected = solo(model, processor, groups, 150)

    def half_right(reply):
        ahead = expected[reply.id][len(reply.tokens) : -1][: len(reply.tokens) % 4]
        return [*ahead, 5, 6, 7]

    monkeypatch.setattr(GrowingReply, "guess", half_right)
    assert tokens_of(backend_of(model, processor, 150), groups) == expected


@pytest.mark.parametrize("plain", [False, True])
def test_out_of_memory_shrinks_the_batch_and_not_the_image(plain, capsys):
    model, processor = build("qwen3_vl")
    groups = groups_of((WIDE, [f"Question {n}?" for n in range(7)]), (TALL, [SHORT, LONG]))
    expected = solo(model, processor, groups)

    def overflow_above_two(module, inputs):
        if inputs[0].shape[:2].numel() > 2:
            raise torch.OutOfMemoryError("CUDA out of memory")

    model.lm_head.register_forward_pre_hook(overflow_above_two)
    backend = backend_of(model, processor, plain=plain)
    replies = list(backend.generate(groups))
    assert len(replies) == 9 and {reply.id: reply.tokens for reply in replies} == expected
    assert (backend.notes["batch_size"], backend.notes["path"]) == (2, "plain" if plain else "fast")
    assert "Out of memory" in capsys.readouterr().err


def test_out_of_memory_on_one_question_is_an_error():
    model, processor = build("llava")
    model.lm_head.register_forward_pre_hook(lambda *_: torch.empty(1 << 60, dtype=torch.uint8))
    with pytest.raises(InputError, match="out of memory on a single question"):
        list(backend_of(model, processor).answer(groups_of((WIDE, [SHORT, LONG]))))


@pytest.mark.parametrize("plain", [False, True])
def test_no_step_uses_cudnn_attention_or_gives_accelerate_a_tensor_of_indices(plain):
    model, processor = build("llava")
    seen = []

    def look(module, arguments, options):
        seen.append(torch.backends.cuda.cudnn_sdp_enabled() or torch.is_tensor(options["logits_to_keep"]))

    model.register_forward_pre_hook(look, with_kwargs=True)
    tokens_of(backend_of(model, processor, plain=plain), groups_of((WIDE, [SHORT, LONG])))
    assert len(seen) > 3 and not any(seen) and torch.backends.cuda.cudnn_sdp_enabled()


@pytest.mark.parametrize("plain", [False, True])
def test_sampling_follows_its_seed_and_top_p(qwen, plain):
    groups = groups_of((WIDE, [SHORT, LONG]))

    def sample(**options):
        decoding = Decoding(12, temperature=1.0, **options)
        return tokens_of(TransformersBackend("", lambda: qwen[0], qwen[1], decoding, plain=plain), groups)

    assert sample(seed=1) == sample(seed=1) != sample(seed=2)
    assert sample(top_p=1e-6) == solo(*qwen, groups, 12)


@pytest.mark.parametrize("plain", [False, True])
def test_a_prompt_past_the_context_gets_no_answer_and_holds_up_no_other(monkeypatch, plain):
    model, processor = build("llava")
    prompter = Prompter(processor)
    length = prompter.encode([prompter.render(LONG, True)], [WIDE], "left")["input_ids"].shape[1]
    assert len(prompter.tokenize([prompter.render(LONG, True)])[0]) < length  # The image tips it over.
    monkeypatch.setattr(model.config.get_text_config(), "max_position_embeddings", length)
    groups = groups_of((WIDE, [SHORT, LONG, "1 2 3 | " * 400]), (WIDE, [LONG, SHORT]))
    answers = {a.id: a for a in backend_of(model, processor, plain=plain, batch_size=2).answer(groups)}
    assert len(answers) == 5 and answers["0.0"].details["tokens"] > 0 < answers["1.1"].details["tokens"]
    for id in ("0.1", "0.2", "1.0"):
        assert (answers[id].prediction, answers[id].details["prompt_too_long"]) == ("", True)
    alone = backend_of(model, processor, plain=plain)
    assert len(list(alone.answer(groups_of((WIDE, [LONG]))))) == 1 and "path" in alone.notes
