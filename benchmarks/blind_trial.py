"""A sample of the ladder for a model that answers in one look, and the scores of its replies.

Usage: python benchmarks/blind_trial.py prepare FOLDER [--seed N]
       python benchmarks/blind_trial.py score [REPLIES.jsonl ...] [--seed N] [--misses]

The folder gets pictures and questions under names that give nothing away, and no gold. A reply is a line
with an `id` and a `prediction`. With no file, `score` reads the published trial beside this script.
"""

import argparse
import json
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from random import Random

import highlightbench as hb
from highlightbench.build.ladder.tables import ladder_table
from highlightbench.build.recipe import SEED
from highlightbench.build.synthetic.tables import Table
from highlightbench.dials import DIALS

LEVELS = (1, 4, 6)
QUESTIONS_A_RUNG = 20


def sample(seed: int) -> Iterator[tuple[str, Table]]:
    """Each rung's first tables, until they hold enough questions, in a random order."""
    tables = []
    for dial, level in product(DIALS, LEVELS):
        rung: list[Table] = []
        while sum(len(table.questions) for table in rung) < QUESTIONS_A_RUNG:
            rung.append(ladder_table("test", seed, dial, level, len(rung)))
        tables += rung
    Random(seed).shuffle(tables)
    yield from ((f"{number:03d}", table) for number, table in enumerate(tables))


def prepare(folder: Path, seed: int) -> None:
    folder.mkdir(parents=True)
    for name, table in sample(seed):
        table.image.save(folder / f"{name}.png")
        asked = (f"[{name}-{number}] {question.text}\n" for number, question in enumerate(table.questions))
        (folder / f"{name}.txt").write_text("\n".join(asked), encoding="utf-8")


def score(files: list[Path], seed: int, misses: bool) -> None:
    lines = (json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines())
    replies = {line["id"]: line["prediction"] for line in lines}
    rows = {f"{name}-{n}": row for name, table in sample(seed) for n, row in enumerate(table.rows(None))}
    predictions = [json.dumps(replies[id]) for id in rows]
    scores = hb.score(predictions, list(rows.values()))
    print("| Dial |", " | ".join(f"Level {level}" for level in LEVELS), "|\n|" + " --- |" * (len(LEVELS) + 1))
    for dial in DIALS:
        print(f"| `{dial}` |", " | ".join(f"{scores[f'ladder/{dial}/{level}']:.0%}" for level in LEVELS), "|")
    for (id, row), prediction in zip(rows.items(), predictions, strict=True):
        if misses and not hb.judge(prediction, row["answer"]).correct:
            print(id, row["variant"], row["subtask"], "said", prediction, "gold", row["answer"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["prepare", "score"])
    parser.add_argument("paths", type=Path, nargs="*", default=[Path(__file__).with_suffix(".jsonl")])
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    if arguments.action == "prepare":
        prepare(arguments.paths[0], arguments.seed)
    else:
        score(arguments.paths, arguments.seed, arguments.misses)
