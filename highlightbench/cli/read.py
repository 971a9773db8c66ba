"""`highlightbench read`: the table in an image, with its markups."""

import argparse
import sys
from pathlib import Path

from ..errors import InputError
from . import Commands

_SUFFIXES = (".json", ".csv", ".html", ".png")


def add_command(commands: Commands) -> None:
    parser = commands.add_parser(
        "read",
        help="read the table in an image, with its markups",
        description="Prints the table in an image, with **bold**, __underline__, [highlight], {text colour} "
        "and arrows.",
    )
    parser.add_argument("image", type=Path, metavar="IMAGE")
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


def _read(arguments: argparse.Namespace) -> None:
    from ..images import open_image
    from ..pipeline.read import read_table
    from ..table import exports
    from ..table.overlay import draw_docgraph

    image = open_image(arguments.image)
    for path in arguments.out:
        if path.suffix.lower() not in _SUFFIXES:
            raise InputError(f"cannot write {path}: --out takes a name that ends in {', '.join(_SUFFIXES)}")
        if path.exists() and path.samefile(arguments.image):
            raise InputError(f"{path} is the image itself: give the overlay another name")
    graph = read_table(image)
    print(graph.to_json() if arguments.json else exports.to_text(graph))
    for path in arguments.out:
        path.parent.mkdir(parents=True, exist_ok=True)
        match path.suffix.lower():
            case ".json":
                path.write_text(graph.to_json() + "\n", "utf-8")
            case ".csv":
                # Without the byte order mark, Excel garbles ± and arrows.
                path.write_text(exports.to_csv(graph), "utf-8-sig", newline="")
            case ".html":
                path.write_text(exports.to_html(graph), "utf-8")
            case _:
                draw_docgraph(image, graph).save(path)
        print(f"Wrote {path}", file=sys.stderr)
