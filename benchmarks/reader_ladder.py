"""Whether the ladder can be solved from its pixels: the gold plans, run on the tables that the reader sees.

python -m benchmarks.reader_ladder
"""

import json
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from statistics import fmean

from tqdm import tqdm

import highlightbench as hb
from highlightbench.dials import DIALS, LEVELS

_read = lru_cache(1)(hb.read_table)


def is_solved(row: dict) -> bool:
    with suppress(hb.InputError, hb.Unanswerable):
        answer = hb.execute(hb.Plan.from_json(row["plan"]), _read(row["image"]["bytes"])).answer
        return hb.judge(json.dumps(answer), row["answer"]).correct
    return False


def main() -> None:
    verdicts = defaultdict(list)
    for row in tqdm(
        hb.load_dataset("ladder", split="test").with_format("arrow")[:].to_pylist(), disable=None
    ):
        verdicts[row["variant"]].append(is_solved(row))
    print(f"{'':10}" + "".join(f"{level:8}" for level in LEVELS))
    for dial in DIALS:
        print(f"{dial:10}" + "".join(f"{fmean(verdicts[f'{dial}-{level}']):8.1%}" for level in LEVELS))
    print(f"{sum(map(sum, verdicts.values()))} of {sum(map(len, verdicts.values()))} questions")


if __name__ == "__main__":
    main()
