import json
import random
from pathlib import Path

import numpy as np
import pytest
import torch

import highlightbench as hb
from tests.run.tiny_models import build


def state_of(model, processor):
    return (
        [module.training for module in model.modules()],
        (processor.tokenizer.padding_side, processor.tokenizer.backend_tokenizer.padding),
        (model.generation_config.to_dict(), model.config.text_config._attn_implementation),
        (random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()),
        torch.is_grad_enabled(),
    )


@pytest.mark.parametrize("architecture", ["qwen3_vl", "gemma3"])
@pytest.mark.parametrize("fails", [False, True])
def test_it_leaves_everything_as_it_found_it(architecture, fails, own_set, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model, processor = build(architecture)
    model.train().gradient_checkpointing_enable()
    model.lm_head.eval()
    model.generation_config.do_sample = True
    processor.tokenizer.padding_side = "right"

    def draw(*_):
        assert not (model.training or torch.is_grad_enabled())
        random.random(), np.random.rand(), torch.rand(1)
        if fails:
            raise KeyboardInterrupt

    hook = model.lm_head.register_forward_hook(draw)
    before = state_of(model, processor)
    if fails:
        with pytest.raises(KeyboardInterrupt):
            hb.evaluate_model(model, processor, config=own_set, max_new_tokens=4)
    else:
        assert hb.evaluate_model(model, processor, config=own_set, max_new_tokens=4)["n"] == 10
    assert state_of(model, processor) == before and list(tmp_path.iterdir()) == [own_set]
    hook.remove()
    model(input_ids=torch.tensor([[5, 6]]), labels=torch.tensor([[5, 6]])).loss.backward()
    assert model.lm_head.weight.grad.any()


def test_it_gives_the_scores_of_the_command(checkpoint, scores_of, tmp_path):
    options = ["--split", "validation", "--limit", 25, "--max-new-tokens", 12, "--dtype", "float32"]
    expected = scores_of(checkpoint(), *options, "--out", tmp_path / "out")
    assert hb.evaluate_model(*build("llava"), split="validation", limit=25, max_new_tokens=12) == expected


def test_mixed_precision_and_a_peft_wrapper_stay_on_the_fast_path(own_set, capsys):
    from peft import LoraConfig, get_peft_model

    model, processor = build("smolvlm")
    model = get_peft_model(model, LoraConfig(target_modules=["q_proj"], task_type="CAUSAL_LM"))
    with torch.autocast("cpu", torch.bfloat16):
        assert hb.evaluate_model(model, processor, config=own_set, max_new_tokens=4)["n"] == 10
    assert "plain batching" not in capsys.readouterr().err


def test_each_of_two_processes_gets_the_whole_score(own_set, python):
    options = {"config": own_set, "max_new_tokens": 8}
    whole, first = (hb.evaluate_model(*build("llava"), limit=limit, **options) for limit in (None, 1))
    assert 0 < whole["token_cap_rate"] < 1
    for printed in python(Path(__file__).with_name("training_worker.py"), own_set, processes=2):
        assert json.loads(printed.splitlines()[-1]) == [whole, first, whole]
