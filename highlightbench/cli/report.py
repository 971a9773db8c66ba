"""`highlightbench report`: one page for one or more runs."""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from . import Commands

if TYPE_CHECKING:
    from ..report import Report
    from ..report.contents import Summary
    from ..run.folder import Run
    from ..run.questions import Row

_PAGE = "report.html"


def add_command(commands: Commands) -> None:
    parser = commands.add_parser(
        "report",
        help="write one HTML page for one or more runs",
        description="Write one self-contained page that shows where the models fail.",
    )
    parser.set_defaults(handler=_report)
    add = parser.add_argument
    add("runs", nargs="+", type=Path, metavar="RUN", help="a run folder")
    add(
        "--out",
        type=Path,
        metavar="FILE|DIR",
        help=f"default: {_PAGE}, in the run's folder if there is one run",
    )
    add("--figures", action="append", default=[], choices=["png", "pdf"], help="also save every figure")
    add("--tables", action="append", default=[], choices=["markdown", "latex"], help="also save every table")
    add("--json", action="store_true", help="print the findings and the files' paths as JSON")


def write_own_page(
    runs: Sequence["Run"], rows: Sequence[Sequence["Row"]] | None = None, page: Path | None = None
) -> "Report":
    """What a command calls once it has finished its runs. By default the page goes in the first."""
    from ..report import build_report, write_page

    report, page = build_report(runs, rows), page or runs[0].path / _PAGE
    write_page(report, page)
    print(f"Report: {page}", file=sys.stderr)
    return report


def _report(arguments: argparse.Namespace) -> None:
    from ..files import write_own_files
    from ..report import build_report, diagnosis_in_words, write_page
    from ..run.folder import open_run

    folders = list({folder.resolve(): folder for folder in arguments.runs}.values())
    report = build_report([open_run(folder) for folder in folders])
    page = arguments.out or (folders[0] if len(folders) == 1 else Path())
    if page.is_dir() or not page.suffix:
        page /= _PAGE
    write_page(report, page)
    folder = page.with_name(f"{page.stem}-exhibits")
    files = {
        folder / name: file for name, file in _exhibit_files(report, arguments.figures, arguments.tables)
    }
    write_own_files(files)
    if arguments.json:
        runs = [_as_json(summary) for summary in report.summaries]
        print(json.dumps({"page": str(page), "files": list(map(str, files)), "runs": runs}, indent=2))
        return
    print(*diagnosis_in_words(report), sep="\n", end="\n\n")
    print(f"Report: {page}" + (f"\n{len(files)} figures and tables: {folder}" if files else ""))


def _as_json(summary: "Summary") -> dict[str, object]:
    sentences = [f"{found.claim} {found.evidence}" for found in summary.findings] or [summary.verdict]
    reaches = [f"Its reach on {found.dial} is {found.number}: {found.words}." for found in summary.reaches]
    return {
        "name": summary.result.name,
        "subset": summary.result.subset,
        "findings": list(filter(None, [*summary.cautions, *sentences, *reaches])),
        "topics": [found.topic for found in summary.findings],
    }


def _exhibit_files(report: "Report", figures: list[str], tables: list[str]) -> Iterator[tuple[str, bytes]]:
    from ..report.tables import to_latex, to_markdown

    for exhibit in report.exhibits:
        for suffix in dict.fromkeys(figures):
            from ..report.figures import figure_file

            yield f"{exhibit.name}.{suffix}", figure_file(exhibit, suffix)
        for name, suffix, write in (("markdown", "md", to_markdown), ("latex", "tex", to_latex)):
            if name in tables:
                yield f"{exhibit.name}.{suffix}", write(exhibit).encode(errors="replace")
