"""A run from start to finish: claim the folder, get the missing answers, score them."""

import itertools
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..errors import InputError
from ..scoring import score
from .backend import Answer, Backend, Group, unanswered
from .conditions import make_groups
from .folder import OtherRunError, Run, RunFolder
from .processes import Processes
from .questions import Questions, Row, fingerprint


def run(
    backend: Backend,
    questions: Questions,
    out: Path | None = None,
    condition: str = "image",
    max_pixels: int | None = None,
    processes: Processes | None = None,
) -> Run | None:
    """Starts or resumes a run, by default in a folder under runs/. Only the main process gets it back."""
    processes = processes or Processes()
    groups = make_groups(questions.rows, condition, max_pixels)
    info = _describe(backend, questions, condition, max_pixels, groups[0])
    with ExitStack() as claims:
        folder = _claim(out, info, claims) if processes.index == 0 else None
        main_info, answered = processes.from_main((info, set(folder.answers if folder else ())))
        if _comparable(main_info) != _comparable(info):
            raise InputError(f"process {processes.index} has another model, data or settings than process 0")
        if folder and not isinstance(backend, _Imported):
            _say(f"Run folder: {folder.path}, with {len(answered)} of {len(questions.rows)} answers so far")
        keep = folder.add if folder else lambda answer: None
        get_answers(backend, unanswered(groups, answered), keep, processes, len(answered))
        if not folder:
            return None
        answers = [folder.answers[row["id"]] for row in questions.rows]
        scores = score_answers(questions.rows, answers) | backend.extra_scores(questions.rows, answers)
        return folder.finish(answers, scores, backend.notes)


def write_run(
    model: str,
    questions: Questions,
    answers: Iterable[Answer],
    out: Path | None = None,
    condition: str = "image",
) -> Run:
    """Scores answers that were made elsewhere, one for each row, and writes them as a run."""
    by_id = {answer.id: answer for answer in answers}
    missing = [row["id"] for row in questions.rows if row["id"] not in by_id]
    if missing:
        raise InputError(f"{len(missing)} of {len(questions.rows)} rows have no answer, first {missing[0]}")
    finished = run(_Imported(model, by_id), questions, out, condition)
    assert finished
    return finished


def get_answers(
    backend: Backend,
    groups: Sequence[Group],
    keep: Callable[[Answer], None],
    processes: Processes,
    already_answered: int = 0,
) -> None:
    """Splits the groups between the processes, and gives each answer to the main one's `keep`."""
    share = groups[processes.index :: processes.count]
    total = already_answered + sum(len(group.prompts) for group in groups)
    hidden = processes.index > 0 or not groups or isinstance(backend, _Imported)
    with tqdm(total=total, initial=already_answered, unit="question", smoothing=0, disable=hidden) as bar:

        def keep_and_count(answer: Answer) -> None:
            keep(answer)
            bar.update()

        processes.collect(backend.answer(share) if share else (), keep_and_count)


def score_answers(rows: Sequence[Row], answers: Sequence[Answer]) -> dict[str, float]:
    capped = sum(answer.finish_reason == "length" for answer in answers)
    return score([answer.prediction for answer in answers], rows) | {"token_cap_rate": capped / len(answers)}


class _Imported(Backend):
    def __init__(self, model: str, answers: dict[str, Answer]) -> None:
        texts = {id: (answer.prediction, answer.finish_reason) for id, answer in answers.items()}
        super().__init__("imported", model, {"predictions": fingerprint(texts)})
        self._answers = answers

    def answer(self, groups: Sequence[Group]) -> Iterator[Answer]:
        return (self._answers[id] for group in groups for id in group.prompts)


def _describe(
    backend: Backend, questions: Questions, condition: str, max_pixels: int | None, first: Group
) -> dict[str, Any]:
    # With the data's own fingerprint, one prompt shows whether the condition still words them as it did.
    prompt = fingerprint(next(iter(first.prompts.values())))
    return {
        "highlightbench": version("highlightbench"),
        "backend": backend.kind,
        "model": backend.model,
        "condition": condition,
        "settings": backend.settings | {"max_pixels": max_pixels, "prompt": prompt},
        "data": {
            "config": questions.config,
            "split": questions.split,
            "limit": questions.limit,
            "rows": len(questions.rows),
            "split_rows": questions.split_rows,
            "fingerprint": questions.fingerprint,
        },
    }


def _comparable(info: dict[str, Any]) -> tuple[Any, ...]:
    """What machines must agree on. Their paths may differ."""
    return info["settings"], info["condition"], info["data"]["fingerprint"], info["data"]["rows"]


def _claim(out: Path | None, info: dict[str, Any], claims: ExitStack) -> RunFolder:
    if out:
        try:
            return claims.enter_context(RunFolder.claim(out, info))
        except OtherRunError as error:
            raise InputError(f"{error}. They are untouched: give another --out.") from None
    data = info["data"]
    parts = [Path(info["model"]).name, Path(data["config"]).name, data["split"]]
    parts += [info["condition"]] if info["condition"] != "image" else []
    parts += [f"first{data['limit']}"] if data["limit"] else []
    name = re.sub(r"[^\w.-]+", "-", "-".join(parts))
    for number in itertools.count(1):
        try:
            path = Path("runs", name if number == 1 else f"{name}-{number}")
            return claims.enter_context(RunFolder.claim(path, info))
        except OtherRunError as error:
            _say(f"{error}. Leaving it as it is.")
    raise AssertionError


def _say(message: str) -> None:
    print(message, file=sys.stderr)
