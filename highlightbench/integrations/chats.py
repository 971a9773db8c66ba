"""A row as a chat to train on: the question, and the reply that it asks for."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ..run.schema import answer_schema
from ..table import Docgraph, Plan
from ..table.values import plain_number
from .rationale import worked_steps

# A table's rows are adjacent.
_docgraph = lru_cache(maxsize=1)(Docgraph.from_json)


def as_chat(row: Mapping[str, Any], rationale: bool = False) -> dict[str, list[dict[str, str]]]:
    """A row's `prompt` and `completion` in TRL's chat form, for `rows.map(hb.as_chat)`.

    TRL puts the row's `image` into the prompt, and trains on the completion only. With `rationale`, the
    reply first works the answer out between `<think>` tags, which the scorer drops.
    """
    reply = target(row["question"], row["answer"])
    if rationale:
        worked = worked_steps(Plan.from_json(row["plan"]), _docgraph(row["docgraph"]))
        reply = f"<think>\n{worked}\n</think>\n\n{reply}"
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
