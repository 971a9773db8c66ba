"""Prompts to a model's inputs, and its tokens back to text, by the model's own processor."""

import copy
import re
from collections.abc import Mapping, Sequence
from typing import Any

from jinja2 import TemplateError
from PIL import Image, ImageOps

from ...errors import InputError
from ...scoring.thinking import THOUGHT_MARKS, has_thinking, open_thought

# The variables by which chat templates turn thinking on and off.
_SWITCHES = ("enable_thinking", "thinking")
_SAMPLE = "Sample text"


class Prompter:
    """`encode` and `tokenize` may run in one thread while `decode` runs in another.

    `thinking` is `on`, `off`, or None for what the chat template does by default.
    """

    def __init__(
        self,
        processor: Any,
        image_options: Mapping[str, Any] | None = None,
        system: str | None = None,
        thinking: str | None = None,
    ) -> None:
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
        self._crop = _crop_of(processor.image_processor.to_dict(), self.image_options)
        if self._crop:
            self.image_options |= {"do_center_crop": False, "size": self._crop}
        # Padding is state in a tokenizer, which neither the caller nor another thread should see change.
        self._processor = copy.copy(processor)
        self._processor.tokenizer = copy.deepcopy(processor.tokenizer)
        if self.tokenizer.pad_token is None:
            self._processor.tokenizer.pad_token = self.tokenizer.eos_token
        special = {
            id: added.content for id, added in self.tokenizer.added_tokens_decoder.items() if added.special
        }
        marks = [*THOUGHT_MARKS, *THOUGHT_MARKS.values()]
        self._hidden_ids = {id for id, text in special.items() if not any(m.startswith(text) for m in marks)}
        self._control_token = re.compile(
            "|".join(re.escape(special[id]) for id in self._hidden_ids) or "(?!)"
        )
        self._system = [_turn("system", self._checked(system))] if system else []
        self._set_thinking(thinking)
        if system and system.strip() not in self.render("?", has_image=False):
            raise InputError("the model's chat template drops or rewrites the system prompt")

    def _set_thinking(self, thinking: str | None) -> None:
        """Finds out what the template does by rendering it, since many mention thinking and leave it off."""
        template = str(self._processor.chat_template)
        names = [name for name in _SWITCHES if re.search(rf"\bif\b[^%}}]*(?<![\w.'\"]){name}\b", template)]
        switched = {"on": dict.fromkeys(names, True), "off": dict.fromkeys(names, False), None: {}}
        turns = [*self._system, _turn("user", _SAMPLE)]
        rendered = {choice: self._apply(turns, **switches) for choice, switches in switched.items()}
        self._switches = switched[thinking]
        before_reply = rendered[thinking].rpartition(_SAMPLE)[2]
        opened = open_thought(before_reply)
        if opened and thinking == "off" and opened not in THOUGHT_MARKS:
            raise InputError("this model's chat template always opens a thought, so thinking cannot be off")
        self._closing = f"\n{THOUGHT_MARKS[opened]}\n\n" if opened and thinking == "off" else ""
        # The mark of a thought that the template opens for the model.
        self.opening = opened if thinking != "off" else ""
        if thinking or opened:
            self.thinks = thinking != "off"
        elif rendered["on"] != rendered["off"]:
            self.thinks = rendered[None] != rendered["off"]
        else:
            # A template may close an empty thought for the model, which then does not think.
            self.thinks = not has_thinking(before_reply) and asks_for_thought(template + rendered[None])

    def end_of_turn(self) -> list[int]:
        """The token with which the chat template ends the model's turn, if it has one."""
        turns = [_turn("user", "?"), _turn("assistant", _SAMPLE)]
        _, found, after = self._apply(turns, add_generation_prompt=False).rpartition(_SAMPLE)
        first = self.tokenize([after.strip()])[0][:1] if found else []
        return [token for token in first if token in self.tokenizer.added_tokens_decoder]

    def render(self, prompt: str, has_image: bool) -> str:
        turns = [*self._system, _turn("user", self._checked(prompt), has_image)]
        text = self._apply(turns, **self._switches)
        placeholder = str(getattr(self._processor, "image_token", ""))
        if has_image and placeholder not in text:
            raise InputError(f"the model's chat template drops the image: its prompt has no {placeholder}")
        if prompt.strip() not in text:
            raise InputError("the model's chat template drops or rewrites the question")
        return text.rstrip("\n") + self._closing if self._closing else text

    def encode(self, texts: Sequence[str], images: Sequence[Image.Image], padding_side: str) -> Any:
        """The model's inputs for rendered prompts, with one image each or none at all."""
        bos = self.tokenizer.bos_token
        return self._processor(
            text=list(texts),
            images=[[_padded(image, self._crop) if self._crop else image] for image in images] or None,
            images_kwargs=dict(self.image_options),
            add_special_tokens=not (bos and texts[0].startswith(bos)),
            padding=True,
            padding_side=padding_side,
            return_tensors="pt",
        )

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        """Rendered prompts' tokens, with the image's placeholder not yet expanded."""
        return self._processor.tokenizer(list(texts), add_special_tokens=False)["input_ids"]

    def decode(self, tokens: Sequence[int]) -> str:
        """A reply's text. The scorer needs its thought marks, even one that the template opened for it."""
        shown = [token for token in tokens if token not in self._hidden_ids]
        return self.opening + self.tokenizer.decode(shown, clean_up_tokenization_spaces=False).strip()

    def _apply(
        self, turns: list[dict[str, Any]], add_generation_prompt: bool = True, **switches: bool
    ) -> str:
        try:
            return self._processor.apply_chat_template(
                turns,
                add_generation_prompt=add_generation_prompt,
                tokenize=False,
                # Given none, SmolVLM's processor in transformers 5.18 logs a warning for every prompt.
                processor_kwargs={"padding": False},
                **switches,
            )
        except TemplateError as error:
            raise InputError(f"the model's chat template refuses the prompt: {error}") from error

    def _checked(self, text: str) -> str:
        if found := self._control_token.search(text):
            raise InputError(f"the model reads {found[0]} as a control token: remove it from {text[:80]!r}")
        return text


def asks_for_thought(text: str) -> bool:
    return "</think>" in text or any(mark in text for mark in THOUGHT_MARKS)


def _turn(role: str, text: str, has_image: bool = False) -> dict[str, Any]:
    return {"role": role, "content": [{"type": "image"}] * has_image + [{"type": "text", "text": text}]}


def _crop_of(saved: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, int] | None:
    """The size of the centre crop that would cut off a table's edges, unless the user asks for it."""
    options = {**saved, **given}
    # A processor with a grid cuts the whole image into tiles, and crops nothing from those.
    if "do_center_crop" in given or not options.get("do_center_crop") or options.get("image_grid_pinpoints"):
        return None
    size = options["crop_size"]
    return {side: size if isinstance(size, int) else size[side] for side in ("height", "width")}


def _padded(image: Image.Image, crop: Mapping[str, int]) -> Image.Image:
    """The image in the middle of white paper of the crop's shape. Gray would pass for a highlight."""
    scale = max(image.width / crop["width"], image.height / crop["height"])
    return ImageOps.pad(image, (round(crop["width"] * scale), round(crop["height"] * scale)), color="white")
