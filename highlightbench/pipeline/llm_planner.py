"""An optional language model's plan for a question in the router's grey zone, checked before it runs."""

import json
from collections.abc import Callable

from ..errors import InputError
from ..table import Docgraph, Plan, Select
from ..table.colors import COLOR_NAMES

# Takes a prompt and returns the model's reply.
Planner = Callable[[str], str]

_INSTRUCTIONS = f"""Turn a question about a table into a plan. Do not answer the question.
A plan is {{"steps": [STEP, ...], "answer": {{KEY: READING, ...}}}}. It starts with a select, and each step works on the cells that the one before left:
{{"op": "select", "region": "data" | "header" | "label", "rows": [LABEL], "columns": [LABEL], "group": NAME}} (each part is optional)
{{"op": "filter", "test": "highlight" | "color" | "bold" | "underline" | "arrow" | "marked" | "missing" | "equals" | "above" | "below" | "at_least" | "at_most", "argument": a number as a string, "up" or "down" for an arrow, or one of {", ".join(COLOR_NAMES)}, "negate": false}}
{{"op": "move", "direction": "up" | "down" | "left" | "right", "steps": 1}} or {{"op": "move", "column": LABEL}}
{{"op": "rank", "order": "largest" | "smallest" | "best" | "worst", "top": 1}}
{{"op": "aggregate", "function": "count" | "sum" | "mean" | "difference", "decimals": 2}}
{{"op": "check", "test": "any" | "largest" | "smallest" | "best" | "worst"}}
A READING is "value", "values", "row", "rows", "column", "columns", or "result" after an aggregate or a check.
Example, for the row with the largest bold value in the column AP:
{{"steps": [{{"op": "select", "columns": ["AP"]}}, {{"op": "filter", "test": "bold"}}, {{"op": "rank", "order": "largest"}}], "answer": {{"row": "row"}}}}
Copy labels exactly. Reply with the plan alone, or with null if no plan answers the question."""  # noqa: E501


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
    reply = planner(f"{_INSTRUCTIONS}\n\n{json.dumps(facts, ensure_ascii=False)}").rpartition("</think>")[2]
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
