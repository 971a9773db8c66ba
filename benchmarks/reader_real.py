"""Numbers and markups read from real tables: the `real` config's images, and crops of the published PDFs.

python -m benchmarks.reader_real [--split test] [--crops ../shared/corpus/images]

A crop's gold is that of the table in `real` that has the decimals of the LaTeX that its source.json names.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

import highlightbench as hb
from benchmarks.reader_compare import number_text
from highlightbench.table import Cell, Docgraph
from highlightbench.table.values import leading_number

_MARKUPS = ("bold", "underline", "highlight", "color")


def real_tables(split: str) -> dict[str, tuple[bytes, Docgraph]]:
    rows = hb.load_dataset("real", split=split).with_format("arrow")[:]
    tables = {row["table_id"]: row for row in rows.select(["table_id", "image", "docgraph"]).to_pylist()}
    return {
        name: (row["image"]["bytes"], Docgraph.from_json(row["docgraph"])) for name, row in tables.items()
    }


def crops(folder: Path, tables: dict[str, tuple[bytes, Docgraph]]) -> Iterator[tuple[bytes, Docgraph]]:
    for source in sorted(folder.glob("*/source.json")):
        for image in json.loads(source.read_text())["images"]:
            if not image.get("truth"):
                continue
            latex = source.parent / image["truth"]
            printed = _decimals(latex.read_text())
            for name, (_, gold) in tables.items():
                known = _decimals(" ".join(cell.text for cell in gold.cells))
                if latex.parent.name in name and (known & printed).total() > 0.9 * (known | printed).total():
                    yield (source.parent / image["file"]).read_bytes(), gold
                    break


def _decimals(text: str) -> Counter:
    return Counter(re.findall(r"\d*\.\d+", text))


def tally(image: bytes, gold: Docgraph) -> Counter:
    """Counts over the data cells that hold one number. One that is misread loses its markups too."""
    try:
        read = list(hb.read_table(image).cells)
    except hb.InputError:
        read = []
    true = [cell for cell in gold.data_cells if cell.number is not None]
    matcher = SequenceMatcher(None, *([number_text(cell) for cell in cells] for cells in (true, read)), False)
    partners = {
        start + step: read[other + step]
        for start, other, size in matcher.get_matching_blocks()
        for step in range(size)
    }
    counts = Counter(tables=1, numbers=len(true), read=len(partners))
    unmatched = [cell for cell in read if cell.number is not None and cell not in partners.values()]
    # The gold keeps a footnote mark in its text, and the space that TeX's mathematics puts in 93, 504.
    texts = (text for cell in gold.cells for text in (cell.text, cell.text.replace(", ", ",")))
    printed = {leading_number(text.lstrip("*†‡")) for text in texts}
    counts["silently wrong"] = sum(not cell.doubtful and cell.number not in printed for cell in unmatched)
    counts["in doubt"] = sum(cell.doubtful for cell in partners.values())
    for index, cell in enumerate(true):
        for markup in _MARKUPS:
            seen, wanted = getattr(partners.get(index, Cell(0, 0)), markup), getattr(cell, markup)
            counts.update({f"{markup} seen": bool(seen), f"{markup} true": bool(wanted)})
            counts[f"{markup} right"] += bool(seen) and seen == wanted
    return counts


def report(name: str, counts: Counter) -> None:
    share = counts["read"] / counts["numbers"]
    print(f"{name}: {counts['tables']} tables, {share:.2%} of {counts['numbers']} numbers read alone")
    print(f"  {counts['silently wrong']} silently wrong, {counts['in doubt']} right but in doubt")
    for markup in _MARKUPS:
        right, seen, true = (counts[f"{markup} {kind}"] for kind in ("right", "seen", "true"))
        score = f"{2 * right / (seen + true):.3f}, precision {right / max(seen, 1):.3f}" if true else "none"
        print(f"  {markup:10} F1 {score}  ({true} marked, {seen} seen, {right} right)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="validation")
    parser.add_argument("--crops", type=Path, help="a folder of papers, each with crops and a source.json")
    arguments = parser.parse_args()
    tables = real_tables(arguments.split)
    pairs = crops(arguments.crops, tables) if arguments.crops else tables.values()
    report("crops" if arguments.crops else arguments.split, sum((tally(*pair) for pair in pairs), Counter()))


if __name__ == "__main__":
    main()
