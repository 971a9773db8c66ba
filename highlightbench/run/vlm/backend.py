"""The transformers back end: batches that shrink to fit, on the fast path where it is safe."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

import torch
import transformers
from accelerate.utils.memory import clear_device_cache
from tqdm import tqdm

from ...errors import InputError
from ..backend import Answer, Backend, Decoding, Group, unanswered
from ..questions import fingerprint
from ..schema import answer_schema
from .batches import make_batches
from .fast import FastPath, NotShareableError, fast_paths, is_out_of_memory
from .plain import PlainPath, TooLongError, core_of, end_tokens
from .prompter import Prompter, asks_for_thought
from .reply import GrowingReply, Rules
from .vision_cache import VisionCache


class TransformersBackend(Backend):
    """`weights` describes what `load_model` will return, for the run's settings.

    `remember` says how long the vision tower's outputs are kept: for this back end's life, for the
    model's, or not at all. `plain` uses neither them nor the fast path.
    """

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
        remember: Literal["run", "model", "never"] = "run",
    ) -> None:
        self._decoding = decoding = decoding or Decoding()
        if decoding.extra_body:
            raise InputError("--extra-body goes to an endpoint, and this model runs here")
        if batch_size is not None and batch_size < 1:
            raise InputError(f"the batch size must be 1 or more, not {batch_size}")
        self._prompter = Prompter(processor, image_options, decoding.system, decoding.thinking)
        is_asked_to = decoding.thinking != "off" and asks_for_thought(decoding.prompt or "")
        self.thinks = self._prompter.thinks or is_asked_to
        self._model_settings = {
            **(weights or {}),
            "chat_template": fingerprint(processor.chat_template),
            "image_processor": json.loads(processor.image_processor.to_json_string())
            | self._prompter.image_options,
        }
        super().__init__("transformers", name, {})
        self.fit_token_cap(decoding.longest_answer)
        self._load_model, self._batch_size, self._plain_only = load_model, batch_size, plain
        self._remember = "never" if plain else remember
        self._grammars = None
        if self.settings.get("decode") == "schema":
            from .schema_reply import Grammars

            self._grammars = Grammars(self._prompter, self.thinks, may_think=decoding.thinking != "off")

    def fit_token_cap(self, longest_answer: int) -> None:
        self._decoding = decoding = replace(self._decoding, longest_answer=longest_answer)
        self.settings = self._model_settings | decoding.settings(self.thinks)
        # Training can teach a model to think and leave no trace in its template, so only a reply can tell.
        self._thinking_cap = decoding.settings(may_reason=True)["max_new_tokens"]
        default = replace(decoding, max_new_tokens=None).settings(self.thinks)["max_new_tokens"]
        if decoding.max_new_tokens == default and not self.thinks:
            # A given cap is never raised for a thought, so it must differ in the settings from the default.
            self.settings["max_thinking_tokens"] = default

    @cached_property
    def _plain(self) -> PlainPath:
        model = self._load_model()
        if self._remember == "never":
            return PlainPath(model, self._prompter, None)
        return PlainPath(model, self._prompter, VisionCache.of(core_of(model), self._remember == "model"))

    @cached_property
    def _paths(self) -> list[Any]:
        """Those not yet ruled out, fastest first. `prepare` turns a batch into what `generate` takes."""
        return [*([] if self._plain_only else fast_paths(self._plain)), self._plain]

    def answer(self, groups: Sequence[Group]) -> Iterator[Answer]:
        for reply in self.generate(groups):
            details = {"tokens": len(reply.tokens), **reply.details}
            yield Answer(reply.id, reply.text, str(reply.finish_reason), details)

    def check(self, groups: Sequence[Group]) -> None:
        """Refuses a question that shows no schema to follow, before any weights load."""
        if self._grammars:
            for prompt in {prompt for group in groups for prompt in group.prompts.values()}:
                answer_schema(prompt)

    def generate(self, groups: Sequence[Group]) -> Iterator[GrowingReply]:
        self.check(groups)
        ends, cap = end_tokens(self._plain.model, self._prompter), self.settings["max_new_tokens"]
        sampling = self._decoding.temperature, self._decoding.top_p
        rules = Rules(self._prompter, ends, cap, self._thinking_cap, *sampling)
        if "seed" in self.settings:
            torch.manual_seed(self.settings["seed"])
        answered: set[str] = set()
        while groups := unanswered(groups, answered):
            path = self._paths[0]
            size = self._batch_size or path.default_batch_size(cap)
            on_cpu = self._plain.core.device.type == "cpu"
            try:
                with ThreadPoolExecutor(1) as preparer:
                    batches = make_batches(groups, size, on_cpu)
                    coming = None
                    for batch, following in zip(batches, [*batches[1:], None], strict=True):
                        replies = self._new_replies(batch, rules)
                        ready = coming.result() if coming else path.prepare(batch)
                        # On a CPU, preparing ahead would take the model's cores and double the memory.
                        coming = (
                            preparer.submit(path.prepare, following) if following and not on_cpu else None
                        )
                        for reply in path.generate(ready, replies):
                            answered.add(reply.id)
                            yield reply
            except TooLongError as error:
                # Past its context a model writes noise, which under a schema would pass for a wrong answer.
                answered.update(error.ids)
                self._say_too_long()
                self._take_notes(path, size)
                yield from (GrowingReply.not_run(id, rules) for id in error.ids)
                continue
            except NotShareableError as reason:
                self._fall_back(reason)
            except Exception as error:
                if not is_out_of_memory(error):
                    raise
                if len(replies) == 1:
                    raise InputError(
                        "out of memory on a single question: use more GPUs, or lower --dtype or --max-pixels"
                    ) from error
                self._batch_size = len(replies) // 2
                tqdm.write(f"Out of memory: now {self._batch_size} question(s) a batch.", sys.stderr)
            else:
                self._take_notes(path, size)
                return
            clear_device_cache(garbage_collection=True)

    def _new_replies(self, batch: Sequence[Group], rules: Rules) -> dict[str, GrowingReply]:
        return {
            id: self._grammars.reply(id, rules, prompt) if self._grammars else GrowingReply(id, rules)
            for group in batch
            for id, prompt in group.prompts.items()
        }

    def _say_too_long(self) -> None:
        if "context_exceeded" not in self.notes:
            self.notes["context_exceeded"] = context = self._plain.context
            problem = f"Some prompts are past the model's context of {context:,} tokens"
            tqdm.write(f"{problem}. They are not run, and count as format errors.", sys.stderr)

    def _fall_back(self, reason: Exception) -> None:
        del self._paths[0]
        if self._paths[0] is self._plain:
            tqdm.write(
                f"Using plain batching, as the fast path is not safe for this model: {reason}.", sys.stderr
            )
            self.notes["plain_because"] = str(reason)

    def _take_notes(self, path: FastPath | PlainPath, batch_size: int) -> None:
        self.notes |= {
            "path": path.name,
            "prefix_cache": path.cache_class.name if isinstance(path, FastPath) else None,
            "fast_path_check": path.check_error if isinstance(path, FastPath) else None,
            "batch_size": batch_size,
            "device": self._plain.core.device.type,
            "torch": str(torch.__version__),
            "transformers": transformers.__version__,
        }
