"""The Hub's evaluation results: the dataset's `eval.yaml`, and a run's scores for a model's page."""

import re
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Any

import yaml
from huggingface_hub import EvalResultEntry, eval_result_entries_to_yaml

from ..dials import DIALS
from ..errors import InputError
from ..loading import CONFIGS
from ..run.folder import Run
from ..run.questions import fingerprint, load_questions
from ..run.runner import score_answers
from ..scoring import CAUSES
from .files import Files

_DESCRIPTION = (
    "Questions about tables with highlights, underlines, bold, coloured text and arrows, which tell a "
    "failure to see the markup from a failure to reason with it. A reach is a level from 0 to 6, and every "
    "other task is a percentage. Scores come from `highlightbench run`, or from Inspect's task "
    "highlightbench/highlightbench, which the highlightbench package installs."
)
_PREFACE = """\
# The Hub requires a framework that it lists, and for Inspect one of its built-in scorers. None of those is
# this benchmark's scorer, so do not take scores from this file: see the description.
"""
# The settings that depart from the paper's protocol, where a run has them. Their text may be private.
_DEPARTURES = {
    "decode": "schema decoding",
    "temperature": "temperature {}",
    "thinking": "thinking {}",
    "system": "a system prompt",
    "prompt_template": "a prompt template",
    "extra_body": "extra request fields",
    "max_pixels": "at most {} pixels",
}


def eval_yaml(splits: Iterable[tuple[str, str]]) -> bytes:
    """The file that declares a leaderboard for each task of these configs and splits."""
    tasks = [
        {
            "id": task,
            "config": config,
            "split": split,
            "field_spec": {"input": "question", "input_image": "image", "target": "answer"},
            "solvers": [{"name": "generate"}],
            "scorers": [{"name": "exact"}],
        }
        for config, split in splits
        for task in _tasks(config, split)
    ]
    about = {"name": "HighlightBench", "description": _DESCRIPTION, "evaluation_framework": "inspect-ai"}
    return (_PREFACE + yaml.safe_dump(about | {"tasks": tasks}, sort_keys=False)).encode()


def eval_results(run: Run, dataset_id: str) -> tuple[list[EvalResultEntry], Files]:
    """A run's entries, and their file for the model's repository. Only a whole, comparable run has any."""
    data, settings = run.info["data"], run.info["settings"]
    config, split = data["config"], data["split"]
    if config not in CONFIGS:
        raise InputError(f"{run.path} is a run on {config}, which is not one of the benchmark's configs")
    if run.is_limited:
        raise InputError(
            f"{run.path} is partial, with {data['rows']:,} of the {data['split_rows']:,} questions of "
            f"{config}/{split}: a published result needs a run with no limit and no filter"
        )
    if run.info["condition"] != "image":
        raise InputError(f"{run.path} has the {run.info['condition']} condition: the model saw no image")
    questions = load_questions(config, split)
    if questions.fingerprint != data["fingerprint"]:
        raise InputError(f"{run.path} was run on other data than today's {config}/{split}")
    answers = {answer.id: answer for answer in run.answers}
    if absent := [row["id"] for row in questions.rows if row["id"] not in answers]:
        raise InputError(f"{run.path} is damaged: it has no answer to {absent[0]}")
    # Scored afresh, so that every result on a leaderboard follows the same rules.
    scores = score_answers(questions.rows, [answers[row["id"]] for row in questions.rows])

    departures = [text.format(settings[name]) for name, text in _DEPARTURES.items() if settings.get(name)]
    entries = [
        EvalResultEntry(dataset_id, task, round(value, 2), notes="; ".join([meaning, *departures]))
        for task, (value, meaning) in zip(_tasks(config, split), _values(config, scores), strict=True)
    ]
    # The Hub shows one entry a file and task, so runs under other settings get other files.
    name = f"highlightbench_{entries[0].task_id}"
    if departures:
        name += f"_{fingerprint([settings.get(name) for name in _DEPARTURES])[:6]}"
    text = yaml.safe_dump(eval_result_entries_to_yaml(entries), sort_keys=False)
    return entries, {f".eval_results/{name}.yaml": text.encode()}


def _tasks(config: str, split: str) -> list[str]:
    name = config if split == "test" else f"{config}_{split}"
    return [name, *(f"{name}_reach_{dial}" for dial in DIALS if config == "ladder")]


def _values(config: str, scores: Mapping[str, Any]) -> list[tuple[float, str]]:
    """Each task's value and what it means, in the order of `_tasks`."""
    if config == "counterfactual":  # Its total would reward a model that always says no.
        subtasks = [found[1] for name in scores if (found := re.fullmatch(r"subtask/(\w+)", name))]
        shares = (scores.get(f"balanced/{name}", scores[f"subtask/{name}"]) for name in subtasks)
        return [(100 * fmean(shares), "mean accuracy of the subtasks in %, with yes and no balanced")]
    if config == "diagnostic":
        lost = ", ".join(f"{cause} {100 * scores[f'cause/{cause}']:.1f}" for cause in CAUSES)
        return [(100 * scores["rung/image"], f"exact match in % with no help; points lost to {lost}")]
    interval = f"95% interval {100 * scores['ci_low']:.1f} to {100 * scores['ci_high']:.1f}"
    reaches = [(scores[f"reach/{dial}"], "a level from 0 to 6") for dial in DIALS if config == "ladder"]
    return [(100 * scores["exact_match"], f"exact match in %, {interval}"), *reaches]
