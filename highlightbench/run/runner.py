"""A run from start to finish: claim the folder, get the missing answers, score them."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..errors import InputError
from ..scoring import score
from ..scoring.replies import LENGTH, REFUSAL
from .backend import Answer, Backend, Group, UnansweredError, unanswered
from .conditions import fill_template, make_groups, prompt_of
from .folder import Run, RunFolder, answers_like
from .placement import claim_run_folder, default_folders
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
    info = _describe(backend, questions, condition, max_pixels)
    is_imported = isinstance(backend, _Imported)
    with ExitStack() as claims:
        folder = claim_run_folder(out, info, questions.rows, claims) if processes.index == 0 else None
        if folder and not is_imported:
            _reuse_answers(folder, groups, [] if out else default_folders())
        main_info, answered = processes.from_main((info, set(folder.answers if folder else ())))
        if _comparable(main_info) != _comparable(info):
            raise InputError(f"process {processes.index} has another model, data or settings than process 0")
        done = sum(row["id"] in answered for row in questions.rows)
        if folder and not is_imported:
            _say(f"Run folder: {folder.path}, with {done} of {len(questions.rows)} answers so far")
        keep = folder.add if folder else lambda answer: None
        try:
            get_answers(backend, unanswered(groups, answered), keep, processes, done)
        except UnansweredError as error:
            if not folder or error.gave_up or not folder.answers:
                raise
            advice = f"If they always fail, `highlightbench score {folder.partial} --missing-as-wrong`"
            raise UnansweredError(f"{error}\n  {advice} scores the rest.") from None
        if not folder:
            return None
        if missing := [row["id"] for row in questions.rows if row["id"] not in folder.answers]:
            raise InputError(f"{backend.model} left {len(missing)} rows unanswered, first {missing[0]}")
        answers = [folder.answers[row["id"]] for row in questions.rows]
        own = backend.extra_scores(questions.rows, answers)
        notes = backend.notes | backend.extra_notes(answers) | ({"backend_scores": list(own)} if own else {})
        return folder.finish(score_answers(questions.rows, answers) | own, notes)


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
    """Splits the groups between the processes, and gives each answer to the main one's `keep`.

    It fills the back end's prompt template, and asks identical prompts on one image once.
    """
    is_imported = isinstance(backend, _Imported)  # It has an answer for each row, even for repeats.
    sets = ([id] for group in groups for id in group.prompts) if is_imported else _same_prompts(groups)
    repeats = {ids[0]: ids[1:] for ids in sets}
    asked = [
        Group(
            {
                id: fill_template(backend.settings, text)
                for id, text in group.prompts.items()
                if id in repeats
            },
            group.load_image,
        )
        for group in groups[processes.index :: processes.count]
    ]
    total = already_answered + sum(len(group.prompts) for group in groups)
    hidden = processes.index > 0 or not groups or is_imported
    with tqdm(total=total, initial=already_answered, unit="question", smoothing=0, disable=hidden) as bar:

        def keep_and_count(answer: Answer) -> None:
            if answer.id not in repeats:
                raise InputError(f"{backend.model} answered {answer.id!r}, which it was not asked")
            if failure := answer.reply.failure:
                raise InputError(f"the request for {answer.id} failed, so there is no score: {failure}")
            for each in (answer, *(_copy(answer, id) for id in repeats[answer.id])):
                keep(each)
                bar.update()

        processes.collect(backend.answer(asked) if asked else (), keep_and_count)


def score_answers(rows: Sequence[Row], answers: Sequence[Answer]) -> dict[str, float]:
    replies = [answer.reply for answer in answers]
    endings = Counter(reply.finish_reason for reply in replies)
    rates = {"token_cap_rate": endings[LENGTH], "refusal_rate": endings[REFUSAL]}
    return score(replies, rows) | {name: count / len(replies) for name, count in rates.items()}


def count_prompts(backend: Backend, questions: Questions, out: Path | None, max_pixels: int | None) -> int:
    """How many prompts `run` would put to the model with the images: each once, and none that is answered."""
    answered = earlier_answers(backend, questions, out, max_pixels)
    groups = make_groups(questions.rows, "image", max_pixels)
    return sum(answered.keys().isdisjoint(ids) for ids in _same_prompts(groups))


def earlier_answers(
    backend: Backend, questions: Questions, out: Path | None, max_pixels: int | None
) -> dict[str, Answer]:
    """The answers with the images that `run` would find, by id."""
    info = _describe(backend, questions, "image", max_pixels)
    folders = [out] if out else default_folders()
    return {id: answer for path in folders for id, answer in answers_like(path, info).items()}


class _Imported(Backend):
    def __init__(self, model: str, answers: dict[str, Answer]) -> None:
        texts = {id: (answer.prediction, answer.finish_reason) for id, answer in answers.items()}
        super().__init__("imported", model, {"predictions": fingerprint(texts)})
        self._answers = answers

    def answer(self, groups: Sequence[Group]) -> Iterator[Answer]:
        return (self._answers[id] for group in groups for id in group.prompts)


def _same_prompts(groups: Iterable[Group]) -> Iterator[list[str]]:
    """The ids that share each prompt on each image."""
    for group in groups:
        ids: dict[str, list[str]] = {}
        for id, prompt in group.prompts.items():
            ids.setdefault(prompt, []).append(id)
        yield from ids.values()


def _copy(answer: Answer, id: str) -> Answer:
    details = {**answer.details, "copy_of": answer.details.get("copy_of", answer.id)}
    return replace(answer, id=id, details=details)


def _reuse_answers(folder: RunFolder, groups: Sequence[Group], others: Iterable[Path]) -> None:
    """Takes what the same model has answered in other folders, or under another id."""
    missing = {id for group in groups for id in group.prompts} - folder.answers.keys()
    if not missing:
        return
    known = dict(folder.answers)
    for path in others:
        found = answers_like(path, folder.info) if path != folder.path else {}
        if new := (found.keys() & missing) - known.keys():
            _say(f"Taking {len(new):,} answers from {path}, which has the same model, settings and data")
        known = found | known
    for ids in _same_prompts(groups):
        if answered := [known[id] for id in ids if id in known]:
            for id in ids:
                if id not in folder.answers:
                    folder.add(known.get(id) or _copy(answered[0], id))


def _describe(
    backend: Backend, questions: Questions, condition: str, max_pixels: int | None
) -> dict[str, Any]:
    # The data has a fingerprint of its own. One prompt's shows whether the condition's wording has changed.
    prompt = prompt_of(questions.first_row, condition)
    return {
        "highlightbench": version("highlightbench"),
        "backend": backend.kind,
        "model": backend.model,
        "condition": condition,
        "settings": backend.settings | {"max_pixels": max_pixels, "prompt": fingerprint(prompt)},
        "data": questions.describe(),
    }


def _comparable(info: dict[str, Any]) -> tuple[Any, ...]:
    """What machines must agree on. Their paths may differ."""
    return info["settings"], info["condition"], info["data"] | {"config": None}


def _say(message: str) -> None:
    print(message, file=sys.stderr)
