"""The metric's cost beside an `evaluate` metric that does nothing, and its time on degenerate output.

Run: python benchmarks/metric_speed.py
"""

import json
import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import datasets
import evaluate

import highlightbench as hb

PAIRS = 100_000
REPEATS = 5
MEGABYTE = 2**20
LOOPS = [
    "{",
    "}",
    "{}",
    "{} ",
    "{x",
    "[",
    '"',
    "'",
    "\\",
    '{"',
    '{"a":',
    '{"a":1}',
    "{'a':1,}",
    '{"a":x}',
    "1,",
]
LOOPS += [
    "[],",
    "[[[[]]]],",
    "[1],",
    '"a":1,',
    '"\\n",',
    "9",
    " ",
    "**",
    "[1]",
    "\u0301\u0316",
    "\ufdfa",
    "<think>",
    "{a:“",
    '{"value":1} or ',
]
FRAMES = [("", ""), ('{"a":x', ""), ("{'value': [", "]}"), ('{"value": "', '"}'), ("[", "]")]


class DoNothing(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        features = datasets.Features({"predictions": text, "references": text})
        return evaluate.MetricInfo(description="", citation="", features=features)

    def _compute(self, predictions: list[str], references: list[str]) -> dict[str, int]:
        return {"n": len(predictions)}


def invent_answers(rng: random.Random) -> list[dict[str, Any]]:
    """One answer of each shape that the subtasks ask for."""
    labels = [f"Model-{rng.randrange(10**4)}" for _ in range(3)]
    values = [f"{rng.uniform(0, 100):.2f}" for _ in range(4)]
    return [
        {"value": values[0]},
        {"row": labels[0], "value": values[0]},
        {"count": rng.randrange(9)},
        {"present": rng.random() < 0.5},
        {"values": values[:3]},
        {"ranking": labels},
        dict(zip(("up", "down", "left", "right"), values, strict=True)),
    ]


def invent_pairs() -> tuple[list[str], list[dict[str, Any]]]:
    """Distinct predictions, each with a gold of its own: half right, a third fenced, 3% not plain JSON."""
    rng = random.Random(0)
    predictions, rows = [], []
    for index in range(PAIRS):
        shape = index % 7
        gold = invent_answers(rng)[shape]
        said = gold if rng.random() < 0.5 else invent_answers(rng)[shape]
        frame = rng.choice(["Question {}: {}", "Row {} decides it.\n```json\n{}\n```", "<think>{}</think>{}"])
        predictions.append(frame.format(index, repr(said) if rng.random() < 0.03 else json.dumps(said)))
        rows.append(
            {
                "answer": json.dumps(gold),
                "family": f"family_{shape % 5}",
                "subtask": f"subtask_{index % 21}",
                "markup": rng.choice(["none", "bold", "highlight", "underline"]),
                "variant": "original",
                "table_id": f"table_{index // 11}",
                "marked_values": ["1.0", "2.0"],
            }
        )
    return predictions, rows


def seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def main() -> None:
    predictions, rows = invent_pairs()
    answers = [row["answer"] for row in rows]
    with tempfile.TemporaryDirectory() as cache:
        ours = hb.load_metric(cache_dir=cache)
        jobs = {
            "do-nothing metric": (DoNothing(cache_dir=cache), answers),
            "answer strings": (ours, answers),
            "rows": (ours, rows),
            "a Dataset": (ours, datasets.Dataset.from_list(rows)),
        }
        best = dict.fromkeys(jobs, float("inf"))
        for _ in range(REPEATS):
            for name, (metric, references) in jobs.items():
                job = partial(metric.compute, predictions=predictions, references=references)
                best[name] = min(best[name], seconds(job))
    for name, taken in best.items():
        print(f"{name:18} {taken:.2f} s  {taken / best['do-nothing metric']:.1f}x")

    timings = []
    for before, after in FRAMES:
        for loop in LOOPS:
            output = before + loop * (MEGABYTE // len(loop)) + after
            timings.append((seconds(partial(hb.judge, output, '{"value": "1"}')), before, loop))
    print(f"slowest of {len(timings)} degenerate megabytes:")
    for taken, before, loop in sorted(timings, reverse=True)[:5]:
        print(f"  {taken:.2f} s  {before!r} + {loop!r} repeated")


if __name__ == "__main__":
    main()
