"""The plain path: `generate` on a padded batch. It suits every model, and defines the right answer."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from transformers import GenerationConfig, PreTrainedModel

from ..backend import Group
from .prompter import Prompter


def core_of(model: Any) -> Any:
    """The transformers model inside a wrapper such as PEFT's."""
    return next(module for module in model.modules() if isinstance(module, PreTrainedModel))


def generation_config(model: Any, tokenizer: Any, settings: dict[str, Any]) -> Any:
    """Our decoding with the model's special tokens, and nothing else that its checkpoint saved."""
    saved = core_of(model).generation_config
    ends = tokenizer.eos_token_id if saved.eos_token_id is None else saved.eos_token_id
    sampling = {}
    if settings["decoding"] == "sampling":
        sampling = {"temperature": settings["temperature"], "top_p": settings["top_p"], "top_k": 0}
    ends = [ends] if isinstance(ends, int) else list(ends)
    return GenerationConfig(
        max_new_tokens=settings["max_new_tokens"],
        do_sample=bool(sampling),
        **sampling,
        use_cache=True,
        eos_token_id=ends,
        pad_token_id=ends[0] if tokenizer.pad_token_id is None else tokenizer.pad_token_id,
        bos_token_id=saved.bos_token_id,
        decoder_start_token_id=saved.decoder_start_token_id,
    )


class PlainPath:
    name = "plain"

    def __init__(self, model: Any, prompter: Prompter, config: Any) -> None:
        self.model, self.prompter, self.config = model, prompter, config
        self.default_batch_size = 4 if model.device.type == "cpu" else 64

    def prepare(self, groups: Sequence[Group]) -> tuple[list[str], Any]:
        ids, texts, images = [], [], []
        for group in groups:
            ids += list(group.prompts)
            texts += [self.prompter.render(text, bool(group.load_image)) for text in group.prompts.values()]
            images += [group.load_image()] * len(group.prompts) if group.load_image else []
        return ids, self.prompter.encode(texts, images, padding_side="left")

    def generate(self, prepared: tuple[list[str], Any]) -> Iterator[tuple[str, list[int]]]:
        """Each question's id and new tokens, up to and including the one that ends its reply."""
        ids, inputs = prepared
        start = 1 if self.model.config.is_encoder_decoder else inputs["input_ids"].shape[1]
        for id, tokens in zip(ids, self._generate(inputs)[:, start:].tolist(), strict=True):
            end = next((i + 1 for i, token in enumerate(tokens) if token in self.config.eos_token_id), None)
            yield id, tokens[:end]

    def first_logits(self, inputs: Any) -> torch.Tensor:
        options = {"max_new_tokens": 1, "output_logits": True, "return_dict_in_generate": True}
        return self._generate(inputs, **options).logits[0][0]

    def _generate(self, inputs: Any, **options: Any) -> Any:
        # `generate` fills whatever a config leaves unset from the model's own, so that one has to go.
        core = core_of(self.model)
        saved, core.generation_config = core.generation_config, self.config
        try:
            return self.model.generate(**inputs.to(device=core.device, dtype=core.dtype), **options)
        finally:
            core.generation_config = saved
