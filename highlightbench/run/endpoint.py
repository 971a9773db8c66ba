"""A model behind an OpenAI-compatible server."""

import base64
import io
import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from multiprocessing.pool import ThreadPool
from threading import Event
from typing import Any
from urllib.parse import urlsplit

from ..errors import InputError
from .backend import Answer, Backend, Decoding, Group

try:
    import openai
except ImportError as error:
    raise InputError('--endpoint needs the openai package: pip install ".[endpoint]" in a clone') from error

_OPENAI = "api.openai.com"
_KEY_VARIABLES = {
    _OPENAI: "OPENAI_API_KEY",
    "api.anthropic.com": "ANTHROPIC_API_KEY",
    "generativelanguage.googleapis.com": "GEMINI_API_KEY",
}
_PLAIN_HEADERS = {
    *("accept", "accept-encoding", "authorization", "connection"),
    *("content-length", "content-type", "host", "user-agent"),
}
_FAILURES_IN_A_ROW = 8


def key_variable(url: str) -> str | None:
    """The environment variable whose key belongs to this address. Other addresses get none unasked."""
    parts = urlsplit(url)
    return _KEY_VARIABLES.get(parts.hostname or "") if parts.scheme == "https" else None


class EndpointBackend(Backend):
    def __init__(
        self,
        model: str,
        url: str,
        decoding: Decoding | None = None,
        *,
        api_key_env: str | None = None,
        concurrency: int = 8,
        timeout: float = 300,
        retries: int = 5,
    ) -> None:
        url = _base_url(url)
        # Nothing tells whether the model behind a server reasons.
        settings = (decoding or Decoding()).settings(may_reason=True)
        super().__init__("endpoint", model, {"endpoint": url, **settings})
        self._key = _read_key(api_key_env or key_variable(url))
        self._concurrency = concurrency
        is_openai = urlsplit(url).hostname == _OPENAI
        self._options = {
            "max_completion_tokens" if is_openai else "max_tokens": settings["max_new_tokens"],
            "temperature": settings.get("temperature", 0),
            # Some providers refuse these two, so they are sent only when they were set.
            **({"top_p": settings["top_p"]} if settings.get("top_p", 1) < 1 else {}),
            **({"seed": settings["seed"]} if settings.get("seed") else {}),
        }
        key = self._key or "none"  # Given no key, the client would send OPENAI_API_KEY.
        self._client = openai.OpenAI(
            base_url=url,
            api_key=key,
            default_headers={"Authorization": f"Bearer {key}"},
            timeout=timeout,
            max_retries=retries,
            http_client=openai.DefaultHttpxClient(
                event_hooks={"request": [] if is_openai else [_drop_ambient_headers]}
            ),
        )

    def answer(self, groups: Sequence[Group]) -> Iterator[Answer]:
        given_up = Event()
        data_url = lru_cache(2 * self._concurrency)(_data_url)

        def attempt(question: tuple[Group, str]) -> Answer | str | None:
            group, id = question
            if given_up.is_set():
                return None
            try:
                return self._request(id, group.prompts[id], data_url(group))
            except openai.OpenAIError as error:
                return self._without_key(f"{error} {error.__cause__ or ''}").strip()[:500]

        failures: list[str] = []
        in_a_row = 0
        # Its threads are daemons, so Ctrl-C does not wait for a request that hangs.
        with ThreadPool(self._concurrency) as pool:
            for outcome in pool.imap_unordered(attempt, [(g, id) for g in groups for id in g.prompts]):
                if isinstance(outcome, Answer):
                    in_a_row = 0
                    yield outcome
                elif outcome is not None:
                    failures.append(outcome)
                    in_a_row += 1
                    if in_a_row == _FAILURES_IN_A_ROW:
                        given_up.set()
        if failures:
            hint = "" if self._key else " No key was sent; --api-key-env NAME sends one."
            raise InputError(
                f"{len(failures)} request(s) to {self.settings['endpoint']} failed, so there is no score. "
                f"The same command asks for the missing answers.{hint} The last failure: {failures[-1]}"
            )

    def _request(self, id: str, prompt: str, image_url: str | None) -> Answer:
        content: Any = prompt
        if image_url:  # The image comes first, so that a server can cache it as a prefix.
            content = [
                {"type": "image_url", "image_url": {"url": image_url}},
                {"type": "text", "text": prompt},
            ]
        try:
            reply = self._client.chat.completions.create(
                model=self.model, messages=[{"role": "user", "content": content}], **self._options
            )
            choice = reply.choices[0]
            text, reason = choice.message.content or "", choice.finish_reason or "stop"
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            raise openai.OpenAIError("the reply is not a chat completion:") from error
        if reason in ("error", "abort") or not isinstance(text, str):
            raise openai.OpenAIError(f"the reply holds no finished text (finish_reason {reason})")
        return Answer(id, self._without_key(text), reason)

    def _without_key(self, text: str) -> str:
        # A short key is a placeholder, such as EMPTY or 0, and may be part of an answer.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _base_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError("the endpoint must be an address such as http://localhost:8000/v1")
    if "@" in parts.netloc or parts.query:
        raise InputError("the endpoint is recorded, so it takes no password or query: use --api-key-env")
    return url.rstrip("/").removesuffix("/chat/completions")


def _read_key(variable: str | None) -> str:
    if variable is None:
        return ""
    key = os.environ.get(variable, "").strip()
    if not key:
        # What was given may be the key itself, by mistake.
        name = variable if variable.isidentifier() and variable.isupper() else "that --api-key-env names"
        raise InputError(f"the environment variable {name} must hold the endpoint's key")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"the key in {variable} has characters that a request cannot carry")
    return key


def _drop_ambient_headers(request: Any) -> None:
    """The client adds headers from OPENAI_ORG_ID, OPENAI_CUSTOM_HEADERS and others, all meant for OpenAI."""
    for name in set(request.headers) - _PLAIN_HEADERS:
        del request.headers[name]


def _data_url(group: Group) -> str | None:
    if group.load_image is None:
        return None
    file = io.BytesIO()
    group.load_image().save(file, "PNG", compress_level=3)
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
