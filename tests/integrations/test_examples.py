import json
import math
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import highlightbench as hb

EXAMPLES = Path(__file__).parents[2] / "examples"

# One launch runs three examples, as starting the processes takes longer than all of them.
ON_EACH_RANK = """
import json, os, runpy, sys

examples, model = sys.argv[1:]
def run(name, *arguments):
    sys.argv = [name, *arguments]
    return runpy.run_path(f"{examples}/{name}", run_name="__main__")

result = {"metric": run("distributed_metric.py")["scores"]}
result["in_memory"] = run("evaluate_in_memory.py", "--model", model, "--limit", "13")["scores"]
trainer = run("finetune.py", "--model", model, "--steps", "2", "--batch-size=2", "--limit=13")["trainer"]
result["log"] = trainer.state.log_history
trainer.data_collator = lambda rows: [row["id"] for row in rows]
result["ids"] = [id for batch, _ in zip(trainer.get_train_dataloader(), range(20)) for id in batch]
json.dump(result, open(f"rank{os.environ['RANK']}.json", "w"))
"""


@pytest.fixture
def run_example(monkeypatch, tmp_path):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        monkeypatch.chdir(tmp_path)
        return runpy.run_path(str(EXAMPLES / name), run_name="__main__")

    return run


def logged(log, name):
    return {entry["step"]: entry[name] for entry in log if name in entry}


def test_fresh_rows(run_example, capsys):
    run_example("fresh_rows.py")
    assert capsys.readouterr().out == "210 rows, 210 of them different\n"


def test_a_real_model_learns_from_a_few_steps_and_is_evaluated(run_example):
    example = run_example("finetune.py", "--steps", "3", "--batch-size", "1", "--limit", "2", "--tables=2")
    log, model = example["trainer"].state.log_history, example["model"].eval()
    assert list(logged(log, "loss")) == [1, 2, 3] and logged(log, "eval_highlightbench_ladder/n") == {3: 2}

    row = hb.load_dataset(split="validation")[0]
    batch = example["collate"]([row])
    taught = example["processor"].decode(batch["labels"][batch["labels"] >= 0], skip_special_tokens=True)
    assert taught.strip() == hb.as_chat(row)["completion"][0]["content"]
    with torch.no_grad():
        after = model(**batch).loss
        with model.disable_adapter():
            assert after < model(**batch).loss


def test_grpo_calls_the_reward_and_the_callback(run_example, tiny_model):
    log = run_example("grpo.py", "--model", tiny_model, "--steps", "1")["trainer"].state.log_history
    assert logged(log, "rewards/exact_match_reward/mean") == {1: 0.0}  # Its weights are random.
    assert logged(log, "eval_highlightbench/n") == {1: 10}


def test_two_processes_count_each_question_once_and_train_on_different_tables(tiny_model, tmp_path):
    (tmp_path / "ranks.py").write_text(ON_EACH_RANK)
    launch = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    subprocess.run(
        [*launch, "--nproc-per-node=2", "ranks.py", EXAMPLES, tiny_model],
        cwd=tmp_path,
        env=os.environ | {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"},
        check=True,
        timeout=900,
    )
    first, second = (json.loads((tmp_path / f"rank{rank}.json").read_text()) for rank in (0, 1))
    rows = hb.load_dataset(split="validation")
    assert first["metric"] == hb.score(['{"present": false}'] * len(rows), rows) and second["metric"] is None
    assert first["in_memory"] == second["in_memory"] and first["in_memory"]["n"] == 13
    for result in (first, second):
        assert logged(result["log"], "eval_highlightbench_ladder/n") == {2: 13}
        assert all(map(math.isfinite, logged(result["log"], "loss").values()))
    assert len({*first["ids"], *second["ids"]}) == 80
