"""The router's accuracy and speed on freely worded questions, over gold docgraphs.

    python benchmarks/pipeline_free_questions.py [SET...] [--errors]

A set is `free_questions/SET.jsonl.xz`, with a question a line, and `SET.tables.jsonl.xz`, with its tables.
A question has the index of its `table`, a `kind`, and the `answer`, which is null if there must be none.
In the sets `set*` it has the benchmark's keys. In the sets `composed*` it is a bare value, with numbers
unrounded, and is right if any value of the router's answer matches it.
"""

import argparse
import json
import lzma
import time
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from pathlib import Path
from statistics import mean, quantiles
from typing import Any

import highlightbench as hb
from highlightbench.pipeline.solve import Solver
from highlightbench.table import Docgraph

FOLDER = Path(__file__).with_name("free_questions")


def lines_of(name: str) -> list[str]:
    return lzma.decompress((FOLDER / f"{name}.jsonl.xz").read_bytes()).decode().splitlines()


def load_set(name: str) -> Iterator[tuple[Solver, dict[str, Any]]]:
    solvers = [Solver(Docgraph.from_json(table)) for table in lines_of(f"{name}.tables")]
    for line in lines_of(name):
        question = json.loads(line)
        yield solvers[question["table"]], question


def matches(given: Any, gold: Any, ordered: bool = False) -> bool:
    if isinstance(gold, dict):
        return (
            isinstance(given, dict)
            and given.keys() == gold.keys()
            and all(matches(given[k], gold[k]) for k in gold)
        )
    if isinstance(gold, list) or isinstance(given, list):
        left, wanted = (list(value) if isinstance(value, list) else [value] for value in (given, gold))
        for item in wanted:
            place = next(
                (n for n, other in enumerate(left[: 1 if ordered else None]) if matches(other, item)), None
            )
            if place is None:
                return False
            del left[place]
        return not left
    if isinstance(gold, bool | str) or isinstance(given, bool):
        return type(given) is type(gold) and given == gold
    try:
        number = Decimal(str(given))
    except InvalidOperation:
        return False
    return abs(float(number) - gold) <= 0.5 * 10.0 ** int(number.as_tuple().exponent) + 1e-9


def outcome(answer: dict[str, Any] | None, question: dict[str, Any], has_keys: bool) -> str:
    gold = question["answer"]
    if answer is None:
        return "rightly refused" if gold is None else "wrongly refused"
    if gold is None:
        return "answered the unanswerable"
    if has_keys:
        return "right" if hb.judge(json.dumps(answer), json.dumps(gold)).correct else "wrong"
    return (
        "right"
        if any(matches(value, gold, question.get("ordered", False)) for value in answer.values())
        else "wrong"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    names = sorted(path.name.split(".")[0] for path in FOLDER.glob("*.tables.jsonl.xz"))
    parser.add_argument("sets", nargs="*", default=names)
    parser.add_argument("--errors", action="store_true", help="print each question that failed")
    arguments = parser.parse_args()
    for name in arguments.sets:
        counts: Counter[str] = Counter()
        times = []
        for solver, question in load_set(name):
            started = time.process_time()
            result = solver.ask(question["question"])
            times.append(1000 * (time.process_time() - started))
            kind = outcome(result.answer, question, has_keys=name.startswith("set"))
            counts[kind] += 1
            if arguments.errors and not kind.startswith("right"):
                print(f"{kind}: {question['question']}")
                print(f"    gold {question['answer']}, got {result.answer or result.reason}")
        accuracy = (counts["right"] + counts["rightly refused"]) / counts.total()
        speed = f"{mean(times):.1f} ms a question, 95% within {quantiles(times, n=20)[-1]:.0f} ms"
        print(f"{name}: {accuracy:.1%} of {counts.total()}; {dict(counts.most_common())}; {speed}")


if __name__ == "__main__":
    main()
