"""The `run` command on models in folders and on the Hub."""

import json
import re

import pytest
import torch
from PIL import Image
from transformers import AutoProcessor

import highlightbench as hb
from highlightbench.run.backend import Decoding
from highlightbench.run.conditions import make_groups
from highlightbench.run.folder import open_run
from highlightbench.run.questions import load_questions
from highlightbench.run.vlm import checkpoint as checkpoints
from tests.run.parts import contents, predictions
from tests.run.tiny_models import COPIED, FAST, build, solo_tokens, template, tokens_of

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"


@pytest.fixture
def command(own_set, tmp_path):
    return ["--config", own_set, "--out", tmp_path / "out", "--dtype", "float32", "--max-new-tokens", 8]


def solo_texts(model, processor, own_set, count=10):
    texts, added = [], processor.tokenizer.added_tokens_decoder
    for n in range(count):
        tokens = solo_tokens(model, processor, Image.open(own_set / f"{n % 3}.png"), f"Say {n}", 8)
        ended = tokens[-1] in model.generation_config.eos_token_id
        hidden = {id for id, token in added.items() if token.special and "channel" not in token.content}
        texts.append(processor.decode([t for t in tokens[: len(tokens) - ended] if t not in hidden]).strip())
    return texts


def texts_in(folder):
    return [line["prediction"] for line in predictions(folder)]


@pytest.mark.parametrize("architecture", FAST + COPIED)
def test_a_saved_checkpoint_decodes_greedily_whatever_it_saved(
    architecture, checkpoint, scores_of, command, own_set, tmp_path
):
    def turn_sampling_on(model, processor):
        model.generation_config.update(do_sample=True, temperature=2.0, repetition_penalty=5.0)
        model.generation_config.update(no_repeat_ngram_size=1, min_new_tokens=8, max_new_tokens=2)

    folder = checkpoint(architecture, change=turn_sampling_on)
    scores = scores_of(folder, *command)
    # The saved processor, since which library resizes its images depends on torchvision's version.
    model, processor = build(architecture)[0], AutoProcessor.from_pretrained(folder)
    assert texts_in(tmp_path / "out") == solo_texts(model, processor, own_set)
    run = open_run(tmp_path / "out")
    assert run.info["settings"]["decoding"] == "greedy"
    assert run.info["notes"]["path"] == "fast"
    assert scores["token_cap_rate"] == sum(a.finish_reason == "length" for a in run.answers) / 10


def test_many_truncated_answers_are_named_beside_the_score(checkpoint, cli, command):
    status, out, _ = cli(checkpoint(change=lambda m, _: m.generation_config.update(eos_token_id=2)), *command)
    assert status == 0 and re.search(r"cut off at the token cap +100\.0", out) and "--max-new-tokens" in out


@pytest.mark.parametrize("config", ["synthetic", "counterfactual"])
def test_the_default_cap_fits_every_gold_answer_at_a_token_a_byte(config):
    questions = load_questions(config)
    cap = Decoding(longest_answer=questions.longest_answer).settings(may_reason=False)["max_new_tokens"]
    assert cap > max(len(f"```json\n{row['answer']}\n```".encode()) for row in questions.rows)


