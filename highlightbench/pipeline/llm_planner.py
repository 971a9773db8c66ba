"""A language model's plan for a question that the router does not understand, checked before it runs."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

from ..errors import InputError
from ..table import Docgraph, Filter, Plan, Rank, Select

# Takes a prompt and returns the model's reply.
Planner = Callable[[str], str]

_TASK = """Turn a question about a table into a plan. Do not answer the question.
A plan is {"steps": [STEP, ...], "answer": {KEY: READING, ...}}. It starts with a select, and each \
step works on the cells that the one before left. A sub-plan is a list of steps. A ? means optional."""
_EXAMPLE = Plan((Select(columns=("AP",)), Filter("bold"), Rank("largest")), {"row": "row"})


@cache
def instructions() -> str:
    """The DSL, from the declarations of its operators."""
    schema = Plan.json_schema()
    lines = [_TASK]
    for operator in schema["$defs"].values():
        fields = operator["properties"]
        arguments = (
            f'"{name}"{"?" * (name not in operator["required"])}: {_type_in_words(field)}'
            for name, field in sorted(fields.items(), key=lambda item: item[0] != "op")
        )
        lines.append(f"{{{', '.join(arguments)}}} {' '.join(operator['description'].split())}")
    return "\n".join(
        [
            *lines,
            f"A READING is {_type_in_words(schema['properties']['answer']['additionalProperties'])}.",
            f"Example, for the row with the largest bold value in the column AP: {_EXAMPLE.to_json()}",
            "Copy labels exactly. Reply with the plan alone, or with null if no plan answers the question.",
        ]
    )


def _type_in_words(field: dict[str, Any]) -> str:
    if "anyOf" in field:
        return " | ".join(map(_type_in_words, field["anyOf"]))
    if "items" in field:
        return "[STEP, ...]" if "discriminator" in field["items"] else "[LABEL, ...]"
    choices = field.get("enum") or ([field["const"]] if "const" in field else [])
    return " | ".join(map(json.dumps, choices)) or field["type"]


class PlanError(Exception):
    """The model's reply is no plan that may run."""


def propose_plan(planner: Planner, question: str, keys: tuple[str, ...], graph: Docgraph) -> Plan:
    """The model's plan. Raises PlanError unless it is well formed and gives the keys that were asked for."""
    facts = {
        "rows": list(graph.row_labels.values()),
        "columns": list(graph.column_labels.values()),
        "groups": list(graph.groups),
        "question": question,
        **({"answer keys": keys} if keys else {}),
    }
    reply = planner(f"{instructions()}\n\n{json.dumps(facts, ensure_ascii=False)}").rpartition("</think>")[2]
    if "{" not in reply:
        raise PlanError("it gave no plan")
    try:
        plan = Plan.from_json(reply[reply.index("{") : reply.rfind("}") + 1])
    except InputError as error:
        raise PlanError(f"it gave an {error}") from error
    if keys and set(plan.answer) != set(keys):
        raise PlanError(f"its plan gives the keys {list(plan.answer)}, not {list(keys)}")
    if plan.steps == (Select(),):
        raise PlanError("its plan does nothing")
    return plan
