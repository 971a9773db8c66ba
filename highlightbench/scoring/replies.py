"""The one way from a saved reply, in whatever wrapper its maker put it, to the text that the model wrote."""

import ast
import json
import re
import reprlib
from collections.abc import Mapping, Sequence, Set
from numbers import Number
from typing import Any, NamedTuple

STOP, LENGTH, REFUSAL, UNKNOWN, MISSING = "stop", "length", "refusal", "unknown", "missing"

# What OpenAI, Anthropic, Gemini, Mistral, DeepSeek, vLLM, Ollama and Inspect call each ending.
# vLLM's `repetition` cuts a loop off as the cap would.
_FINISH_REASONS = {
    name: meaning
    for meaning, names in {
        STOP: "stop end_turn stop_sequence eos eos_token complete completed",
        LENGTH: "length max_tokens max_output_tokens model_length model_context_window_exceeded "
        "repetition continuation",
        REFUSAL: "refusal content_filter content_filtered safety image_safety recitation blocklist spii "
        "prohibited_content image_prohibited_content image_recitation sensitive guardrail_intervened "
        "language escalation model_armor",
        MISSING: "missing error abort aborted cancelled failed timeout network_error in_progress queued "
        "insufficient_system_resource schema_enforcement_failed pup_limited_disabled",
    }.items()
    for name in names.split()
}
FINISH_KEYS = ("finish_reason", "stop_reason", "finishReason", "done_reason")
# VLMEvalKit and lmms-eval store these in place of a reply.
_FAILURE_MARKS = (
    "Failed to obtain answer via API",
    "[LMMS_EVAL_REQUEST_FAILED",
    "[LMMS_EVAL_BUDGET_EXCEEDED",
)
_TEXT_PARTS = ("text", "output_text")
THOUGHT_PARTS = ("thinking", "reasoning", "redacted_thinking", "reasoning_text")
_TOKEN_IDS = re.compile(r"(?:token|input|output|completion|generated)_?ids|sequences|tokens")
_WRAPPER_KEYS = "choices|generated_text|candidates|custom_id|status_code|role|done_reason"
_DUMPED_WRAPPER = rf"""[{{\[](?:[^"']*+["'])+?(?:{_WRAPPER_KEYS})["']"""
_PRINTED_OBJECT = re.compile(
    r"\[?(?:ChatCompletion\w*+|(?:Model|Chat|Generate|GenerateContent)?Response|(?:AI)?Message|Choice"
    r"|(?:Request|Model|Completion)Output|(?:Text|Thinking)Block|(?:MessageBatchIndividual|Inlined)Response)"
    r"\(\s*+(?:(?:request_|custom_)?id|index|model|content|candidates|(?:sdk_http_)?response|metadata"
    r"|error|finish_reason|citations|signature)=|response=(?:GenerateContentResponse\(|None metadata=)"
    r"|sdk_http_response=|model='[^']*+' (?:created_at|choices)=|\[?tensor\(\["
)
# Text under one of these names is a reply or an error in a wrapper, and no answer under a wrong key.
_WRAPPER_WORDS = {"text", "content", "reply", "response", "output", "completion", "message", "detail"}
# A quick test that lets nearly all plain text skip the rest of this module.
MAY_HIDE_A_REPLY = re.compile(
    "|".join(
        [
            *map(re.escape, _FAILURE_MARKS),
            _PRINTED_OBJECT.pattern,
            _DUMPED_WRAPPER,
        ]
    )
)
_LONGEST_DUMP = 500_000
_DECODE_FIRST = "it holds token ids, not text: decode the new tokens first, as with `batch_decode`"
_KNOWN = (
    "Give the reply's text, a chat message, a whole completion, a batch line, a pipeline's output, "
    "or a sample of Inspect or lmms-eval"
)


class Reply(NamedTuple):
    text: str
    finish_reason: str = UNKNOWN
    """`stop`, `length` at the token cap, `refusal`, `missing` for a failed request, or `unknown`."""
    failure: str | None = None
    """Why the request failed, if it did. Then there is no reply to score."""


class NotAReply(ValueError):
    """What was saved is not one reply in a form that we know."""


