"""One request to an OpenAI-compatible server: its key, its retries, and its waits."""

import json
import os
import random
import re
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from tqdm import tqdm

from ..errors import InputError
from ..scoring.replies import NotAReply, Reply, read_reply
from .request_options import ANTHROPIC, GEMINI, OPENAI, RequestOptions, is_about_one_question

try:
    import openai
except ImportError as error:
    raise InputError('--endpoint needs the openai package: pip install ".[endpoint]" in a clone') from error

_KEY_VARIABLES = {OPENAI: "OPENAI_API_KEY", ANTHROPIC: "ANTHROPIC_API_KEY", GEMINI: "GEMINI_API_KEY"}
_PLAIN_HEADERS = {
    *("accept", "accept-encoding", "authorization", "connection"),
    *("content-length", "content-type", "host", "user-agent"),
}
# In seconds. A longer wait means that a day's quota is spent.
_LONGEST_WAIT = 600
# As in Gemini's `"retryDelay": "41s"` and "retry in 41.3s", and OpenAI's and Groq's "try again in 1m2.5s".
_DELAY_IN_BODY = re.compile(
    r"(?:retry_?(?:delay|after)\W{1,8}|(?:retry|try again) (?:in|after) |wait (?:for )?)"
    r"((?:\d+(?:\.\d+)? ?(?:ms|milli|h|m|s) ?)+)"
)
# As in `"retry_after": 41` and `"retryDelay": {"seconds": 41}`.
_SECONDS_IN_BODY = re.compile(
    r"retry_?(?:delay|after)(?:\W{0,8}_?seconds)?\W{1,8}(\d++(?:\.\d++)?+)(?! ?[a-z])"
)
_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600}
_AMOUNT = re.compile(rf"([\d.]+) ?({'|'.join(_SECONDS)})")


class RequestError(Exception):
    """A request failed. With `may_pass`, it is worth another try, after the `delay` that was asked for."""

    def __init__(self, message: str, may_pass: bool = False, delay: float | None = None) -> None:
        super().__init__(message)
        self.may_pass, self.delay = may_pass, delay


class _ErrorReply(Exception):
    """The server answered with an error. `param` is the field of the request that it blames, if any."""

    def __init__(self, status: int, headers: Mapping[str, str], body: str, param: object) -> None:
        self.status, self.headers, self.body, self.param = status, headers, body, param

    def as_failure(self) -> RequestError:
        may_pass = self.status in (408, 409, 429) or self.status >= 500
        return RequestError(
            f"HTTP {self.status}: {' '.join(self.body.split())}",
            may_pass and "insufficient_quota" not in self.body,
            stated_delay(self.headers, self.body),
        )


class Completion(NamedTuple):
    reply: Reply
    body: dict[str, Any]
    sent: dict[str, Any]


def key_variable(url: str) -> str | None:
    """The environment variable whose key belongs to this address. Other addresses get none unasked."""
    parts = urlsplit(url)
    return _KEY_VARIABLES.get(parts.hostname or "") if parts.scheme == "https" else None


def base_url(url: str) -> str:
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


