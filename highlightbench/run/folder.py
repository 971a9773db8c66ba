"""The run folder: what was run, each answer as it comes, and scores once every row has one."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..errors import InputError
from ..files import read_json_object, replace_files
from .backend import Answer
from .conditions import fill_template, prompt_of
from .kept_rows import pack_rows, unpack_rows, with_images
from .questions import Row, load_as_format_1, load_questions
from .selection import filters_in_words

FORMAT = 1
# The parts of run.json that say how an answer was made.
_IDENTITY = ("backend", "model", "condition", "settings")
_FINAL, _PARTIAL, _ROWS = "predictions.jsonl", "predictions.partial.jsonl", "rows.json.gz"
_LINE_KEYS = ("id", "prediction", "finish_reason")


class OtherRunError(InputError):
    """The folder holds answers that were made in another way."""


@dataclass(frozen=True)
class Run:
    """A finished run. `info` is its run.json, and `answers` are in the order of its rows."""

    path: Path
    info: dict[str, Any]
    answers: list[Answer]
    scores: dict[str, float]

    @property
    def is_limited(self) -> bool:
        """Whether it has only some rows of its split."""
        return self.info["data"]["rows"] < self.info["data"]["split_rows"]

    @property
    def keeps_rows(self) -> bool:
        return (self.path / _ROWS).exists()

    @property
    def selection(self) -> str:
        """Which rows it has, in words."""
        return self.selection_of(self.info["data"]["rows"])

    def selection_of(self, questions: int) -> str:
        """The same with another count, since a diagnostic question takes several rows."""
        data = self.info["data"]
        count = f"{questions:,} question{'s' if questions > 1 else ''}"
        filters = f" with {filters_in_words(data['filters'])}" if data.get("filters") else ""
        if not self.is_limited:
            return f"all {count}"
        if not data["limit"] or data["rows"] == data.get("filtered_rows"):
            return f"the {count}{filters}"
        return f"{'a sample of' if data.get('spread') else 'the first'} {count}{filters}"

    def prompt_for(self, row: Row) -> str:
        """The user's turn as the model got it. A system prompt is in `info["settings"]["system"]`."""
        return fill_template(self.info["settings"], prompt_of(row, self.info["condition"]))

    def load_rows(self, images: bool = True) -> list[Row]:
        """The row of each answer, as in `Questions`. An `image` is None where it is no longer in the data.

        A folder that keeps no rows, as 0.1 wrote them, raises unless its data is as it was.
        """
        data = self.info["data"]
        if self.keeps_rows:
            rows, image_hashes = unpack_rows(self.path / _ROWS)
            if images:
                with suppress(InputError, OSError):
                    today = load_questions(data["config"], data["split"], check_images=False)
                    rows = with_images(rows, image_hashes, today.rows)
        else:
            try:
                questions = load_as_format_1(data["config"], data["split"], data["fingerprint"])
            except InputError as error:
                raise InputError(
                    f"{self.path} keeps no rows, so it needs its data: {error}. If that has moved, "
                    f"`highlightbench score {self.path} --config FOLDER` gives it its rows."
                ) from error
            if not questions:
                raise InputError(f"the data of {self.path} ({data['config']}) has changed since it was run")
            rows = questions.rows
        by_id = {row["id"]: row for row in rows}
        if unknown := [answer.id for answer in self.answers if answer.id not in by_id]:
            raise InputError(f"{self.path} is damaged: it has an answer to {unknown[0]!r}, but no such row")
        return [by_id[answer.id] for answer in self.answers]


def open_run(path: str | os.PathLike[str]) -> Run:
    """Reads a finished run, and refuses any other."""
    path = Path(path)
    if not (path / "run.json").is_file():
        inside = sorted(str(file.parent) for file in path.glob("*/run.json"))
        advice = f", but holds {len(inside)} that do, such as {inside[0]}" if inside else ""
        raise InputError(f"{path} is not a run folder: it has no run.json{advice}")
    info = _read_info(path)
    if not (answers := _finished_answers(path, info)):
        raise InputError(
            f"{path} is incomplete, with {len(_all_answers(path))} of {info['data']['rows']} answers: "
            "repeat the command that started it"
        )
    return Run(path, info, list(answers.values()), read_json_object(path / "scores.json"))


