"""The reference pipeline as a back end: processes read the images, each once, and this one answers."""

import json
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path
from threading import Thread
from typing import Any

import xxhash
from PIL import Image

from ..errors import InputError
from ..pipeline.attribution import error_shares
from ..pipeline.read import Reading, read
from ..pipeline.solve import Solver
from ..scoring import judge
from .backend import Answer, Backend, Decoding, Group

# Beyond this many readers, the one process that answers is the slowest part.
_MAX_READERS = 4
# Starting a reader takes as long as reading about this many images.
_IMAGES_PER_READER = 4
_LIBRARIES = ("rapidocr", "onnxruntime", "rapidfuzz", "pyspellchecker")


class BackendPlanner:
    """A model, here or behind a server, as the pipeline's planner."""

    def __init__(self, model: str, endpoint: str | None = None) -> None:
        self.backend: Backend
        if endpoint:
            from .endpoint import EndpointBackend

            self.backend = EndpointBackend(model, endpoint)
        else:
            from .vlm.checkpoint import open_checkpoint

            self.backend = open_checkpoint(model, Decoding())

    def __call__(self, prompt: str) -> str:
        [answer] = self.backend.answer([Group({"plan": prompt})])
        return answer.prediction


class PipelineBackend(Backend):
    def __init__(self, planner: BackendPlanner | None = None) -> None:
        settings: dict[str, Any] = {
            "code": _code_fingerprint(),
            **{name: version(name) for name in _LIBRARIES},
        }
        if planner:
            settings["planner"] = {"model": planner.backend.model, **planner.backend.settings}
        super().__init__("pipeline", "pipeline", settings)
        self._planner = planner

    def answer(self, groups: Sequence[Group]) -> Iterator[Answer]:
        for group, reading in zip(groups, _read_all(groups), strict=True):
            if isinstance(reading, InputError):
                yield from (
                    Answer(id, "No answer.", details={"trace": {"reason": str(reading)}})
                    for id in group.prompts
                )
            else:
                yield from self._answer_group(group, reading)

    def _answer_group(self, group: Group, reading: Reading) -> Iterator[Answer]:
        solver = Solver(reading, self._planner)
        # A docgraph is most of a trace, so it is stored once, and other traces name the answer with it.
        stored_with: dict[Any, str] = {}
        for id, prompt in group.prompts.items():
            result = solver.ask(prompt)
            holder = stored_with.setdefault(result.graph, id)
            trace = result.trace if holder == id else result.trace | {"docgraph": {"same_as": holder}}
            prediction = json.dumps(result.answer, ensure_ascii=False) if result.answer else "No answer."
            yield Answer(id, prediction, details={"trace": trace})

    def extra_scores(self, rows: Sequence[Mapping[str, Any]], answers: Sequence[Answer]) -> dict[str, float]:
        if not all(row.get("docgraph") and row.get("plan") for row in rows):
            return {}
        pairs = zip(rows, answers, strict=True)
        wrong = (row for row, answer in pairs if not judge(answer.prediction, row["answer"]).correct)
        return error_shares(wrong, self._planner)


def _read_all(groups: Sequence[Group]) -> Iterator[Reading | InputError]:
    loaders = [group.load_image for group in groups if group.load_image]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    readers = min(cores, _MAX_READERS, len(groups) // _IMAGES_PER_READER)
    if readers < 2:
        yield from map(_read, loaders)
        return
    pool = ProcessPoolExecutor(readers, multiprocessing.get_context("spawn"), _end_with_parent)
    try:
        yield from pool.map(_read, loaders)
    finally:
        pool.shutdown(cancel_futures=True)


def _read(load_image: Callable[[], Image.Image]) -> Reading | InputError:
    """A table that the reader cannot make out is the pipeline's failure. A broken file is not, and raises."""
    image = load_image()
    try:
        return read(image)
    except InputError as error:
        return error


def _end_with_parent() -> None:
    """A pool's processes would otherwise outlive a run that is killed, and each report Ctrl-C."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    Thread(target=wait, daemon=True).start()


def _code_fingerprint() -> str:
    package = Path(__file__).parents[1]
    digest = xxhash.xxh3_64()
    for folder in ("pipeline", "subtasks", "table"):
        for path in sorted((package / folder).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    return digest.hexdigest()
