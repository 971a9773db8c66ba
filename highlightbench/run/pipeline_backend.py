"""The reference pipeline as a back end: processes read the images, each once, and this one answers."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import xxhash
from loky import cpu_count
from PIL import Image

from ..errors import InputError
from ..pipeline.attribution import error_shares, failed_stage
from ..pipeline.read import Reading, read
from ..pipeline.solve import Solver
from ..scoring import judge
from .backend import Answer, Backend, Decoding, Group
from .workers import process_pool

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
                yield from (_no_answer(id, reading) for id in group.prompts)
            else:
                yield from self._answer_group(group, reading)

    def _answer_group(self, group: Group, reading: Reading) -> Iterator[Answer]:
        solver = Solver(reading, self._planner)
        # A docgraph is most of a trace, so it is stored once, and other traces name the answer with it.
        stored_with: dict[Any, str] = {}
        for id, prompt in group.prompts.items():
            try:
                result = solver.ask(prompt)
            except InputError as error:
                yield _no_answer(id, error)
                continue
            holder = stored_with.setdefault(result.graph, id)
            trace = result.trace if holder == id else result.trace | {"docgraph": {"same_as": holder}}
            prediction = json.dumps(result.answer, ensure_ascii=False) if result.answer else "No answer."
            yield Answer(id, prediction, details={"trace": trace})

    def extra_scores(self, rows: Sequence[Mapping[str, Any]], answers: Sequence[Answer]) -> dict[str, float]:
        if not all(row.get("docgraph") and row.get("plan") for row in rows):
            return {}
        pairs = zip(rows, answers, strict=True)
        wrong = (row for row, answer in pairs if not judge(answer.prediction, row["answer"]).correct)
        self.notes["stages"] = {row["id"]: failed_stage(row, self._planner) for row in wrong}
        return error_shares(self.notes["stages"].values())


def _no_answer(id: str, error: InputError) -> Answer:
    return Answer(id, "No answer.", details={"trace": {"reason": str(error)}})


def _read_all(groups: Sequence[Group]) -> Iterator[Reading | InputError]:
    loaders = [group.load_image for group in groups if group.load_image]
    readers = min(cpu_count(), _MAX_READERS, len(groups) // _IMAGES_PER_READER)
    if readers < 2:
        yield from map(_read, loaders)
        return
    with process_pool(readers) as pool:
        yield from pool.map(_read, loaders)


def _read(load_image: Callable[[], Image.Image]) -> Reading | InputError:
    """A table that the reader cannot make out is the pipeline's failure. A broken file is not, and raises."""
    image = load_image()
    try:
        return replace(read(image), image=None)
    except InputError as error:
        return error


def _code_fingerprint() -> str:
    package = Path(__file__).parents[1]
    digest = xxhash.xxh3_64()
    for folder in ("pipeline", "subtasks", "table"):
        for path in sorted((package / folder).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    return digest.hexdigest()
