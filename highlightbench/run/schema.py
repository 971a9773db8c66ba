"""The JSON schema of the reply that a question asks for. It never sees a gold value."""

import re
from typing import Any

from ..errors import InputError
from ..subtasks.phrasing import REPLY_LEAD

_PLACEHOLDER = r"<([^<>\n]{1,80})>"
_FIELD = re.compile(
    rf'"([^"\\\n]{{1,80}})"\s*:\s*(?:{_PLACEHOLDER}|\[\s*{_PLACEHOLDER}\s*(?:,\s*(?:\.\.\.|…)\s*)?\])'
)
_SHAPE = re.compile(rf"\{{\s*{_FIELD.pattern}(?:\s*,\s*{_FIELD.pattern})*\s*\}}")
# Any other word in a placeholder, such as `label` or `colour`, stands for text.
_TYPES = {
    **dict.fromkeys(["integer", "int"], "integer"),
    **dict.fromkeys(["number", "float", "decimal"], "number"),
    **dict.fromkeys(["true", "false", "boolean", "bool"], "boolean"),
    "null": "null",
}


def answer_schema(prompt: str) -> dict[str, Any]:
    """The schema of the shape that ends a question: `Reply with JSON only: {"rows": [<label>, ...]}`.

    Text may follow the shape, as it does under a prompt template. The schema has only keywords that every
    host's strict mode takes: each key is required, no other is allowed, and nothing has a bound.
    """
    _, lead, rest = prompt.rpartition(REPLY_LEAD.strip())
    shape = _SHAPE.match(rest.lstrip()) if lead else next(reversed(list(_SHAPE.finditer(rest))), None)
    if not shape:
        raise InputError(
            "schema decoding needs a question that shows the shape of its reply, as in "
            f'`{REPLY_LEAD}{{"row": <label>, "values": [<number>, ...]}}`. This one ends {prompt[-100:]!r}'
        )
    properties = {
        key: _value_schema(single) if single else {"type": "array", "items": _value_schema(item)}
        for key, single, item in _FIELD.findall(shape[0])
    }
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _value_schema(placeholder: str) -> dict[str, Any]:
    words = re.split(r"\bor\b|[|/,]", placeholder.lower())
    types = dict.fromkeys(_TYPES.get(word.strip(), "string") for word in words if word.strip()) or ["string"]
    choices = [{"type": name} for name in types]
    return choices[0] if len(choices) == 1 else {"anyOf": choices}
