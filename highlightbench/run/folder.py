"""The run folder: what was run, each answer as it comes, and scores once every row has one."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..errors import InputError
from .backend import Answer
from .questions import Row, load_questions

FORMAT = 1
# The parts of run.json that decide the answers.
_IDENTITY = ("backend", "model", "condition", "settings", "data")
_PARTIAL = "predictions.partial.jsonl"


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
        """Whether it has only the first rows of its split."""
        return self.info["data"]["rows"] < self.info["data"]["split_rows"]

    def load_rows(self) -> list[Row]:
        """The row of each answer, as in `Questions`. Raises if the data is no longer what was answered."""
        data = self.info["data"]
        questions = load_questions(data["config"], data["split"], data["limit"])
        if questions.fingerprint != data["fingerprint"]:
            raise InputError(f"the data of {self.path} ({data['config']}) has changed since it was run")
        return questions.rows


def open_run(path: str | os.PathLike[str]) -> Run:
    """Reads a finished run, and refuses any other."""
    path = Path(path)
    if not (path / "run.json").is_file():
        raise InputError(f"{path} is not a run folder: it has no run.json")
    info = _read_info(path)
    answers = _read_answers(path)
    if len(answers) != info["data"]["rows"] or not (path / "scores.json").is_file():
        raise InputError(
            f"{path} is incomplete, with {len(answers)} of {info['data']['rows']} answers: "
            "repeat the command that started it"
        )
    return Run(path, info, list(answers.values()), _read_json(path / "scores.json"))


class RunFolder:
    """A folder that this process alone is writing. `answers` holds those of earlier attempts too."""

    def __init__(self, path: Path, info: dict[str, Any]) -> None:
        self.path = path
        self.info = json.loads(json.dumps({"format": FORMAT, **info}))
        self.answers = _read_answers(path)
        if (path / "run.json").exists():
            earlier = _read_info(path)
            if self.answers:
                self._refuse_changes(earlier)
                self.info["notes"] = earlier.get("notes", {})
        elif any(path.glob("predictions*.jsonl")) or (path / "scores.json").exists():
            raise OtherRunError(f"{path} holds predictions or scores, but no run.json")
        if len(self.answers) < self.info["data"]["rows"]:
            (path / "scores.json").unlink(missing_ok=True)
        self._write_json("run.json", self.info)
        if (path / _PARTIAL).exists():  # A kill or a full disk can leave half a line.
            os.truncate(path / _PARTIAL, (path / _PARTIAL).read_bytes().rfind(b"\n") + 1)

    @classmethod
    @contextmanager
    def claim(cls, path: Path, info: dict[str, Any]) -> Iterator["RunFolder"]:
        path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path / ".lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"another run is writing to {path}: wait for it, or give another --out"
            ) from None
        try:
            yield cls(path, info)
        finally:
            lock.release()

    def add(self, answer: Answer) -> None:
        with (self.path / _PARTIAL).open("ab") as file:
            file.write(_line(answer))
        self.answers[answer.id] = answer

    def finish(self, answers: Sequence[Answer], scores: dict[str, float], notes: Mapping[str, Any]) -> Run:
        """Writes the answers in order. scores.json comes last, as it is what marks a run complete."""
        self._write("predictions.jsonl", b"".join(map(_line, answers)))
        (self.path / _PARTIAL).unlink(missing_ok=True)
        self.info["notes"] = {**self.info.get("notes", {}), **notes}
        self._write_json("run.json", self.info)
        self._write_json("scores.json", scores)
        return Run(self.path, self.info, list(answers), scores)

    def _refuse_changes(self, earlier: dict[str, Any]) -> None:
        old, new = (_flatten({name: info[name] for name in _IDENTITY}) for info in (earlier, self.info))
        if new["data.rows"] >= old["data.rows"]:  # A higher limit only adds rows.
            old |= {name: new[name] for name in ("data.rows", "data.limit", "data.split_rows")}
        changes = [
            f"{name} was {json.dumps(old.get(name))} and is now {json.dumps(new.get(name))}"
            for name in {**old, **new}
            if old.get(name) != new.get(name)
        ]
        if changes:
            more = f"; and {len(changes) - 6} more" if len(changes) > 6 else ""
            raise OtherRunError(
                f"{self.path} holds the answers of another run: {'; '.join(changes[:6])}{more}"
            )

    def _write_json(self, name: str, value: object) -> None:
        self._write(name, f"{json.dumps(value, indent=2)}\n".encode())

    def _write(self, name: str, content: bytes) -> None:
        draft = self.path / f".{name}.draft"
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.path / name)


def _line(answer: Answer) -> bytes:
    record = {"id": answer.id, "prediction": answer.prediction, "finish_reason": answer.finish_reason}
    return f"{json.dumps(record | dict(answer.details))}\n".encode()


def _read_answers(path: Path) -> dict[str, Answer]:
    answers = {}
    for file in sorted(path.glob("predictions*.jsonl")):
        # A kill can come between a line and its newline, and that line is dropped with the torn ones.
        for line in file.read_bytes().split(b"\n")[:-1]:
            try:
                record = json.loads(line)
                answer = Answer(
                    record.pop("id"), record.pop("prediction"), record.pop("finish_reason"), record
                )
            except (ValueError, KeyError, TypeError, AttributeError):
                continue  # Its row counts as unanswered.
            answers[answer.id] = answer
    return answers


def _read_info(path: Path) -> dict[str, Any]:
    info = _read_json(path / "run.json")
    if isinstance(info.get("format"), int) and info["format"] > FORMAT:
        raise OtherRunError(f"{path} has format {info['format']}, which needs a later highlightbench")
    if not all(name in info for name in ("format", *_IDENTITY)):
        raise OtherRunError(f"{path / 'run.json'} was not written by highlightbench")
    return info


def _read_json(file: Path) -> dict[str, Any]:
    try:
        value = json.loads(file.read_bytes())
    except ValueError as error:
        raise InputError(f"{file} is damaged: {error}") from error
    if not isinstance(value, dict):
        raise InputError(f"{file} is damaged: it holds no JSON object")
    return value


def _flatten(tree: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in tree.items():
        flat |= _flatten(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return flat
