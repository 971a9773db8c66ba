"""What can be scored on a split without seeing its markup, or its images at all.

Usage: python benchmarks/shortcuts.py [CONFIG [SPLIT]]
"""

import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from random import Random

import highlightbench as hb
from highlightbench.build.pose import YES_NO_KEYS
from highlightbench.dials import DIALS, LEVELS
from highlightbench.subtasks import SUBTASKS
from highlightbench.table import MARKUPS, AnyOf, Docgraph, Filter, Plan, Rank, Unanswerable, execute
from highlightbench.table.markups import GRADES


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


def guess(row: dict, rng: Random) -> str:
    """An answer of the asked shape, drawn at random from the table's own values and labels."""
    graph, plan = _graph(row["docgraph"]), Plan.from_json(row["plan"])
    scope = plan.steps[0]
    rows = list(scope.rows or graph.row_labels.values())
    columns = list(graph.column_labels.values())
    cells = [
        c for c in graph.data_cells if not scope.columns or graph.column_labels[c.column] in scope.columns
    ]
    values = [cell.value for cell in cells]

    def some(options: list) -> list:
        return rng.sample(options, rng.randint(1, max(1, len(options) // 2)))

    guesses = {
        "count": rng.randint(1, max(1, len(cells) // 2)),
        "row": rng.choice(rows),
        "column": rng.choice(columns),
        "rows": some(rows),
        "columns": some(columns),
        "values": some(values),
        "ranking": rng.sample(rows, min(len(rows), getattr(plan.steps[-1], "top", None) or len(rows))),
        **dict.fromkeys(YES_NO_KEYS, rng.random() < 0.5),
    }
    return json.dumps({key: guesses[key] if key in guesses else rng.choice(values) for key in plan.answer})


def chance(rows: list[dict], draws: int = 20) -> dict[str, float]:
    """The scores of guessing, over so many draws for each row."""
    rng = Random(0)
    many = [row for row in rows for _ in range(draws)]
    return hb.score([guess(row, rng) for row in many], many)


def without_markup(row: dict, guess_best: bool) -> str:
    """The gold plan on the gold table's text, taking higher as better everywhere.

    Each markup is either passed over, or guessed to be where authors put it: on each column's largest value,
    and in steps that rise with each column's values.
    """
    graph, plan = _as_authors_mark(row["docgraph"]), Plan.from_json(row["plan"])
    steps = []
    for step in plan.steps:
        if isinstance(step, Filter) and step.test in MARKUPS:
            steps += [replace(step, test="bold", argument=None)] * guess_best
        elif isinstance(step, AnyOf):
            steps += [Filter("bold")] * guess_best
        elif guess_best or not (isinstance(step, Filter) and step.by in GRADES):
            steps.append(replace(step, by="value") if isinstance(step, Rank) and not guess_best else step)
    try:
        return json.dumps(execute(Plan(tuple(steps), plan.answer), graph).answer)
    except Unanswerable:
        return ""


_graph = lru_cache(maxsize=1)(Docgraph.from_json)


@lru_cache(maxsize=1)
def _as_authors_mark(docgraph: str) -> Docgraph:
    graph = _graph(docgraph)
    steps = max(getattr(cell, grade) for cell in graph.cells for grade in GRADES)
    marks = {c: {"bold": False, "arrow": "up" if c.row < graph.header_rows else None} for c in graph.cells}
    for column in graph.data_columns:
        cells = graph.block(graph.data_rows, [column])
        cells.sort(key=lambda cell: (cell.number is not None, cell.number or 0), reverse=True)
        for place, cell in enumerate(cells):
            grade = steps - place * steps // len(cells)
            marks[cell] = {"bold": place == 0, "arrow": None} | dict.fromkeys(GRADES, grade)
    return graph.with_marks(marks)


def commonest_of_the_others(rows: list[dict]) -> list[str]:
    """Each row answered with the commonest answer of the other rows of its rung and subtask."""
    answers: dict[object, list[dict]] = defaultdict(list)
    for row in rows:
        answers[row["variant"], row["subtask"]].append(row)
    others = (Counter(o["answer"] for o in answers[r["variant"], r["subtask"]] if o is not r) for r in rows)
    return [max(counts, key=counts.__getitem__, default="") for counts in others]


def print_ladder(rows: list[dict]) -> None:
    solvers = [
        commonest_of_the_others(rows),
        *([without_markup(r, best) for r in rows] for best in (False, True)),
    ]
    scores = [chance(rows), *(hb.score(predictions, rows) for predictions in solvers)]
    print("Percent right: a guess / the commonest answer / ignoring markup / taking the largest as marked\n")
    print("| Dial |", " | ".join(map(str, LEVELS)), "|\n|" + " --- |" * (len(LEVELS) + 1))
    for dial in DIALS:
        cells = (" / ".join(f"{100 * s[f'ladder/{dial}/{level}']:.0f}" for s in scores) for level in LEVELS)
        print(f"| `{dial}` |", " | ".join(cells), "|")
    print("\nAll rows:", " / ".join(f"{s['exact_match']:.1%}" for s in scores))


def main(config: str = "synthetic", split: str = "test") -> None:
    rows = hb.load_dataset(config, split=split).remove_columns("image").to_list()
    if config == "ladder":
        print_ladder(rows)
        return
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
