import pytest
import torch
from transformers import AutoModelForImageTextToText, AutoProcessor, Trainer, TrainingArguments

import highlightbench as hb

QUICK = {"limit": 2, "max_new_tokens": 3}
SCORE = "eval_highlightbench/exact_match"
TEXTS = [{"input_ids": ids, "labels": ids} for ids in torch.arange(10, 74).view(8, 8)]


@pytest.fixture
def make_trainer(tiny_model, tmp_path):
    def make(eval_dataset=None, **arguments):
        model = AutoModelForImageTextToText.from_pretrained(tiny_model)
        for layer in model.model.text_model.layers:
            layer.self_attn.attention_dropout = 0.5  # So that training feels any use of the random state.
        defaults = {
            "max_steps": 5,
            "logging_steps": 1,
            "per_device_train_batch_size": 2,
            "save_strategy": "no",
        }
        return Trainer(
            model,
            TrainingArguments(tmp_path, use_cpu=True, disable_tqdm=True, **defaults | arguments),
            train_dataset=TEXTS,
            eval_dataset=eval_dataset,
            processing_class=AutoProcessor.from_pretrained(tiny_model),
        )

    return make


def logged(trainer, name):
    return [(entry["step"], entry[name]) for entry in trainer.state.log_history if name in entry]


def steps(trainer, name):
    return [step for step, _ in logged(trainer, name)]


def test_it_logs_on_schedule_and_training_goes_as_without_it(make_trainer):
    plain = make_trainer()
    plain.train()
    watched = make_trainer()
    watched.add_callback(hb.HighlightBenchCallback(watched, every=2, **QUICK))
    watched.add_callback(hb.HighlightBenchCallback(watched, condition="blind", **QUICK))
    watched.train()
    assert steps(watched, SCORE) == [2, 4, 5]
    assert logged(watched, "eval_highlightbench_blind/n") == [(5, 2)]
    assert logged(watched, "loss") == logged(plain, "loss") and len(logged(plain, "loss")) == 5


def test_it_joins_the_trainers_evaluations_and_can_pick_the_best_checkpoint(make_trainer):
    schedule = {"eval_strategy": "steps", "eval_steps": 2, "save_strategy": "steps", "save_steps": 2}
    best = {"metric_for_best_model": "highlightbench/exact_match", "load_best_model_at_end": True}
    trainer = make_trainer({"a": TEXTS, "b": TEXTS}, max_steps=4, **schedule, **best)
    trainer.add_callback(hb.HighlightBenchCallback(trainer, **QUICK))
    trainer.train()
    assert steps(trainer, SCORE) == [2, 4]
    assert trainer.state.best_metric == max(score for _, score in logged(trainer, SCORE))
    assert trainer.evaluate(TEXTS)["eval_highlightbench/n"] == 2
    assert steps(trainer, SCORE) == [2, 4, 4]  # The weights are now the best checkpoint's.


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"every": 0}, "every"),
        ({"config": "synthetik"}, "synthetik"),
        ({"split": "dev"}, "dev"),
        ({"condition": "deaf"}, "deaf"),
        ({"limt": 3}, "limt"),
        ({"markup": "italic"}, "italic"),
        ({"decode": "json"}, "json"),
        ({"prompt": "No slot"}, "question"),
        ({"max_new_tokens": 0}, "max_new_tokens"),
        ({"processor": object()}, "processor="),
    ],
)
def test_bad_options_raise_before_training(make_trainer, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        hb.HighlightBenchCallback(make_trainer(), **options)


def test_it_logs_causes_and_reaches_with_the_controls_of_a_run(make_trainer):
    trainer = make_trainer(max_steps=1)
    controls = {"decode": "schema", "system": "Be brief.", "prompt": "Look. {question}", "max_new_tokens": 40}
    for options in (
        {"config": "diagnostic", "limit": 4, "subtask": "marker_counting"},
        {"config": "ladder", "variant": "size-1", "limit": 2},
        {"config": "ladder", "variant": ["fill-1"], "limit": 1},
        {"name": "bold", "markup": "bold", "limit": 1},
    ):
        trainer.add_callback(hb.HighlightBenchCallback(trainer, **controls, **options))
    trainer.train()
    assert logged(trainer, "eval_highlightbench_diagnostic/cause/format") == [(1, 0)]
    for name in (
        "highlightbench_diagnostic/cause/seeing",
        "highlightbench_ladder/reach/size",
        "highlightbench_ladder_2/ladder/fill/1",
        "bold/markup/bold",
    ):
        assert steps(trainer, f"eval_{name}") == [1]
