"""The plain path: `generate` on a padded batch. It suits every model, and defines the right answer."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import GenerationConfig, LogitsProcessorList, PreTrainedModel, StoppingCriteriaList

from ..backend import Group
from .prompter import Prompter
from .reply import GrowingReply
from .vision_cache import VisionCache


class TooLongError(Exception):
    """These prompts, with their image's tokens, leave no room in the model's context."""

    def __init__(self, ids: Sequence[str]) -> None:
        self.ids = ids


def core_of(model: Any) -> Any:
    """The transformers model inside a wrapper such as PEFT's."""
    return next(module for module in model.modules() if isinstance(module, PreTrainedModel))


def end_tokens(model: Any, prompter: Prompter) -> set[int]:
    """Those that the checkpoint saved, and the end of a turn, which some leave out (Qwen3.5)."""
    saved = core_of(model).generation_config.eos_token_id
    saved = prompter.tokenizer.eos_token_id if saved is None else saved
    return {*([saved] if isinstance(saved, int) else saved or ()), *prompter.end_of_turn()}


def without_cudnn_attention() -> AbstractContextManager[Any]:
    """PyTorch prefers cuDNN on an H100, which plans anew for each shape. Nearly every step has a new one."""
    kernels = SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.OVERRIDEABLE
    return sdpa_kernel([*kernels, SDPBackend.MATH])


class PlainPath:
    name = "plain"

    def __init__(self, model: Any, prompter: Prompter, vision_cache: VisionCache | None) -> None:
        self.model, self.core, self.prompter = model, core_of(model), prompter
        self._vision_cache = vision_cache
        self.context = getattr(self.core.config.get_text_config(), "max_position_embeddings", None)

    def default_batch_size(self, cap: int) -> int:
        return 4 if self.core.device.type == "cpu" else 64

    def prepare(self, groups: Sequence[Group]) -> tuple[list[str], Any]:
        ids, texts, images = [], [], []
        for group in groups:
            ids += list(group.prompts)
            texts += [self.prompter.render(text, bool(group.load_image)) for text in group.prompts.values()]
            images += [group.load_image()] * len(group.prompts) if group.load_image else []
        inputs = self.prompter.encode(texts, images, padding_side="left")
        self.check_lengths(dict(zip(ids, inputs["attention_mask"].sum(1).tolist(), strict=True)))
        return ids, inputs

    def check_lengths(self, tokens: Mapping[str, int]) -> None:
        if self.context and (too_long := [id for id, count in tokens.items() if count >= self.context]):
            raise TooLongError(too_long)

    def generate(
        self, prepared: tuple[list[str], Any], replies: Mapping[str, GrowingReply]
    ) -> Iterator[GrowingReply]:
        """Fills in the replies. They take each token and say when they end, just as on the fast path."""
        ids, inputs = prepared
        rows = [replies[id] for id in ids]
        rules = rows[0].rules

        def take_tokens(_: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            chosen = [
                reply.tokens[-1] if reply.finish_reason else reply.add(choice, own)
                for reply, choice, own in zip(rows, rules.choose(logits), logits, strict=True)
            ]
            columns = torch.tensor(chosen, device=logits.device)[:, None]
            return torch.full_like(logits, -torch.inf).scatter_(1, columns, 0)

        def have_ended(tokens: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
            return torch.tensor([bool(reply.finish_reason) for reply in rows], device=tokens.device)

        self._generate(
            inputs,
            rules.thinking_cap,
            logits_processor=LogitsProcessorList([take_tokens]),
            stopping_criteria=StoppingCriteriaList([have_ended]),
        )
        yield from rows

    def first_logits(self, inputs: Any) -> torch.Tensor:
        return self._generate(inputs, 1, output_logits=True, return_dict_in_generate=True).logits[0][0]

    @contextmanager
    def reading_images(self) -> Iterator[None]:
        """Surrounds each call of the model that has pixels in it."""
        with without_cudnn_attention(), self._vision_cache.serving() if self._vision_cache else nullcontext():
            yield

    def _generate(self, inputs: Any, cap: int, **options: Any) -> Any:
        # `generate` fills whatever a config leaves unset from the model's own, with its sampling and
        # penalties, so that one has to go.
        saved = self.core.generation_config
        self.core.generation_config = GenerationConfig(
            max_new_tokens=cap,
            do_sample=False,
            use_cache=True,
            bos_token_id=saved.bos_token_id,
            decoder_start_token_id=saved.decoder_start_token_id,
        )
        try:
            with self.reading_images():
                inputs = inputs.to(device=self.core.device, dtype=self.core.dtype)
                return self.model.generate(**inputs, **options)
        finally:
            self.core.generation_config = saved
