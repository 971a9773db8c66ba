"""Numbers and markups read from tables whose digits are 5 to 7 pixels high, set by pdflatex and Chromium.

python -m benchmarks.reader_small_print --seed 2 --tables 120
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import gettempdir

from tqdm import trange

from benchmarks.reader_real import report, tally
from benchmarks.reader_typesetters import small_sample


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2, help="the reader was developed on seed 1")
    parser.add_argument("--tables", type=int, default=120)
    parser.add_argument("--images", type=Path, default=Path(gettempdir(), "highlightbench-small-print"))
    arguments = parser.parse_args()
    slices: dict[str, Counter] = defaultdict(Counter)
    for index in trange(arguments.tables, disable=None):
        path, gold = small_sample(arguments.seed, index, arguments.images)
        counts = tally(path.read_bytes(), gold)
        for name in ("all", f"{path.stem[-1]} pixels", path.suffix):
            slices[name] += counts
    for name, counts in sorted(slices.items()):
        report(name, counts)


if __name__ == "__main__":
    main()
