"""A model behind an OpenAI-compatible server."""

import base64
import io
import json
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from multiprocessing.pool import ThreadPool
from threading import Event
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ..scoring.replies import STOP, THOUGHT_PARTS
from ..scoring.thinking import has_thinking
from .backend import Answer, Backend, Decoding, Group, UnansweredError
from .client import Client, Completion, RequestError, base_url
from .conditions import fill_template
from .request_options import ANTHROPIC, RequestOptions
from .schema import answer_schema

_FAILURES_IN_A_ROW = 8
_IDS_NAMED = 30


class _Question(NamedTuple):
    id: str
    group: Group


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
        super().__init__("endpoint", model, {})
        self._url = base_url(url)
        self._client = Client(self._url, api_key_env, timeout)
        self._concurrency, self._retries = concurrency, retries
        self._data_url = lru_cache(2 * concurrency)(_data_url)
        self._tried: dict[tuple[str, str], Answer] = {}
        self._known_options: dict[str, RequestOptions] = {}
        self.set_decoding(decoding or Decoding())

    def set_decoding(self, decoding: Decoding) -> None:
        self.decoding = decoding
        # Nothing but a reply tells whether the model behind a server reasons.
        self.settings = {"endpoint": self._url, **decoding.settings(may_reason=True)}
        lowest_cap = decoding.settings(may_reason=False)["max_new_tokens"]
        options = RequestOptions(self.settings, urlsplit(self._url).hostname, lowest_cap)
        # What the server has accepted is not found out again for each config.
        self._options = self._known_options.setdefault(json.dumps([options.current, lowest_cap]), options)

    def fit_token_cap(self, longest_answer: int) -> None:
        self.set_decoding(replace(self.decoding, longest_answer=longest_answer))

    def choose_decode(self, group: Group) -> str:
        """Takes a schema unless the model thinks or the server has none, and says why.

        It asks the group's first question freely, since a schema can keep a model from thinking, and then
        with a schema. The answer that is of use is kept for the run.
        """
        id, prompt = next(iter(group.prompts.items()))
        question = _Question(id, replace(group, prompts={id: fill_template(self.settings, prompt)}))
        self.set_decoding(replace(self.decoding, decode="free"))
        if urlsplit(self._url).hostname == ANTHROPIC:  # So its docs say, and a trial could pass by luck.
            return "the server ignores a schema"
        try:
            answer = self._ask(question, self._retries, schema=False)
        except RequestError:  # The run itself tells a bad image from a bad server.
            return "a trial request failed"
        if answer.details.get("thought"):
            reason = "the model thinks first"
        else:
            try:
                held = self._ask(question, self._retries, schema=True)
            except RequestError:
                held = None
            reason = "the server refuses or ignores a schema"
            if held and _keeps_to_schema(held):
                answer, reason = held, "the server takes one and the model does not think"
                self.set_decoding(replace(self.decoding, decode="schema"))
        self._tried[id, question.group.prompts[id]] = answer
        return reason

    def answer(self, groups: Sequence[Group]) -> Iterator[Answer]:
        pending = {id: _Question(id, group) for group in groups for id in group.prompts}
        for id, group in list(pending.values()):
            if "decode" in self.settings:  # A question with no shape is found before anything is paid for.
                answer_schema(group.prompts[id])
            if tried := self._tried.pop((id, group.prompts[id]), None):
                del pending[id]
                yield tried
        failures: dict[_Question, str] = {}
        # Its threads are daemons, so Ctrl-C does not wait for a request that hangs.
        with ThreadPool(self._concurrency) as pool:
            ask = partial(self._ask_until_failing, pool, pending, failures)
            yield from ask(list(pending.values()), self._retries)
            # Failures in a row may be those of a few images. A sample of the others tells if all would fail.
            while pending:
                sample = _sample(list(pending.values()), failures)
                yield from ask(sample, min(self._retries, 1))
                if all(question in failures for question in sample):
                    break
                failed = {question.group for question in failures}
                yield from ask(sorted(pending.values(), key=lambda it: it.group in failed), self._retries)
        if failures:
            raise self._error(failures, list(pending.values()))

    def extra_notes(self, answers: Sequence[Answer]) -> dict[str, Any]:
        asked = [answer for answer in answers if "copy_of" not in answer.details]
        usage: Counter[str] = Counter()
        for answer in asked:
            usage.update(answer.details.get("usage", {}))

        def distinct(name: str) -> list[Any]:
            values = (answer.details[name] for answer in answers if answer.details.get(name))
            return list({json.dumps(value, sort_keys=True): value for value in values}.values())

        notes = {
            "usage": dict(usage),
            "served_models": distinct("served_model"),
            "system_fingerprints": distinct("system_fingerprint"),
            "sent": distinct("sent"),
            "replies_with_thinking": sum(bool(answer.details.get("thought")) for answer in answers),
        }
        if "decode" in self.settings:
            ended = (answer for answer in answers if answer.finish_reason == STOP)
            notes["replies_outside_schema"] = sum(not _keeps_to_schema(answer) for answer in ended)
        return notes

    def _ask_until_failing(
        self,
        pool: ThreadPool,
        pending: dict[str, _Question],
        failures: dict[_Question, str],
        questions: Sequence[_Question],
        retries: int,
    ) -> Iterator[Answer]:
        """Moves questions from `pending` to an answer or to `failures`, until too many fail in a row."""
        stop = Event()

        def attempt(question: _Question) -> tuple[_Question, Answer | RequestError | None]:
            try:
                return question, None if stop.is_set() else self._ask(question, retries, schema)
            except RequestError as error:
                return question, error

        schema = "decode" in self.settings
        in_a_row = 0
        for question, outcome in pool.imap_unordered(attempt, questions):
            if outcome is None:
                continue
            del pending[question.id]
            if isinstance(outcome, Answer):
                in_a_row = 0
                yield outcome
            else:
                failures[question] = str(outcome)
                in_a_row += 1
                if in_a_row == _FAILURES_IN_A_ROW:
                    stop.set()

    def _ask(self, question: _Question, retries: int, schema: bool) -> Answer:
        prompt = question.group.prompts[question.id]
        content: Any = prompt
        if image_url := self._data_url(question.group):
            # The image comes first, so that a server can cache it as a prefix.
            content = [
                {"type": "image_url", "image_url": {"url": image_url}},
                {"type": "text", "text": prompt},
            ]
        system = [{"role": "system", "content": self.settings["system"]}] if "system" in self.settings else []
        request: dict[str, Any] = {
            "model": self.model,
            "messages": [*system, {"role": "user", "content": content}],
        }
        if schema:
            shape = {"name": "answer", "strict": True, "schema": answer_schema(prompt)}
            request["response_format"] = {"type": "json_schema", "json_schema": shape}
        completion = self._client.complete(request, self._options, retries)
        reply = completion.reply
        return Answer(question.id, reply.text, reply.finish_reason, _details(completion))

    def _error(self, failures: Mapping[_Question, str], not_sent: Sequence[_Question]) -> UnansweredError:
        gave_up = not {question.group for question in not_sent} <= {question.group for question in failures}
        rest = f"{len(not_sent):,} more{'' if gave_up else ' on the same images'} were not sent."
        ids = sorted(question.id for question in failures)
        more = f" and {len(ids) - _IDS_NAMED:,} more" if len(ids) > _IDS_NAMED else ""
        message, _ = Counter(failures.values()).most_common(1)[0]
        lines = [
            f"{len(ids)} request(s) to {self._url} failed, so there is no score. "
            + (rest if not_sent else "Every other row is answered."),
            f"Ids: {', '.join(ids[:_IDS_NAMED])}{more}",
            f"The failure: {message[:600]}",
            "The same command asks for the missing answers.",
        ]
        if not self._client.has_key and message.startswith(("HTTP 401", "HTTP 403")):
            lines.append("No key was sent; --api-key-env NAME sends one.")
        if "decode" in self.settings and any(name in message for name in ("response_format", "json_schema")):
            lines.append("This server may have no schemas: use --decode free.")
        return UnansweredError("\n  ".join(lines), gave_up)


