"""Finished runs' scores beside those of guessing on the same rows, with 95% intervals clustered by table.

python benchmarks/beside_guessing.py RUN [RUN ...] [--by variant]
"""

import argparse
import json
from collections import Counter

from shortcuts import chance

import highlightbench as hb


def line(name: str, rows: list[dict], replies: dict[str, str]) -> str:
    scores = hb.score([replies[row["id"]] for row in rows], rows)
    # The best that one fixed answer for each reply shape can do, chosen with the gold in hand.
    counts = Counter(row["answer"] for row in rows)
    constant = sum({tuple(json.loads(gold)): n for gold, n in reversed(counts.most_common())}.values())
    return (
        f"{name:<32}{len(rows):>5}{scores['exact_match']:>8.1%}"
        f" ({scores['ci_low']:.1%} to {scores['ci_high']:.1%})"
        f"  guessing {chance(rows)['exact_match']:.1%}  one answer {constant / len(rows):.1%}"
        f"  format errors {scores['format_error_rate']:.1%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs", nargs="+")
    parser.add_argument("--by", default="family", choices=["family", "subtask", "markup", "variant"])
    given = parser.parse_args()
    for folder in given.runs:
        run = hb.open_run(folder)
        rows, replies = run.load_rows(), {answer.id: answer.prediction for answer in run.answers}
        print(line(run.path.name, rows, replies))
        for name in sorted({row[given.by] for row in rows}):
            print(line(f"  {name}", [row for row in rows if row[given.by] == name], replies))


if __name__ == "__main__":
    main()
