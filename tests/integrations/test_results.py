import json

import pytest
import yaml
from huggingface_hub import parse_eval_result_entries

import highlightbench as hb
from highlightbench.cli import main
from highlightbench.dials import DIALS
from highlightbench.integrations.results import eval_yaml
from highlightbench.run.runner import write_run


def saved_run(folder, questions, reply=lambda row: row["answer"], **options):
    answers = [hb.Answer(row["id"], reply(row)) for row in questions.rows]
    return write_run("my-model", questions, answers, folder / "run", **options).path


def entries_of(run):
    out = run.parent / "out"
    assert main(["export", "eval-results", str(run), "--namespace", "lab", "--out", str(out)]) == 0
    [file] = out.glob(".eval_results/*.yaml")
    entries = parse_eval_result_entries(yaml.safe_load(file.read_bytes()))
    data = hb.open_run(run).info["data"]
    tasks = yaml.safe_load(eval_yaml([(data["config"], data["split"])]))["tasks"]
    assert [(entry.dataset_id, entry.task_id) for entry in entries] == [
        ("lab/highlightbench", task["id"]) for task in tasks
    ]
    return {entry.task_id: entry for entry in entries}


def wrong(row):
    return json.dumps(dict.fromkeys(json.loads(row["answer"]), "nothing"))


def test_a_ladder_run_gives_its_accuracy_and_each_reach(tmp_path):
    def reply(row):
        return wrong(row) if row["variant"] in ("shades-4", "shades-5", "shades-6") else row["answer"]

    questions = hb.load_questions("ladder")
    share = sum(reply(row) == row["answer"] for row in questions.rows) / len(questions.rows)
    entries = entries_of(saved_run(tmp_path, questions, reply))
    assert {task: entry.value for task, entry in entries.items()} == {
        "ladder": round(100 * share, 2),
        **{f"ladder_reach_{dial}": 3.5 if dial == "shades" else 6 for dial in DIALS},
    }


def test_a_diagnostic_run_gives_its_unaided_accuracy_and_names_the_causes(tmp_path):
    def reply(row):
        return wrong(row) if row["variant"] == "image" else row["answer"]

    entry = entries_of(saved_run(tmp_path, hb.load_questions("diagnostic"), reply))["diagnostic"]
    assert entry.value == 0 and "seeing 100.0, lure 0.0" in entry.notes


def test_always_saying_no_earns_a_coins_share_on_counterfactual(tmp_path):
    run = saved_run(tmp_path, hb.load_questions("counterfactual"), lambda row: '{"present": false}')
    assert entries_of(run)["counterfactual"].value == 30  # Half of three subtasks in five.


def test_settings_off_the_protocol_are_noted_without_their_text(tmp_path):
    run = saved_run(tmp_path, hb.load_questions("synthetic", "validation"))
    info = json.loads((run / "run.json").read_bytes())
    info["settings"] |= {"decode": "schema", "system": "our secret"}
    (run / "run.json").write_text(json.dumps(info))
    entry = entries_of(run)["synthetic_validation"]
    assert entry.value == 100 and entry.notes.endswith("; schema decoding; a system prompt")


@pytest.mark.parametrize(
    ("selection", "options", "damage", "message"),
    [
        ({"limit": 503}, {}, None, "503 of the 504"),
        ({"filters": {"markup": ["bold"]}}, {}, None, "partial"),
        ({}, {"condition": "text"}, None, "no image"),
        ({}, {}, "scores.json", "incomplete"),
    ],
)
def test_a_partial_or_aided_run_is_refused(selection, options, damage, message, tmp_path, capsys):
    run = saved_run(tmp_path, hb.load_questions("synthetic", "validation", **selection), **options)
    if damage:
        (run / damage).unlink()
    assert main(["export", "eval-results", str(run), "--out", str(tmp_path / "out")]) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_eval_yaml_has_what_inspect_requires_of_it():
    from inspect_ai._eval.task.hf import HFTask, _NoAliasLoader

    declared = yaml.load(eval_yaml([("synthetic", "test"), ("ladder", "test")]), _NoAliasLoader)
    assert len({HFTask.model_validate(task).id for task in declared["tasks"]}) == 2 + len(DIALS)