class Client:
    """Threads share one. Nothing that it returns or raises holds the key."""

    def __init__(self, url: str, api_key_env: str | None, timeout: float) -> None:
        self._key = _read_key(api_key_env or key_variable(url))
        self.has_key = bool(self._key)
        self._completed = 0
        self._announced_until = 0.0
        key = self._key or "none"  # Given no key, the client would send OPENAI_API_KEY.
        hooks = [] if urlsplit(url).hostname == OPENAI else [_drop_ambient_headers]
        self._openai = openai.OpenAI(
            base_url=url,
            api_key=key,
            default_headers={"Authorization": f"Bearer {key}"},
            timeout=timeout,
            max_retries=0,  # Its own retries see neither a delay in the body nor a failure sent as a 200.
            http_client=openai.DefaultHttpxClient(event_hooks={"request": hooks}),
        )

    def complete(self, request: Mapping[str, Any], options: RequestOptions, retries: int) -> Completion:
        failures = 0
        completed_before = self._completed
        while True:
            try:
                completion = self._adapt(request, options)
            except RequestError as error:
                # Under a rate limit, other threads may take each free slot. That is a queue, not a fault.
                is_queued = (error.delay or 0) >= 1 and self._completed > completed_before
                completed_before = self._completed
                if not error.may_pass or failures == retries or (error.delay or 0) > _LONGEST_WAIT:
                    raise
                self._wait(error.delay, failures)
                failures += not is_queued
            else:
                self._completed += 1
                return completion

    def _adapt(self, request: Mapping[str, Any], options: RequestOptions) -> Completion:
        """Changes the options for as long as the server refuses one, and keeps those that it accepts."""
        sent = first = options.current
        to_keep = first
        while True:
            try:
                completion = self._post(request, sent)
            except _ErrorReply as error:
                refused = error.status in (400, 422)
                changed = options.after_refusal(sent, error.body, error.param) if refused else None
                if changed is None:
                    raise error.as_failure() from None
                is_for_this_question = is_about_one_question(error.body) and changed.keys() == sent.keys()
                if to_keep is sent and not is_for_this_question:
                    to_keep = changed
                sent = changed
            else:
                if to_keep is not first:
                    options.current = to_keep
                return completion

    def _post(self, request: Mapping[str, Any], sent: dict[str, Any]) -> Completion:
        try:
            text = self._openai.post("/chat/completions", body={**request, **sent}, cast_to=str)
        except openai.APIStatusError as error:
            said = self._without_key(error.response.text)
            raise _ErrorReply(error.status_code, error.response.headers, said, error.param) from None
        except openai.APIConnectionError as error:
            raise RequestError(self._without_key(f"{error} {error.__cause__ or ''}"), may_pass=True) from None
        try:
            body = self._without_key(json.loads(text))
            if not (isinstance(body, dict) and ("choices" in body or body.get("error"))):
                raise NotAReply("it has no choices")
            # A gateway that has already sent status 200 puts the real one in the body.
            if isinstance(fault := body.get("error"), dict) and fault.get("code") in range(400, 600):
                raise _ErrorReply(fault["code"], {}, self._without_key(text), fault.get("param"))
            reply = read_reply(body)
        except (ValueError, RecursionError) as error:
            message = f"the reply is not a chat completion ({error}): {text}"
            # A body may be cut short on its way, but a web page means a wrong address.
            raise RequestError(self._without_key(message), not text.lstrip().startswith("<")) from None
        if reply.failure:
            raise RequestError(reply.failure, may_pass=True, delay=stated_delay({}, text))
        return Completion(reply, body, sent)

    def _wait(self, stated: float | None, failures: int) -> None:
        delay = min(2**failures / 2, 32) * random.uniform(0.75, 1.25) if stated is None else stated
        if (stated or 0) >= 5 and time.monotonic() > self._announced_until:
            self._announced_until = time.monotonic() + delay
            tqdm.write(f"The server asks for a wait of {delay:.0f} seconds.", sys.stderr)
        time.sleep(delay)

    def _without_key(self, value: Any) -> Any:
        # A short key is a placeholder, such as EMPTY or 0, and may be part of an answer.
        if len(self._key) < 8:
            return value
        if isinstance(value, dict):
            return {name: self._without_key(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self._without_key(item) for item in value]
        if isinstance(value, str):
            in_json = json.dumps(self._key)[1:-1]
            for spelling in (self._key, in_json, in_json.replace("/", "\\/")):
                value = value.replace(spelling, "[key]")
        return value


def stated_delay(headers: Mapping[str, str], body: str) -> float | None:
    """The longest wait, in seconds, that a reply asks for in its headers or its body."""
    body = body[:20_000].lower()
    delays = [
        sum(float(amount) * _SECONDS[unit] for amount, unit in _AMOUNT.findall(stated))
        for stated in _DELAY_IN_BODY.findall(body)
    ]
    delays += map(float, _SECONDS_IN_BODY.findall(body))
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            delays.append(float(headers[name]) * unit)
            break
    else:
        with suppress(KeyError, ValueError):
            delays.append(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return max((delay for delay in delays if delay >= 0), default=None)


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