def answers_like(path: Path, info: dict[str, Any]) -> dict[str, Answer]:
    """The answers in a folder, finished or not, if they were made as `info` says. Else none."""
    with suppress(InputError, OSError):
        if not _changes(_read_info(path), info):
            return _all_answers(path)
    return {}


class RunFolder:
    """A folder that this process alone is writing. `answers` holds those of earlier attempts too.

    A finished run stays whole while more rows are answered, until the larger run takes its place.
    """

    def __init__(self, path: Path, info: dict[str, Any], rows: Sequence[Row]) -> None:
        self.path = path
        self.info = json.loads(json.dumps({"format": FORMAT, **info}))
        self.rows = rows
        self.partial = path / _PARTIAL
        self.answers = _all_answers(path)
        finished: dict[str, Answer] = {}
        if (path / "run.json").exists():
            earlier = _read_info(path)
            finished = _finished_answers(path, earlier)
            if self.answers:
                self._refuse_changes(earlier, finished)
                self.info["notes"] = earlier.get("notes", {})
        elif taken := [name for name in (_FINAL, _PARTIAL, _ROWS, "scores.json") if (path / name).exists()]:
            raise OtherRunError(f"{path} holds {taken[0]}, but no run.json")
        if not finished:
            (path / "scores.json").unlink(missing_ok=True)
            replace_files({path / "run.json": _json(self.info)})
        if self.partial.exists():  # A kill or a full disk can leave half a line.
            os.truncate(self.partial, self.partial.read_bytes().rfind(b"\n") + 1)

    @classmethod
    @contextmanager
    def claim(cls, path: Path, info: dict[str, Any], rows: Sequence[Row]) -> Iterator["RunFolder"]:
        with locked(path):
            yield cls(path, info, rows)

    def add(self, answer: Answer) -> None:
        with self.partial.open("ab") as file:
            file.write(_lines([answer]))
        self.answers[answer.id] = answer

    def finish(self, scores: dict[str, float], notes: Mapping[str, Any]) -> Run:
        """Writes the answers in order, and the rows and scores with them."""
        spare = dict(self.answers)
        answers = [spare.pop(row["id"]) for row in self.rows]
        self.info["notes"] = {**self.info.get("notes", {}), **notes}
        if spare:  # They were paid for, and serve a later run on more rows.
            replace_files({self.partial: _lines(self.answers.values())})
        replace_files(
            {
                self.path / _FINAL: _lines(answers),
                self.path / _ROWS: pack_rows(self.rows),
                **_score_files(self.path, scores),
                # Last, so that a kill midway leaves a row count that shows the run as unfinished.
                self.path / "run.json": _json(self.info),
            }
        )
        if not spare:
            self.partial.unlink(missing_ok=True)
        return Run(self.path, self.info, answers, scores)

    def _refuse_changes(self, earlier: dict[str, Any], finished: Iterable[str]) -> None:
        changes = _changes(earlier, self.info)
        if not changes and not set(finished) <= {row["id"] for row in self.rows}:
            changes = _differences({"data": earlier["data"]}, {"data": self.info["data"]})
            changes = changes or ["it has answers to rows that the data lacks"]
        if changes:
            more = f"; and {len(changes) - 6} more" if len(changes) > 6 else ""
            raise OtherRunError(
                f"{self.path} holds the answers of another run: {'; '.join(changes[:6])}{more}"
            )


@contextmanager
def locked(path: Path) -> Iterator[None]:
    path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"another run is writing to {path}: wait for it, or give another --out") from None
    try:
        yield
    finally:
        lock.release()


def replace_scores(run: Run, scores: dict[str, float], rows: Sequence[Row]) -> Run:
    """Gives a finished run new scores, and the rows that it needs if it kept none."""
    with locked(run.path):
        if open_run(run.path).info != run.info:
            raise InputError(f"{run.path} changed while it was being scored")
        kept = {} if run.keeps_rows else {run.path / _ROWS: pack_rows(rows)}
        replace_files(kept | _score_files(run.path, scores))
    return Run(run.path, run.info, run.answers, scores)


