"""`highlightbench report`: one page for one or more runs."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from . import Commands

if TYPE_CHECKING:
    from ..report import Report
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


def write_own_page(run: "Run", rows: Sequence["Row"]) -> None:
    """What a command calls once it has finished a run."""
    from ..report import build_report, write_page

    write_page(build_report([run], rows), run.path / _PAGE)
    print(f"Report: {run.path / _PAGE}", file=sys.stderr)


def _report(arguments: argparse.Namespace) -> None:
    from ..report import build_report, write_page
    from ..run.folder import open_run

    folders = list({folder.resolve(): folder for folder in arguments.runs}.values())
    report = build_report([open_run(folder) for folder in folders])
    page = arguments.out or (folders[0] if len(folders) == 1 else Path())
    if page.is_dir() or not page.suffix:
        page /= _PAGE
    write_page(report, page)
    folder = page.with_name(f"{page.stem}-exhibits")
    files = _save_exhibits(report, folder, arguments.figures, arguments.tables)
    runs = [
        {
            "name": summary.result.name,
            "subset": summary.result.subset,
            "findings": [
                *summary.cautions,
                *(f"{found.claim} {found.evidence}" for found in summary.findings),
            ],
        }
        for summary in report.summaries
    ]
    if arguments.json:
        print(json.dumps({"page": str(page), "files": list(map(str, files)), "runs": runs}, indent=2))
        return
    for run in runs:
        print(f"{run['name']} on {run['subset']}", *run["findings"], sep="\n  ", end="\n\n")
    print(f"Report: {page}" + (f"\n{len(files)} figures and tables: {folder}" if files else ""))


def _save_exhibits(report: "Report", folder: Path, figures: list[str], tables: list[str]) -> list[Path]:
    from ..report.tables import to_latex, to_markdown

    if figures or tables:
        folder.mkdir(exist_ok=True)
    files = []
    for exhibit in report.exhibits:
        for suffix in dict.fromkeys(figures):
            from ..report.figures import save_figure

            files.append(folder / f"{exhibit.name}.{suffix}")
            save_figure(exhibit, files[-1])
        for name, suffix, write in (("markdown", "md", to_markdown), ("latex", "tex", to_latex)):
            if name in tables:
                files.append(folder / f"{exhibit.name}.{suffix}")
                files[-1].write_text(write(exhibit), encoding="utf-8", errors="replace")
    return files
