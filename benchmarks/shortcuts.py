"""What can be scored on a split without seeing its markup, or its images at all.

Usage: python benchmarks/shortcuts.py [CONFIG [SPLIT]]
"""

import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace

import highlightbench as hb
from highlightbench.subtasks import SUBTASKS
from highlightbench.table import MARKUPS, Docgraph, Filter, Plan, Unanswerable, execute


def commonest(rows: list[dict], key: Callable[[dict], object]) -> list[str]:
    """Each row answered with the commonest answer of the rows that share its key, itself included."""
    answers: dict[object, Counter[str]] = defaultdict(Counter)
    for row in rows:
        answers[key(row)][row["answer"]] += 1
    return [answers[key(row)].most_common(1)[0][0] for row in rows]


def wording_of(row: dict) -> str:
    subtask = SUBTASKS[row["subtask"]]
    fitting = (
        wording
        for wording in subtask.wordings + subtask.test_only_wordings
        if re.fullmatch(re.sub(r"\\\{\w+\\\}", ".*", re.escape(wording)), row["question"].splitlines()[0])
    )
    return subtask.name + max(fitting, key=len)


def without_markup(row: dict, guess_best: bool) -> str:
    """The gold plan on the gold table's text, taking higher as better everywhere.

    Each markup is either passed over, or guessed to be where authors put it: on each column's largest value.
    """
    graph, plan = Docgraph.from_json(row["docgraph"]), Plan.from_json(row["plan"])
    columns = (graph.block(graph.data_rows, [column]) for column in graph.data_columns)
    largest = {max(cells, key=lambda c: (c.number is not None, c.number or 0)) for cells in columns}
    cells = tuple(
        replace(cell, bold=cell in largest, arrow="up" if cell.row < graph.header_rows else None)
        for cell in graph.cells
    )
    steps = []
    for step in plan.steps:
        if not (isinstance(step, Filter) and step.test in MARKUPS):
            steps.append(step)
        elif guess_best:
            steps.append(Filter("bold"))
    try:
        return json.dumps(execute(replace(plan, steps=tuple(steps)), replace(graph, cells=cells)).answer)
    except Unanswerable:
        return ""


def main(config: str = "synthetic", split: str = "test") -> None:
    rows = hb.load_dataset(config, split=split).remove_columns("image").to_list()
    solvers = {
        "The commonest answer of each subtask": commonest(rows, lambda row: row["subtask"]),
        "The commonest answer of each wording": commonest(rows, wording_of),
        "Reads and reasons perfectly, ignores markup": [without_markup(row, False) for row in rows],
        "The same, but guesses that each column's largest value is marked": [
            without_markup(row, True) for row in rows
        ],
    }
    print("| Solver | All rows | Rows that depend on a markup |\n| --- | --- | --- |")
    for name, predictions in solvers.items():
        scores = hb.score(predictions, rows)
        print(f"| {name} | {scores['exact_match']:.1%} | {scores['markup_dependent']:.1%} |")
    print("\nRows by markup:", dict(Counter(row["markup"] for row in rows).most_common()))


if __name__ == "__main__":
    main(*sys.argv[1:])
