"""The router's accuracy on freely worded questions, over gold docgraphs.

    python benchmarks/pipeline_free_questions.py [SET...] [--errors]

A set is `free_questions/SET.txt`, with a line `table | subtask | slots | question` for each question, and
`SET.tables.jsonl`, with a docgraph a line. The gold answer is what the subtask's plan gives for the slots;
the subtask `none` marks a question that must get no answer. In slots, `r3` and `c2` are grid positions, and
`g1` is the first row group.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import highlightbench as hb
from highlightbench.subtasks import SUBTASKS, Slots
from highlightbench.table import Docgraph, Filter, execute

FOLDER = Path(__file__).with_name("free_questions")


def gold_answer(graph: Docgraph, subtask: str, written_slots: str) -> dict[str, Any] | None:
    if subtask == "none":
        return None
    parsers: dict[str, Any] = {
        "rows": lambda text: tuple(int(row[1:]) for row in text.split(",")),
        "column": lambda text: int(text[1:]),
        "group": lambda text: list(graph.groups)[int(text[1:]) - 1],
        "marks": lambda text: tuple(Filter(*mark.split(":")) for mark in text.split(",")),
        **dict.fromkeys(("steps", "top", "decimals"), int),
    }
    pairs = (slot.split("=") for slot in written_slots.split())
    slots = Slots(**{name: parsers.get(name, str)(text) for name, text in pairs})
    return execute(SUBTASKS[subtask].plan(slots), graph).answer


def load_set(name: str) -> Iterator[tuple[Docgraph, str, dict[str, Any] | None]]:
    """Each question with its table and its gold answer."""
    tables = (FOLDER / f"{name}.tables.jsonl").read_text(encoding="utf-8").splitlines()
    graphs = [Docgraph.from_json(table) for table in tables]
    for line in (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        table, subtask, slots, question = (part.strip() for part in line.split("|", 3))
        graph = graphs[int(table) - 1]
        yield graph, question, gold_answer(graph, subtask, slots)


def outcome(answer: dict[str, Any] | None, gold: dict[str, Any] | None) -> str:
    if answer is None:
        return "rightly refused" if gold is None else "wrongly refused"
    if gold is None:
        return "answered the unanswerable"
    return "right" if hb.judge(json.dumps(answer), json.dumps(gold)).correct else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", default=sorted(path.stem for path in FOLDER.glob("*.txt")))
    parser.add_argument("--errors", action="store_true", help="print each question that failed")
    arguments = parser.parse_args()
    for name in arguments.sets:
        counts: Counter[str] = Counter()
        for graph, question, gold in load_set(name):
            result = hb.ask(graph, question)
            kind = outcome(result.answer, gold)
            counts[kind] += 1
            if arguments.errors and not kind.startswith("right"):
                print(f"{kind}: {question}\n    gold {gold}, got {result.answer or result.reason}")
        accuracy = (counts["right"] + counts["rightly refused"]) / counts.total()
        print(f"{name}: {accuracy:.1%} of {counts.total()}; {dict(counts.most_common())}")


if __name__ == "__main__":
    main()
