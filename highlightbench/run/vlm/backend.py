"""The transformers back end: batches that shrink to fit, on the fast path where it is safe."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import transformers
from accelerate.utils.memory import clear_device_cache
from tqdm import tqdm

from ...errors import InputError
from ..backend import Answer, Backend, Decoding, Group, unanswered
from ..questions import fingerprint
from .fast import FastPath, NotShareableError, is_out_of_memory
from .plain import PlainPath, generation_config
from .prompter import Prompter

# A question attends over the slots of its image's other questions, so their number is bounded.
_MAX_QUESTIONS_A_PREFIX = 32
_REASONER = re.compile(r"think|reason|\b(r1|rl|qvq)\b", re.IGNORECASE)


class TransformersBackend(Backend):
    """`weights` describes what `load_model` will return, for the run's settings."""

    def __init__(
        self,
        name: str,
        load_model: Callable[[], Any],
        processor: Any,
        decoding: Decoding | None = None,
        *,
        weights: Mapping[str, Any] | None = None,
        image_options: Mapping[str, Any] | None = None,
        batch_size: int | None = None,
        plain: bool = False,
    ) -> None:
        self._prompter = Prompter(processor, image_options)
        may_reason = "think" in str(processor.chat_template).lower() or _REASONER.search(Path(name).name)
        settings = {
            **(weights or {}),
            **(decoding or Decoding()).settings(bool(may_reason)),
            "chat_template": fingerprint(processor.chat_template),
            "image_processor": json.loads(processor.image_processor.to_json_string())
            | dict(image_options or {}),
        }
        super().__init__("transformers", name, settings)
        self._load_model, self._batch_size, self._plain_only = load_model, batch_size, plain

    @cached_property
    def _plain(self) -> PlainPath:
        model = self._load_model()
        if "seed" in self.settings:
            torch.manual_seed(self.settings["seed"])
        return PlainPath(
            model, self._prompter, generation_config(model, self._prompter.tokenizer, self.settings)
        )

    @cached_property
    def _path(self) -> Any:
        """Either path: `prepare` turns a batch into what `generate` takes."""
        try:
            return self._plain if self._plain_only else FastPath(self._plain)
        except NotShareableError as reason:
            return self._fall_back(reason)

    def answer(self, groups: Sequence[Group]) -> Iterator[Answer]:
        for id, tokens in self.generate(groups):
            ended = tokens[-1] in self._plain.config.eos_token_id
            text = self._prompter.decode(tokens[:-1] if ended else tokens)
            yield Answer(id, text, "stop" if ended else "length", {"tokens": len(tokens)})

    def generate(self, groups: Sequence[Group]) -> Iterator[tuple[str, list[int]]]:
        answered: set[str] = set()
        while groups := unanswered(groups, answered):
            size = self._batch_size or self._path.default_batch_size
            batches = _batches(groups, size)
            try:
                with ThreadPoolExecutor(1) as preparer:
                    coming = preparer.submit(self._path.prepare, batches[0])
                    for number, batch in enumerate(batches):
                        attempted = sum(len(group.prompts) for group in batch)
                        ready = coming
                        if number + 1 < len(batches):
                            coming = preparer.submit(self._path.prepare, batches[number + 1])
                        for id, tokens in self._path.generate(ready.result()):
                            answered.add(id)
                            yield id, tokens
            except NotShareableError as reason:
                self._path = self._fall_back(reason)
            except Exception as error:
                if not is_out_of_memory(error):
                    raise
                if attempted == 1:
                    raise InputError(
                        "out of memory on a single question: use more GPUs, or lower --dtype or --max-pixels"
                    ) from error
                self._batch_size = attempted // 2
                tqdm.write(f"Out of memory: now {self._batch_size} question(s) a batch.", sys.stderr)
            else:
                self._take_notes(size)
                return
            clear_device_cache(garbage_collection=True)

    def _fall_back(self, reason: Exception) -> PlainPath:
        tqdm.write(
            f"Using plain batching, as the fast path is not safe for this model: {reason}.", sys.stderr
        )
        self.notes["plain_because"] = str(reason)
        return self._plain

    def _take_notes(self, batch_size: int) -> None:
        self.notes |= {
            "path": self._path.name,
            "fast_path_check": getattr(self._path, "check_error", None),
            "batch_size": batch_size,
            "device": self._plain.model.device.type,
            "torch": str(torch.__version__),
            "transformers": transformers.__version__,
        }


def _batches(groups: Sequence[Group], size: int) -> list[list[Group]]:
    """Batches of at most `size` questions. An image's questions are parted only when they are too many."""
    most = min(size, _MAX_QUESTIONS_A_PREFIX)
    batches: list[list[Group]] = []
    room = 0
    for group in groups:
        prompts = list(group.prompts.items())
        for first in range(0, len(prompts), most):
            part = dict(prompts[first : first + most])
            if len(part) > room:
                batches.append([])
                room = size
            batches[-1].append(Group(part, group.load_image))
            room -= len(part)
    return batches