def read_reply(saved: object, keys: Set[str] = frozenset()) -> Reply:
    """The reply inside `saved`. An object with the asked `keys`, case-folded, is itself the answer."""
    if isinstance(saved, Reply):
        return saved
    if isinstance(saved, str):
        return _from_text(saved) if MAY_HIDE_A_REPLY.match(saved) else Reply(saved)
    try:
        return _unwrap(saved, keys)
    except RecursionError:
        raise NotAReply("it is nested too deeply") from None
    except NotAReply:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise NotAReply(f"{_describe(saved)} is not in the form that it resembles ({error!r})") from error


def with_ending(reply: Reply, finish_reason: object) -> Reply:
    """The reply with the ending that its server gave. No text and no known ending is a failed request."""
    # Gemini's compatible server writes "content_filter: PROHIBITED_CONTENT".
    name = str(getattr(finish_reason, "name", finish_reason)).partition(":")[0].strip().lower()
    meaning = _FINISH_REASONS.get(name, reply.finish_reason)
    if reply.failure or reply.finish_reason == REFUSAL:
        return reply
    if meaning == MISSING or (meaning == UNKNOWN and not reply.text.strip()):
        return failed(f"it ended with no finished text, and the finish reason {finish_reason!r}")
    return Reply(reply.text, meaning)


def failed(error: object) -> Reply:
    while isinstance(error, Mapping) and (inner := error.get("message") or error.get("error")):
        error = inner
    return Reply("", MISSING, str(error)[:500])


def _from_text(text: str) -> Reply:
    """A table's cell holds a wrapper as its JSON or its repr. Whatever else looks so, the model wrote."""
    if text.startswith(_FAILURE_MARKS):
        return failed(text)
    if printed := _PRINTED_OBJECT.match(text):
        raise NotAReply(f"it is an object's printed form, {printed[0]}...: save the reply's text instead")
    if len(text) <= _LONGEST_DUMP:
        for parse in (json.loads, ast.literal_eval):
            try:
                wrapper = parse(text)
                reply = _from_list(wrapper, None) if isinstance(wrapper, list) else _from_wrapper(wrapper)
            except (
                SyntaxError,
                RecursionError,
                MemoryError,
                AttributeError,
                LookupError,
                TypeError,
                ValueError,
            ):
                continue
            if reply and (reply.text or {"object", "model", "custom_id", "body"} & set(map(str, wrapper))):
                return reply
    return Reply(text)


def _unwrap(saved: Any, keys: Set[str] | None) -> Reply:
    """`keys` is None inside a wrapper, where an object cannot be the answer itself."""
    if saved is None or (isinstance(saved, float) and saved != saved) or type(saved).__name__ == "NAType":
        return Reply("")
    if isinstance(saved, bytes):
        saved = saved.decode(errors="replace")
    if isinstance(saved, str):
        return failed(saved) if saved.startswith(_FAILURE_MARKS) else Reply(saved)
    if isinstance(saved, Number):
        return Reply(json.dumps(saved) if isinstance(saved, bool) else str(saved).removesuffix(".0"))
    if isinstance(saved, BaseException):
        return failed(repr(saved))
    if hasattr(saved, "tolist"):
        return _unwrap(saved.tolist(), keys)
    if isinstance(saved, list | tuple):
        return _from_list(saved, keys)
    fields = _fields(saved)
    if keys and fields.get("role") != "assistant" and _holds(fields, keys):
        return _as_json(fields)
    if reply := _from_wrapper(fields):
        return reply
    if any(_TOKEN_IDS.fullmatch(str(key)) and not isinstance(fields[key], Number) for key in fields):
        raise NotAReply(_DECODE_FIRST)
    wraps_text = any(isinstance(fields[name], str) for name in _WRAPPER_WORDS & fields.keys())
    if keys is not None and isinstance(saved, Mapping) and _is_plain([*fields.values()]) and not wraps_text:
        return _as_json(fields)  # An answer under other keys than those asked for.
    raise NotAReply(f"{_describe(saved)} is no wrapper that we know. {_KNOWN}")