@pytest.mark.parametrize(
    ("named", "change"),
    [
        ("settings.weights", lambda save, folder: save(seed=1) and []),
        ("settings.chat_template", lambda save, _: save(change=add_a_word_to_the_template) and []),
        ("data.fingerprint", lambda _, folder: Image.new("RGB", (60, 150)).save(folder / "0.png") or []),
        ("settings.max_pixels was null and is now 900", lambda *_: ["--max-pixels", 900]),
        ("image_processor.resample", lambda *_: ["--image-options", '{"resample": 0}']),
        ("settings.max_new_tokens was 8 and is now 9", lambda *_: ["--max-new-tokens", 9]),
        ("settings.dtype", lambda *_: ["--dtype", "bfloat16"]),
        ("settings.system", lambda *_: ["--system", "Be brief."]),
        ("settings.thinking", lambda *_: ["--thinking", "on"]),
        ("settings.decoding", lambda *_: ["--temperature", 0.5]),
        ('condition was "image" and is now "blind"', lambda *_: ["--condition", "blind"]),
    ],
)
def test_a_change_is_named_and_no_answer_is_reused_or_lost(
    named, change, checkpoint, cli, command, own_set, tmp_path
):
    model = checkpoint()
    assert cli(model, *command)[0] == 0
    before = contents(tmp_path / "out")
    status, out, err = cli(model, *command, *change(checkpoint, own_set))
    assert (status, out) == (2, "") and named in err
    assert contents(tmp_path / "out") == before


def add_a_word_to_the_template(model, processor):
    processor.chat_template = template("<image> Look.\n")


def test_a_finished_run_loads_no_weights(checkpoint, scores_of, command, monkeypatch):
    model = checkpoint()
    first = scores_of(model, *command)
    monkeypatch.setattr(checkpoints, "AutoModelForImageTextToText", None)
    assert scores_of(model, *command) == first


def test_image_options_reach_the_processor(checkpoint, cli, command, own_set, tmp_path):
    folder = checkpoint("smolvlm")
    assert "no image option sizes" in cli(folder, *command, "--image-options", '{"sizes": 1}')[2]
    assert cli(folder, *command, "--image-options", '{"do_image_splitting": false}')[0] == 0
    model, processor = build("smolvlm")[0], AutoProcessor.from_pretrained(folder)
    whole = solo_texts(model, processor, own_set)
    processor.image_processor.do_image_splitting = False
    assert texts_in(tmp_path / "out") == solo_texts(model, processor, own_set) != whole


@pytest.mark.parametrize("embedded", [False, True])
def test_a_peft_adapter_loads_over_its_base(embedded, checkpoint, cli, command, own_set, tmp_path):
    from peft import LoraConfig, get_peft_model

    base = checkpoint()
    model, processor = build("llava")
    without = solo_texts(model, processor, own_set)
    model.name_or_path = str(base)
    lora = LoraConfig(target_modules=["q_proj", "down_proj"], init_lora_weights=False, lora_alpha=64)
    adapted = get_peft_model(model, lora).eval()
    adapter = base if embedded else tmp_path / "adapter"
    adapted.save_pretrained(adapter)
    status, _, err = cli(adapter, *command)
    assert status == 0, err
    assert texts_in(tmp_path / "out") == solo_texts(adapted, processor, own_set) != without
    assert open_run(tmp_path / "out").info["notes"]["path"] == "fast"
    checkpoint(seed=1)
    assert "settings.weights" in cli(adapter, *command)[2]


def test_remote_code_runs_only_with_the_flag(checkpoint, cli, command, tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))
    folder = checkpoint()
    (folder / "own.py").write_text(
        "import transformers\n"
        f"open({str(tmp_path / 'ran')!r}, 'w').close()\n"
        "class Config(transformers.LlavaConfig): model_type = 'own'\n"
        "class Model(transformers.LlavaForConditionalGeneration): config_class = Config\n"
    )
    config = json.loads((folder / "config.json").read_text())
    config["model_type"] = "own"
    config["auto_map"] = {"AutoConfig": "own.Config", "AutoModelForImageTextToText": "own.Model"}
    (folder / "config.json").write_text(json.dumps(config))
    from safetensors.torch import save_model

    save_model(build("llava")[0], folder / "model.safetensors", {"format": "pt"})
    status, _, err = cli(folder, *command)
    assert status == 2 and "--trust-remote-code" in err and not (tmp_path / "ran").exists()
    status, _, err = cli(folder, *command, "--trust-remote-code")
    assert status == 0 and (tmp_path / "ran").exists(), err


