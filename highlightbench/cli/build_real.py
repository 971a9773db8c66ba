"""`highlightbench build real`: published tables, from the standard list or from the user's LaTeX."""

import argparse
import json
import os
import sys
from pathlib import Path

from . import Commands, counts_in_words, positive_int

_LISTED_REASONS = 20


def add_config(configs: Commands) -> None:
    parser = configs.add_parser(
        "real",
        help="published tables with their authors' own markups (needs TeX)",
        description="Downloads and builds the standard subset, or builds a test set from your own LaTeX.",
    )
    origin = parser.add_mutually_exclusive_group()
    origin.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="PATH",
        help="a paper's folder, main file, zip or tarball, or a folder of papers",
    )
    origin.add_argument(
        "--mirror", metavar="URL", help="a server with the paths of raw.githubusercontent.com"
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="default: where `--config real` looks, or highlightbench-real with --from",
    )
    parser.add_argument("--replace", action="store_true", help="delete the set that the folder holds")
    parser.add_argument(
        "--workers",
        type=positive_int,
        default=min(8, os.cpu_count() or 1),
        metavar="N",
        help="tables typeset at once (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.set_defaults(handler=_build)


def _build(arguments: argparse.Namespace) -> int:
    from ..build.real.builder import build_from, build_standard
    from ..build.real.download import GITHUB
    from ..build.real.standard import StandardList

    standard = StandardList.read()
    if arguments.source:
        summary = build_from(arguments.source, arguments.out, arguments.workers, standard, arguments.replace)
    else:
        summary = build_standard(
            arguments.out, arguments.workers, standard, arguments.mirror or GITHUB, arguments.replace
        )
    print(json.dumps(summary, ensure_ascii=False) if arguments.json else _in_words(summary))
    if arguments.source or summary["standard"]:
        return 0
    again = " with --replace" if arguments.out else ""
    counts = ", ".join(f"{count} {kind}" for kind, count in summary["differences"].items())
    print(
        f"highlightbench: this is not the standard subset (tables: {counts}), so `--config real` will not "
        f"use it. Run again{again} to resume failed downloads. The list was made with pdfTeX "
        f"{standard.tex}; this is {summary['tex']}.",
        file=sys.stderr,
    )
    return 1


def _in_words(summary: dict) -> str:
    from ..build.real.left_out import LeftOut
    from ..build.real.output import RECORD_NAME

    lines = [f"Left out: {LeftOut(**entry)}" for entry in summary["left_out"][:_LISTED_REASONS]]
    if len(summary["left_out"]) > len(lines):
        lines.append(f"Left out: {len(summary['left_out']) - len(lines)} more")
    if unprinted := len(summary["not_printed"]):
        lines.append(
            f"Not built, since the paper does not print them: {unprinted} of the tables in its source"
        )
    for split, counts in summary["splits"].items():
        lines.append(f"{split}: {counts_in_words(counts)}")
    kind = "The standard subset" if summary["standard"] else "This set, which is not the standard subset,"
    lines.append(f"{kind} is in {summary['folder']}; {RECORD_NAME} there lists all that was left out.")
    if "standard_folder" in summary:
        lines.append(
            f"It holds every standard table, so `--config real` is built too: {summary['standard_folder']}"
        )
    return "\n".join(lines)