def _from_list(items: Sequence[Any], keys: Set[str] | None) -> Reply:
    if not items:
        return Reply("")
    if all(type(item) is int for item in items):
        raise NotAReply(_DECODE_FIRST)
    records = [_fields(item) for item in items]
    roles = [record.get("role") for record in records]
    if all(roles) and set(roles) != {"assistant"}:
        if "assistant" not in roles or roles[-1] == "user":
            raise NotAReply("it is a conversation that does not end with the assistant's turn")
        return _message(records[len(roles) - 1 - roles[::-1].index("assistant")])
    kinds = [record.get("type") for record in records]
    if all(kind in (*_TEXT_PARTS, *THOUGHT_PARTS, REFUSAL) for kind in kinds):
        return _content(records)
    if kinds[-1] == "message" and all(kind in THOUGHT_PARTS for kind in kinds[:-1]):  # A response's `output`.
        return _unwrap(items[-1], None)
    if len(items) == 1:
        return _unwrap(items[0], keys)
    if keys is not None and _is_plain(items):
        return _as_json(items)  # A bare list of values.
    raise NotAReply(f"it is a list of {len(items)} replies, where one is needed")


def _from_wrapper(record: Mapping[str, Any]) -> Reply | None:
    """None for a record that is none of the wrappers that we know."""
    if record.get("error"):
        return failed(record["error"])
    if isinstance(status := record.get("status_code"), int) and status >= 400:
        return failed(record.get("body") or f"HTTP status {status}")
    if record.get("object") == "error":  # vLLM
        return failed(record)
    if "custom_id" in record and "result" in record:  # A line of Anthropic's batches.
        result = _fields(record["result"])
        return _unwrap(result["message"], None) if result["type"] == "succeeded" else failed(result)
    if "response" in record and {"custom_id", "key"} & record.keys():  # OpenAI's and Gemini's.
        return _unwrap(record["response"], None) if record["response"] else failed("it has no response")
    if "candidates" in _fields(record.get("response")):  # An inline response of a Gemini batch.
        return _unwrap(record["response"], None)
    if "status_code" in record and "body" in record:
        return _unwrap(record["body"], None)
    if "output" in record and "epoch" in record and "target" in record:  # Inspect's sample.
        return _unwrap(record["output"], None)
    if "filtered_resps" in record:  # lmms-eval's sample has `resps` only if a filter changed them.
        return _unwrap(record.get("resps") or record["filtered_resps"], None)
    if "choices" in record:
        return _choice(_only(record["choices"])) if record["choices"] else failed("it has no choices")
    if record.get("object") == "response":  # OpenAI's Responses API.
        messages = [item for item in map(_fields, record["output"]) if item["type"] == "message"]
        cause = _fields(record.get("incomplete_details")).get("reason") or record.get("status")
        return with_ending(_message(messages[-1]) if messages else Reply(""), cause)
    if {"candidates", "promptFeedback", "prompt_feedback"} & record.keys():
        return _gemini(record)
    if "generated_text" in record:  # A transformers pipeline, whose text may start with the prompt.
        reply, prompt = _unwrap(record["generated_text"], None), record.get("input_text")
        return reply._replace(text=reply.text.removeprefix(prompt)) if isinstance(prompt, str) else reply
    if "outputs" in record and "request_id" in record:  # vLLM's RequestOutput.
        if record.get("finished") is False:
            raise NotAReply("it is a request that is still being streamed: keep the last output")
        return _choice(_only(record["outputs"]))
    if "role" in record or record.get("type") in _TEXT_PARTS:
        reply = _message(record) if "role" in record else _content([record])
        endings = [record[key] for key in FINISH_KEYS if record.get(key)]
        return with_ending(reply, endings[0]) if endings else reply
    if "role" in _fields(record.get("message")) or record.keys() & FINISH_KEYS:
        return _choice(record)
    if isinstance(record.get("messages"), list):
        return _from_list(record["messages"], None)
    return None


