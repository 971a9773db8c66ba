"""One saved prediction: which of its fields is the id, and which hold the reply."""

import re
from collections.abc import Iterable, Sequence, Set
from functools import lru_cache
from typing import Any, NamedTuple

from ..errors import InputError
from ..scoring.replies import FINISH_KEYS, REFUSAL, STOP, UNKNOWN, Reply, failed, read_reply, with_ending
from .delimited import column_name, id_text

# `answer` is left out on purpose: it names the gold answer, which would score 100%.
_ID_NAMES = ("id", "question_id", "index")
_PREDICTION_NAMES = ("prediction", "predictions", "pred", "output", "model_output", "response", "completion")
NEEDED = f"an id ({', '.join(_ID_NAMES)}) and a prediction ({', '.join(_PREDICTION_NAMES)})"
# lmms-eval numbers its samples, and keeps no id.
ROW_NUMBER = "doc_id"
# A record that has all the fields of one of these is a wrapper as a whole. The first is its id.
_WRAPPERS = (
    ("custom_id", "response"),
    ("custom_id", "result"),
    (ROW_NUMBER, "filtered_resps"),
    ("id", "epoch", "target", "output"),
)
# So is one that has an id, no prediction, and one of these.
_WRAPPER_FIELDS = ("generated_text", "choices", "candidates", "message", "role")
_ERROR_FIELDS = ("error", "error_message", "exception")
_OTHER_FIELDS = ("key", "resps", "input_text", "content", "refusal", "status_code", "status", "success")
_USED = {*_ID_NAMES, *_PREDICTION_NAMES, *sum(_WRAPPERS, ()), *_WRAPPER_FIELDS}
_USED |= {*FINISH_KEYS, *_ERROR_FIELDS, *_OTHER_FIELDS}
# A client's exception or a server's error, saved as text in the reply's place.
_ERROR_TEXT = re.compile(
    r"""(?:\w+: )?Error code: [45]\d\d\b|\[?\{["']error["']: ?\{["'](?:message|code|type)["']"""
)
_BAD_STATUS = re.compile(r"[45]\d\d|error|errored|failed|failure|timeout", re.IGNORECASE)

# Stands for a field that a short line lacks, or that a spreadsheet has cut at its limit.
CUT_SHORT = object()

Fields = Sequence[tuple[Any, Any]]


class Columns(NamedTuple):
    """Names as the file spells them. With no `prediction`, the record as a whole is the wrapper."""

    id: str
    prediction: str | None


class Record(NamedTuple):
    place: str
    """Where it stands in the file."""
    id_name: str
    id: str
    saved: Any
    """The prediction, in whatever wrapper."""
    fields: dict[str, Any]

    def reply(self, keys: Set[str]) -> Reply:
        """The reply to a question that asks for `keys`, with what the fields beside it say of its request."""
        if self.saved is CUT_SHORT:
            return failed("its line is cut short, or its text is cut at a spreadsheet cell's limit")
        reply = read_reply(self.saved, keys)
        fields = {name: value for name, value in self.fields.items() if value is not CUT_SHORT}
        if failure := _failure(reply, fields):
            return failed(failure)
        if _is_set(refusal := fields.get("refusal")):
            return Reply(reply.text or str(refusal), REFUSAL)
        ending = next((fields[name] for name in FINISH_KEYS if name in fields), UNKNOWN)
        return reply if ending == UNKNOWN else with_ending(reply, ending)


def _failure(reply: Reply, fields: dict[str, Any]) -> object:
    """What shows that the request failed, if anything does."""
    if (status := id_text(fields.get("status_code"))).startswith(("4", "5")):
        return f"HTTP status {status}"
    text = reply.text
    if _ERROR_TEXT.match(text) and STOP not in (reply.finish_reason, fields.get("finish_reason")):
        return text
    # Beside a finished object, an error or a status may be a grader's.
    if "}" not in text and (errors := [fields[n] for n in _ERROR_FIELDS if _is_set(fields.get(n))]):
        return errors[0]
    if not text.strip() and _BAD_STATUS.fullmatch(status := id_text(fields.get("status"))):
        return f"it has no text, and the status {status}"
    if not text.strip() and id_text(fields.get("success")).lower() == "false":
        return "it has no text, and `success` is false"
    return None


def is_used(name: object) -> bool:
    return column_name(name) in _USED


def find_columns(header: Iterable[object]) -> Columns | None:
    return _find_columns(tuple(map(str, header)))


@lru_cache(maxsize=64)
def _find_columns(header: tuple[str, ...]) -> Columns | None:
    names = [column_name(name) for name in header]
    spelt = dict(zip(names, header, strict=True))
    for wrapper in _WRAPPERS:
        if spelt.keys() >= set(wrapper):
            return Columns(spelt[wrapper[0]], None)
    # In a line of a batch, `id` is the provider's own. Gemini calls ours `key`.
    id_name = next((name for name in ("custom_id", *_ID_NAMES, "key") if name in names), None)
    outputs = ["prediction"] if "prediction" in names else [n for n in _PREDICTION_NAMES if n in names]
    if not id_name or not (outputs or spelt.keys() & {*_WRAPPER_FIELDS, "error"}):
        return None
    if len(outputs) > 1:
        raise InputError(f"{' and '.join(outputs)} could each be the prediction: name one `prediction`")
    for name in (id_name, *outputs):
        if names.count(name) > 1:
            raise InputError(f"{names.count(name)} columns are called {name}")
    return Columns(spelt[id_name], spelt[outputs[0]] if outputs else None)


def make_record(place: str, pairs: Fields) -> Record:
    columns = find_columns(name for name, _ in pairs)
    fields = {column_name(name): value for name, value in pairs if is_used(name)}
    has_reply = fields.keys() & {*_PREDICTION_NAMES, *_WRAPPER_FIELDS, *(names[-1] for names in _WRAPPERS)}
    if not columns or not (has_reply or _is_set(fields.get("error"))):
        raise InputError(f"{place} needs {NEEDED}, and has {[name for name, _ in pairs][:20]}")
    id_name = column_name(columns.id)
    id = "" if fields[id_name] is CUT_SHORT else id_text(fields[id_name])
    if columns.prediction:
        return Record(place, id_name, id, fields[column_name(columns.prediction)], fields)
    if isinstance(text := fields.get("response"), str):  # A batch that was saved as a table.
        return Record(place, id_name, id, text, fields)
    return Record(place, id_name, id, CUT_SHORT if CUT_SHORT in fields.values() else fields, fields)


def _is_set(value: object) -> bool:
    """A table spells an absent error in many ways."""
    return id_text(value).lower() not in ("", "0", "false", "no", "none", "null", "nan", "{}", "[]")