def test_a_folder_that_is_no_whole_model_is_an_error(checkpoint, cli, command, own_set):
    assert "no config.json" in cli(own_set, *command)[2]
    assert "neither a folder nor a model" in cli(own_set / "absent", *command)[2]
    folder = checkpoint(change=lambda model, _: delattr(model.model.multi_modal_projector, "linear_2"))
    assert "lacks 2 of its model's weights" in cli(folder, *command)[2]
    (folder / "model.safetensors").write_bytes(b"cut short")
    assert "cannot load" in cli(folder, *command)[2]


def test_a_model_is_spread_over_gpus_only_when_one_is_too_small():
    free = {1: 80, 3: 80}
    assert checkpoints.place_on_gpus(16, free) == {"device_map": {"": 1}}
    assert checkpoints.place_on_gpus(70, free) == {"device_map": "balanced", "max_memory": free}


def test_a_quantised_checkpoint_is_sized_by_its_files(checkpoint):
    source = checkpoints._locate(str(checkpoint(change=lambda model, _: model.to(torch.float8_e4m3fn))))
    config, parameters = build("llava")[0].config, build("llava")[0].num_parameters()
    assert checkpoints.weight_bytes(source, config, torch.bfloat16, False) == 2 * parameters
    config.quantization_config = {"quant_method": "fp8"}
    assert parameters < checkpoints.weight_bytes(source, config, torch.bfloat16, False) < 1.2 * parameters


def test_a_model_that_accelerate_has_dispatched(
    checkpoint, scores_of, command, own_set, tmp_path, monkeypatch
):
    parts = ["model.vision_tower", "model.multi_modal_projector", "lm_head"]
    parts += [f"model.language_model.{name}" for name in ("embed_tokens", "layers.0", "norm", "rotary_emb")]
    device_map = dict.fromkeys(parts, "cpu") | {"model.language_model.layers.1": "disk"}
    placement = {"device_map": device_map, "offload_folder": tmp_path / "offload"}
    monkeypatch.setattr(checkpoints, "_placement", lambda *_: placement)
    scores_of(checkpoint(), *command)
    assert texts_in(tmp_path / "out") == solo_texts(*build("llava"), own_set)
    assert open_run(tmp_path / "out").info["notes"]["path"] == "fast"


def test_a_real_vlm_on_the_real_data(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small = ["--image-options", '{"size": {"longest_edge": 512}}', "--max-new-tokens", 40]
    small += ["--decode", "schema"]
    status, out, err = cli(SMOLVLM, "--split", "validation", "--limit", 14, *small)
    assert status == 0 and "By family" in out and "14/14" in err
    run = open_run("runs/SmolVLM-256M-Instruct-synthetic-validation-schema-first14")
    assert run.info["notes"]["path"] == "fast" and len(run.info["settings"]["weights"]) == 40
    rows = hb.load_dataset("synthetic", split="validation").select(range(14))
    expected = hb.score([answer.prediction for answer in run.answers], rows)
    assert {name: run.scores[name] for name in expected} == expected
    assert expected["format_error_rate"] == run.scores["token_cap_rate"] == 0


@pytest.mark.skipif(torch.cuda.is_available(), reason="GPU kernels may round float32 differently by shape")
def test_a_real_vlm_gives_the_tokens_of_generate_in_float32():
    size = {"size": {"longest_edge": 512}}
    backend = checkpoints.open_checkpoint(SMOLVLM, Decoding(12), dtype="float32", image_options=size)
    groups = make_groups(load_questions(split="validation", limit=3).rows, "image", None)
    tokens = tokens_of(backend, groups)
    model, processor = backend._plain.model, AutoProcessor.from_pretrained(SMOLVLM)
    processor.image_processor.size = size["size"]
    assert backend.notes["path"] == "fast"
    assert tokens == {
        id: solo_tokens(model, processor, group.load_image(), text, 12)
        for group in groups
        for id, text in group.prompts.items()
    }
