"""`highlightbench read`: a table in an image or a PDF, with its markups."""

import argparse
import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from . import Commands, positive_int

if TYPE_CHECKING:
    from ..pipeline.read import Reading

_SUFFIXES = (".json", ".csv", ".html", ".png")


def add_command(commands: Commands) -> None:
    parser = commands.add_parser(
        "read",
        help="read a table in an image or a PDF, with its markups",
        description="Prints a table in an image or a PDF, with **bold**, __underline__, [highlight], "
        "{text colour} and arrows. If there are several tables and none is chosen, lists them.",
    )
    add_source_options(parser)
    parser.add_argument(
        "--out",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="also write a .json docgraph, a .csv, an .html page or a .png overlay; may be repeated",
    )
    parser.add_argument("--json", action="store_true", help="print the docgraph as JSON")
    parser.set_defaults(handler=_read)


def add_source_options(parser: argparse.ArgumentParser) -> None:
    """The file that holds a table, and the options that choose one of several."""
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a PDF, or an image of a table or of a page")
    add("--page", type=positive_int, metavar="N", help="look only at this page, counted from 1")
    add("--table", type=positive_int, metavar="N", help="the Nth table of the file, or of --page")


def _read(arguments: argparse.Namespace) -> None:
    from ..files import write_own_files
    from ..pipeline.read import read
    from ..table.exports import to_text

    for path in arguments.out:
        if path.suffix.lower() not in _SUFFIXES:
            raise InputError(f"cannot write {path}: --out takes a name that ends in {', '.join(_SUFFIXES)}")
        if path.exists() and arguments.file.exists() and path.samefile(arguments.file):
            raise InputError(f"{path} is the image itself: give the overlay another name")
    reading = read(arguments.file, arguments.page, arguments.table)
    write_own_files({path: _exported(reading, path.suffix.lower()) for path in arguments.out})
    print(reading.graph.to_json() if arguments.json else to_text(reading.graph))
    if doubts := sum(cell.doubtful for cell in reading.graph.cells):
        print(f"Note: the reader is unsure of {doubts} of the cells, and has marked them", file=sys.stderr)
    for path in arguments.out:
        print(f"Wrote {path}", file=sys.stderr)


def _exported(reading: "Reading", suffix: str) -> bytes:
    from ..table import exports
    from ..table.overlay import draw_docgraph

    match suffix:
        case ".json":
            return (reading.graph.to_json() + "\n").encode()
        case ".csv":
            # Without the byte order mark, Excel garbles ± and arrows.
            return exports.to_csv(reading.graph).encode("utf-8-sig")
        case ".html":
            return exports.to_html(reading.graph).encode()
    assert reading.image
    file = io.BytesIO()
    draw_docgraph(reading.image, reading.graph).save(file, "PNG")
    return file.getvalue()