def _sample(pending: Sequence[_Question], failures: Mapping[_Question, str]) -> list[_Question]:
    """A few questions at random, from as many images as can be, and first from those that have not failed."""
    asked = Counter(question.group for question in failures)
    ranks = {}
    for question in random.sample(pending, len(pending)):
        ranks[question] = asked[question.group]
        asked[question.group] += 1
    return sorted(ranks, key=ranks.__getitem__)[:_FAILURES_IN_A_ROW]


def _details(completion: Completion) -> dict[str, Any]:
    body = completion.body
    usage = _counts(body.get("usage"))
    message = body["choices"][0].get("message")
    message = message if isinstance(message, dict) else {}
    parts = message["content"] if isinstance(message.get("content"), list) else []
    thoughts = [part for part in parts if isinstance(part, dict) and part.get("type") in THOUGHT_PARTS]
    reasoning = message.get("reasoning_content") or message.get("reasoning") or thoughts
    # Gemini counts its thinking in the total alone.
    shown = usage.get("prompt_tokens", 0) + usage.get("completion_tokens", 0)
    hidden = usage.get("reasoning_tokens") or 0 < shown < usage.get("total_tokens", 0)
    details = {
        "served_model": body.get("model"),
        "system_fingerprint": body.get("system_fingerprint"),
        "usage": usage,
        "sent": completion.sent,
        "thought": bool(reasoning or hidden or has_thinking(completion.reply.text)),
        "reasoning": reasoning,
    }
    return {name: value for name, value in details.items() if value}


def _counts(usage: object) -> dict[str, int]:
    """The numbers of tokens in a reply's usage, with the two parts that are priced or capped apart."""
    if not isinstance(usage, dict):
        return {}
    counts = {name: usage.get(name) for name in ("prompt_tokens", "completion_tokens", "total_tokens")}
    for name, holder in (("cached_tokens", "prompt"), ("reasoning_tokens", "completion")):
        parts = usage.get(f"{holder}_tokens_details")
        counts[name] = parts.get(name) if isinstance(parts, dict) else usage.get(name)
    return {name: count for name, count in counts.items() if isinstance(count, int)}


def _keeps_to_schema(answer: Answer) -> bool:
    try:
        return isinstance(json.loads(answer.prediction), dict)
    except (ValueError, RecursionError):
        return False


def _data_url(group: Group) -> str | None:
    if group.load_image is None:
        return None
    file = io.BytesIO()
    group.load_image().save(file, "PNG", compress_level=3)
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