def keep_rows_from(run: Run, folder: Path) -> None:
    """Gives a run that keeps no rows those of its data, which has moved to `folder`."""
    data = run.info["data"]
    if not (questions := load_as_format_1(str(folder), data["split"], data["fingerprint"])):
        raise InputError(f"{folder} does not hold the data that {run.path} answered: drop --config")
    answered = {answer.id for answer in run.answers}
    with locked(run.path):
        replace_files({run.path / _ROWS: pack_rows(row for row in questions.rows if row["id"] in answered)})


def _score_files(path: Path, scores: Mapping[str, float]) -> dict[Path, bytes]:
    """scores.json, after a copy of the one that it replaces if that was scored by other rules."""
    file, copies = path / "scores.json", {}
    with suppress(InputError, OSError):
        version = read_json_object(file).get("scoring_version", 1)
        if isinstance(version, int) and version != scores.get("scoring_version", 1):
            copies[path / f"scores.v{version}.json"] = file.read_bytes()
    return copies | {file: _json(scores)}


def _changes(earlier: Mapping[str, Any], info: Mapping[str, Any]) -> list[str]:
    """What keeps the earlier answers from serving. The data's place and the choice of its rows do not."""
    old, new = (
        {name: one[name] for name in _IDENTITY} | {"data": {"fingerprint": one["data"].get("fingerprint")}}
        for one in (earlier, json.loads(json.dumps(info)))
    )
    return _differences(old, new)


def _differences(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> list[str]:
    old, new = _flatten(earlier), _flatten(later)
    return [
        f"{name} was {json.dumps(old.get(name))} and is now {json.dumps(new.get(name))}"
        for name in {**old, **new}
        if old.get(name) != new.get(name)
    ]


def _json(value: object) -> bytes:
    return f"{json.dumps(value, indent=2)}\n".encode()


def _lines(answers: Iterable[Answer]) -> bytes:
    lines = []
    for answer in answers:
        record = {key: getattr(answer, key) for key in _LINE_KEYS}
        # A back end's own `id`, such as that of its request, must not take the place of the row's.
        record |= {f"details.{key}" if key in _LINE_KEYS else key: it for key, it in answer.details.items()}
        lines.append(f"{json.dumps(record)}\n")
    return "".join(lines).encode()


def _read_answers(file: Path) -> dict[str, Answer]:
    """A line that a kill or a full disk cut short is passed over, so its row counts as unanswered."""
    content = file.read_bytes() if file.exists() else b""
    # A kill can also come between a line and its newline, and resuming cuts that line off too.
    lines = (content[: content.rfind(b"\n") + 1] if file.name == _PARTIAL else content).splitlines()
    answers = {}
    for number, line in enumerate(lines, 1):
        try:
            record = json.loads(line)
            id, prediction, finish_reason = map(record.pop, _LINE_KEYS)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            if (
                file.name == _FINAL and line.strip() and number < len(lines)
            ):  # Someone edited it, so say where.
                raise OtherRunError(f"line {number} of {file} is not an answer as a run writes it") from None
            continue
        record |= {key: record.pop(f"details.{key}") for key in _LINE_KEYS if f"details.{key}" in record}
        answers[str(id)] = Answer(str(id), prediction, finish_reason, record)
    return answers


def _all_answers(path: Path) -> dict[str, Answer]:
    return _read_answers(path / _PARTIAL) | _read_answers(path / _FINAL)


def _finished_answers(path: Path, info: Mapping[str, Any]) -> dict[str, Answer]:
    """Empty unless the folder holds a finished run."""
    answers = _read_answers(path / _FINAL) if (path / "scores.json").is_file() else {}
    return answers if len(answers) == info["data"]["rows"] else {}


def _read_info(path: Path) -> dict[str, Any]:
    info = read_json_object(path / "run.json")
    if isinstance(info.get("format"), int) and info["format"] > FORMAT:
        raise OtherRunError(f"{path} has format {info['format']}, which needs a later highlightbench")
    has_data = isinstance(info.get("data"), dict) and {"rows", "fingerprint"} <= info["data"].keys()
    if not (has_data and all(name in info for name in ("format", *_IDENTITY))):
        raise OtherRunError(f"{path / 'run.json'} was not written by highlightbench")
    return info


def _flatten(tree: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in tree.items():
        flat |= _flatten(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return flat
