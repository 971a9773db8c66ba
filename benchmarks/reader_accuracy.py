"""The share of tables from other typesetters that are read with every body cell's text and markup right.

Needs pdflatex, pdftoppm, chromium and the fonts that docs/reading.md lists.

python -m benchmarks.reader_accuracy --seed 4 --tables 250
"""

import argparse
from collections import defaultdict
from pathlib import Path
from tempfile import gettempdir

from tqdm import trange

import highlightbench as hb
from benchmarks.reader_compare import body_faults, header_faults
from benchmarks.reader_typesetters import sample


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=4, help="the reader was developed on seeds 1 to 3")
    parser.add_argument("--tables", type=int, default=250)
    parser.add_argument("--images", type=Path, default=Path(gettempdir(), "highlightbench-typeset"))
    arguments = parser.parse_args()
    slices = defaultdict(list)
    for index in trange(arguments.tables, disable=None):
        path, gold = sample(arguments.seed, index, arguments.images)
        try:
            graph = hb.read_table(path)
            body, header = body_faults(graph, gold), header_faults(graph, gold)
        except hb.InputError as error:
            body = header = [str(error)]
        if body or header:
            print(path.name, "; ".join((body + header)[:3]))
        engine, dpi = path.stem.split("-")[2:]
        for name in ("all", engine, f"{dpi} dpi", path.suffix):
            slices[name].append((not body, not body and not header))
    print(f"\n{'':10}{'tables':>7}{'body':>8}{'with header':>13}")
    for name, results in sorted(slices.items()):
        body, whole = (sum(column) / len(results) for column in zip(*results, strict=True))
        print(f"{name:10}{len(results):7}{body:8.1%}{whole:13.1%}")


if __name__ == "__main__":
    main()
