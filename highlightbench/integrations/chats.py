"""A row as a chat to train on: the question, and the reply that it asks for."""

import json
from collections.abc import Mapping
from typing import Any

from ..run.schema import answer_schema
from ..table.values import plain_number


def as_chat(row: Mapping[str, Any]) -> dict[str, list[dict[str, str]]]:
    """A row's `prompt` and `completion` in TRL's chat form, for `rows.map(hb.as_chat)`.

    TRL puts the row's `image` into the prompt, and trains on the completion only.
    """
    reply = target(row["question"], row["answer"])
    return {
        "prompt": [{"role": "user", "content": row["question"]}],
        "completion": [{"role": "assistant", "content": reply}],
    }


def target(question: str, answer: str) -> str:
    """The gold answer in the shape that its question shows. A `<number>` is bare, and keeps its decimals."""
    schemas = answer_schema(question)["properties"]
    fields = (
        f"{_json(key, {})}: {_json(value, schemas.get(key, {}))}" for key, value in json.loads(answer).items()
    )
    return f"{{{', '.join(fields)}}}"


def _json(value: Any, schema: Mapping[str, Any]) -> str:
    if isinstance(value, list):
        return f"[{', '.join(_json(item, schema.get('items', {})) for item in value)}]"
    wants_number = any(
        choice.get("type") in ("number", "integer") for choice in schema.get("anyOf", [schema])
    )
    if wants_number and isinstance(value, str) and (number := plain_number(value)) is not None:
        return f"{number:f}"
    return json.dumps(value, ensure_ascii=False)
