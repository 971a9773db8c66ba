"""Prompts to a model's inputs, and its tokens back to text, by the model's own processor."""

import copy
import re
from collections.abc import Mapping, Sequence
from typing import Any

from PIL import Image

from ...errors import InputError

_THINK_TAGS = ("<think>", "</think>")


class Prompter:
    """`encode` and `tokenize` may run in one thread while `decode` runs in another."""

    def __init__(self, processor: Any, image_options: Mapping[str, Any] | None = None) -> None:
        if not (hasattr(processor, "image_processor") and getattr(processor, "chat_template", None)):
            raise InputError(f"{type(processor).__name__} is not a processor with images and a chat template")
        self.tokenizer = processor.tokenizer
        self.image_options = dict(image_options or {})
        known = {
            *processor.image_processor.to_dict(),
            *processor.image_processor.valid_kwargs.__annotations__,
        }
        if unknown := set(self.image_options) - known:
            raise InputError(
                f"this model has no image option {min(unknown)}; it has {', '.join(sorted(known))}"
            )
        # Padding is state in a tokenizer, which neither the caller nor another thread should see change.
        self._processor = copy.copy(processor)
        self._processor.tokenizer = copy.deepcopy(processor.tokenizer)
        if self.tokenizer.pad_token is None:
            self._processor.tokenizer.pad_token = self.tokenizer.eos_token
        special = {
            id: added.content for id, added in self.tokenizer.added_tokens_decoder.items() if added.special
        }
        self._hidden_ids = {id for id, text in special.items() if text not in _THINK_TAGS}
        self._control_token = re.compile(
            "|".join(re.escape(special[id]) for id in self._hidden_ids) or "(?!)"
        )
        bare = self.render("?", has_image=False)
        self._opening = "<think>" if bare.rstrip().endswith("<think>") else ""

    def render(self, prompt: str, has_image: bool) -> str:
        if found := self._control_token.search(prompt):
            raise InputError(f"the model reads {found[0]} as a control token: remove it from {prompt[:80]!r}")
        content = [{"type": "image"}] * has_image + [{"type": "text", "text": prompt}]
        text = self._processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True, tokenize=False
        )
        placeholder = str(getattr(self._processor, "image_token", ""))
        if has_image and placeholder not in text:
            raise InputError(f"the model's chat template drops the image: its prompt has no {placeholder}")
        if prompt.strip() not in text:
            raise InputError("the model's chat template drops or rewrites the question")
        return text

    def encode(self, texts: Sequence[str], images: Sequence[Image.Image], padding_side: str) -> Any:
        """The model's inputs for rendered prompts, with one image each or none at all."""
        bos = self.tokenizer.bos_token
        return self._processor(
            text=list(texts),
            images=[[image] for image in images] or None,
            images_kwargs=self.image_options,
            add_special_tokens=not (bos and texts[0].startswith(bos)),
            padding=True,
            padding_side=padding_side,
            return_tensors="pt",
        )

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        """Rendered prompts' tokens, with the image's placeholder not yet expanded."""
        return self._processor.tokenizer(list(texts), add_special_tokens=False)["input_ids"]

    def decode(self, tokens: Sequence[int]) -> str:
        """A reply's text. The scorer needs its think tags, even one that the template opened for it."""
        shown = [token for token in tokens if token not in self._hidden_ids]
        return self._opening + self.tokenizer.decode(shown, clean_up_tokenization_spaces=False).strip()
