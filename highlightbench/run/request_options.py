"""The options that go with each request to a server, and how they change when it refuses one."""

import re
from collections.abc import Mapping
from typing import Any

from ..errors import InputError

OPENAI, ANTHROPIC, GEMINI = "api.openai.com", "api.anthropic.com", "generativelanguage.googleapis.com"

_CAPS = ("max_tokens", "max_completion_tokens")
# vLLM, SGLang and llama.cpp pass this to the chat template.
_TEMPLATE = "chat_template_kwargs"
_THINKING = ("reasoning_effort", _TEMPLATE, "thinking")
# These would change the question, or the form of the reply.
_RESERVED = ("model", "messages", "stream", "n")
_CONTEXT_IS_FULL = re.compile(r"context|max_model_len|max_new_tokens. must be <=", re.IGNORECASE)
_TOO_LARGE = re.compile(
    r"too (?:large|high|big|long)|at most|less than|greater than|larger than|exceed|maximum|range|between"
    r"|<=|\d > \d|\[1, ?\d+\]",
    re.IGNORECASE,
)


class RequestOptions:
    """`current` is what the server last accepted. What the user set is never changed or left out."""

    def __init__(self, settings: Mapping[str, Any], host: str | None, lowest_cap: int) -> None:
        extra = settings.get("extra_body", {})
        if reserved := [name for name in _RESERVED if name in extra]:
            raise InputError(f"--extra-body cannot set {reserved[0]!r}, which is the run's to set")
        cap = "max_completion_tokens" if host == OPENAI else "max_tokens"
        options = {
            **({} if extra.keys() & _CAPS else {cap: settings["max_new_tokens"]}),
            "temperature": settings.get("temperature", 0),
            # Some providers refuse these two, so they are sent only when they were set.
            **({"top_p": settings["top_p"]} if settings.get("top_p", 1) < 1 else {}),
            **({"seed": settings["seed"]} if settings.get("seed") else {}),
            **(_thinking(host, settings) if "thinking" in settings else {}),
        }
        merged = options | extra
        if _TEMPLATE in options and isinstance(extra.get(_TEMPLATE), dict):  # The switch stays among theirs.
            merged[_TEMPLATE] = options[_TEMPLATE] | extra[_TEMPLATE]
        self.current = {name: value for name, value in merged.items() if value is not None}
        self._fixed = {*extra, *(["temperature"] if "temperature" in settings else [])}
        self._lowest_cap = lowest_cap

    def after_refusal(self, sent: Mapping[str, Any], message: str, param: object) -> dict[str, Any] | None:
        """What to send in place of options that got this error, or None if they are not its cause."""
        # Some servers quote the whole request after naming the fault.
        places = {name: found.start() for name in sent if (found := _mention(name).search(message))}
        blamed = param if isinstance(param, str) and param in sent else None
        blamed = blamed or min(places, key=places.__getitem__, default=None)
        cap = next((name for name in _CAPS if name in sent), None)
        blamed = blamed or (cap if is_about_one_question(message) else None)
        if blamed is None or blamed in self._fixed:
            return None
        rest = {name: value for name, value in sent.items() if name != blamed}
        if blamed == cap:
            is_too_large = _TOO_LARGE.search(message) or is_about_one_question(message)
            # vLLM names both fields when it refuses the number, and then quotes it.
            asks_for_other = "max_completion_tokens" in message and str(sent[cap]) not in message
            if cap == "max_tokens" and (asks_for_other or not is_too_large):
                return rest | {"max_completion_tokens": sent[cap]}
            half = sent[cap] // 2
            return rest | {cap: half} if is_too_large and half >= self._lowest_cap else None
        if blamed == "temperature" or (blamed in _THINKING and rest.keys() & _THINKING):
            return rest
        return None


def is_about_one_question(message: str) -> bool:
    """A context that one large image fills is no reason to lower the cap for the others."""
    return bool(_CONTEXT_IS_FULL.search(message))


def _mention(name: str) -> re.Pattern[str]:
    # A server may use its own word, such as Gemini's maxOutputTokens.
    words = dict.fromkeys(_CAPS, "max_?(?:completion|output|new)?_?tokens")
    words["temperature"] = "temperature|sampling parameters?"
    # The message is still JSON, in which a line starts after the two characters `\n`.
    return re.compile(rf"(?:\b|(?<=\\n))(?:{words.get(name, re.escape(name))})\b", re.IGNORECASE | re.ASCII)


def _thinking(host: str | None, settings: Mapping[str, Any]) -> dict[str, Any]:
    on = settings["thinking"] == "on"
    if host == ANTHROPIC:  # Its compatible server refuses the type `adaptive`, whatever the model.
        budget = max(1024, settings["max_new_tokens"] // 2)
        return {"thinking": {"type": "enabled", "budget_tokens": budget} if on else {"type": "disabled"}}
    effort = {"reasoning_effort": "medium" if on else "none"}
    return effort if host in (OPENAI, GEMINI) else effort | {_TEMPLATE: {"enable_thinking": on}}
