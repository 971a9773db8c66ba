"""The vision tower runs once on the same pixels with the same weights, and no answer changes for it."""

import pytest
import torch

from highlightbench.run.backend import Decoding
from highlightbench.run.vlm import vision_cache
from highlightbench.run.vlm.backend import TransformersBackend
from tests.run.parts import SHORT, groups_of, picture
from tests.run.tiny_models import COPIED, FAST, build, tokens_of

GROUPS = groups_of(*((picture(90, 60 + 9 * seed, seed), [SHORT]) for seed in range(4)))


def evaluate(model, processor, groups=GROUPS, remember="model"):
    """The tokens, and how many tiles or images the tower's first layer saw."""
    tower, seen = model.get_encoder(modality="image"), []
    first = next(module for module in tower.modules() if isinstance(module, torch.nn.ModuleList))[0]
    hook = first.register_forward_hook(lambda *_: seen.append(1))
    backend = TransformersBackend("", lambda: model, processor, Decoding(5), remember=remember)
    tokens = tokens_of(backend, groups)
    hook.remove()
    assert "forward" not in vars(tower) and backend.notes["path"] == "fast"
    return tokens, len(seen)


@pytest.mark.parametrize("architecture", FAST + COPIED)
def test_a_second_evaluation_runs_the_tower_on_one_sample_only(architecture):
    model, processor = build(architecture)
    first, first_count = evaluate(model, processor)
    assert first == evaluate(model, processor, remember="never")[0] and first_count > 4
    model.lm_head.weight.data.neg_()
    assert evaluate(model, processor) == (evaluate(model, processor, remember="never")[0], 1)


@pytest.mark.parametrize("as_on_a_gpu", [False, True])
def test_tiles_that_two_images_share_are_encoded_once(as_on_a_gpu, monkeypatch):
    model, processor = build("smolvlm")
    table = picture(64, 64)
    marked = table.copy()
    marked.paste("yellow", (4, 4, 20, 20))
    groups = groups_of((table, [SHORT]), (marked, [SHORT]))
    expected = evaluate(model, processor, groups, "never")[0]
    monkeypatch.setattr(torch.Tensor, "is_cpu", not as_on_a_gpu)
    # Four tiles and an overview each, of which three are the same. A GPU takes an image's tiles together.
    assert evaluate(model, processor, groups, "run") == (expected, 2 if as_on_a_gpu else 7)


@pytest.mark.parametrize("architecture", ["smolvlm", "qwen3_vl"])
def test_nothing_is_stale_when_the_tower_changes_in_any_way(architecture):
    from peft import LoraConfig, get_peft_model

    model, processor = build(architecture)
    lora = LoraConfig(target_modules=r".*vis.*\.(q_proj|qkv)", init_lora_weights=False, lora_alpha=64)
    adapted = get_peft_model(model, lora).eval()
    last = [*model.get_encoder(modality="image").parameters()][-1]

    def is_fresh():
        tokens, count = evaluate(model, processor, GROUPS[:2])
        return count > 2 and tokens == evaluate(model, processor, GROUPS[:2], "never")[0]

    assert is_fresh() and not is_fresh()
    last.data[0] += 1e-6  # This leaves no trace in the tensor's version.
    assert is_fresh()
    with adapted.disable_adapter():
        assert is_fresh()
    assert is_fresh()
    model.double()
    assert is_fresh()


def test_memory_is_bounded_and_a_set_that_overflows_it_still_gains():
    model, processor = build("llava")
    groups = groups_of(*((picture(40, 40, seed), [SHORT]) for seed in range(20)))
    evaluate(model, processor, groups[:1])
    store = vision_cache._KEPT[model.model.vision_tower]
    store.most_bytes = 18 * store.bytes
    expected = evaluate(model, processor, groups)[0]
    tokens, count = evaluate(model, processor, groups)
    assert tokens == expected and count < 15 and store.bytes == store.most_bytes