def _choice(choice: Mapping[str, Any]) -> Reply:
    if choice.get("error"):
        return failed(choice["error"])
    if choice.get("delta") is not None and choice.get("message") is None:  # Perplexity sends both.
        raise NotAReply("it is one chunk of a streamed reply: join the chunks' text first")
    ending = next((choice[key] for key in FINISH_KEYS if key in choice), None)
    if choice.get("message") is not None:
        return with_ending(_message(_fields(choice["message"])), ending)
    texts = [choice[key] for key in ("text", "prediction", "response", "content") if key in choice]
    if not texts and any(isinstance(value, str) and "{" in value for value in choice.values()):
        raise NotAReply(f"{_describe(choice)} is no wrapper that we know. {_KNOWN}")
    return with_ending(_unwrap(texts[0] if texts else None, None), ending)


def _message(message: Mapping[str, Any]) -> Reply:
    if message.get("role") not in (None, "assistant", "model"):
        raise NotAReply(f"it is a message of the role {message['role']!r}, not the assistant's reply")
    content = message.get("content", message.get("parts"))
    reply = _content(content) if isinstance(content, list | tuple) else _unwrap(content, None)
    if message.get("refusal"):
        return Reply(reply.text or str(message["refusal"]), REFUSAL)
    if message.get("tool_calls") and not reply.text:
        raise NotAReply("it is a call of a tool, with no text")
    return reply


def _content(parts: Sequence[Any]) -> Reply:
    """The text parts of a message. Its thoughts are left out."""
    texts, refused = [], False
    for part in parts:
        part = {"text": part} if isinstance(part, str) else _fields(part)
        kind = part.get("type") or "text"
        if kind == REFUSAL or part.get("refusal"):
            texts.append(part.get("text") or part["refusal"])
            refused = True
        elif kind in _TEXT_PARTS and not part.get("thought"):
            # A part of Gemini's may hold only the signature of its thoughts.
            is_signed = part.keys() & {"thoughtSignature", "thought_signature"}
            texts.append((part.get("text") if is_signed else part["text"]) or "")
        elif kind not in (*_TEXT_PARTS, *THOUGHT_PARTS, "reference"):  # The last is Mistral's citation.
            raise NotAReply(f"it has a part of the type {kind!r}, which is neither text nor a thought")
    return Reply("".join(texts), REFUSAL if refused else UNKNOWN)


def _gemini(response: Mapping[str, Any]) -> Reply:
    if response.get("candidates"):
        candidate = _only(response["candidates"])
        text = _content(_fields(candidate.get("content")).get("parts") or [])
        return with_ending(text, candidate.get("finishReason") or candidate.get("finish_reason"))
    feedback = _fields(response.get("promptFeedback") or response.get("prompt_feedback"))
    blocked = feedback.get("blockReason") or feedback.get("block_reason")
    return Reply("", REFUSAL) if blocked else failed("it has no candidates")


def _only(choices: Sequence[Any]) -> Mapping[str, Any]:
    if not isinstance(choices, list | tuple) or not all(map(_fields, choices)):
        raise NotAReply(f"its choices, {reprlib.repr(choices)}, are not a list of a model's replies")
    if len(choices) > 1:
        raise NotAReply(f"it has a list of {len(choices)} replies, where one is needed")
    return _fields(choices[0])


def _fields(value: Any) -> Mapping[str, Any]:
    """A mapping as it is, and the attributes of a client's object, such as a pydantic model."""
    if isinstance(value, Mapping):
        return value
    return getattr(value, "__dict__", {}) | (getattr(value, "model_extra", None) or {})


def _holds(record: Any, keys: Set[str]) -> bool:
    """Whether it has the asked keys, or is a wrapper of one key around what has."""
    if not isinstance(record, Mapping):
        return False
    if keys <= {str(key).casefold() for key in record}:
        return True
    return len(record) == 1 and all(_holds(inner, keys) for inner in record.values())


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return "{" not in value if isinstance(value, str) else value is None or isinstance(value, Number)


def _as_json(answer: Any) -> Reply:
    def plain(value: Any) -> Any:
        return value.tolist() if hasattr(value, "tolist") else dict(_fields(value)) or str(value)

    return Reply(json.dumps(answer, ensure_ascii=False, default=plain, skipkeys=True))


def _describe(saved: object) -> str:
    names = [str(key)[:40] for key in _fields(saved)][:12]
    return f"a {type(saved).__name__}" + (f" with the keys {names}" if names else "")
