"""`highlightbench ask`: a question about a table in an image or a PDF."""

import argparse
import io
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from . import Commands
from .read import add_source_options

if TYPE_CHECKING:
    from ..pipeline.solve import Result
    from ..run.pipeline_backend import BackendPlanner

_CELLS_SHOWN = 8


def add_command(commands: Commands) -> None:
    parser = commands.add_parser(
        "ask",
        help="ask a question about a table in an image or a PDF",
        description="Prints the answer as JSON. With no answer, prints null, says why, and exits with 1.",
    )
    parser.set_defaults(handler=_ask)
    add_source_options(parser)
    add = parser.add_argument
    add("question", metavar="QUESTION", help="in your own words")
    add("--trace", action="store_true", help="also print the gate's figures and each step of the plan")
    add("--picture", type=Path, metavar="FILE", help="write a .png that shows the cells used")
    add("--json", action="store_true", help="print the answer, the reason for none, and the whole trace")
    add_planner_options(parser)


def add_planner_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "a planner for questions that the pipeline does not understand"
    ).add_argument
    add("--planner", metavar="MODEL", help="a Hub id, a folder, or the model's name at --planner-endpoint")
    add("--planner-endpoint", metavar="URL", help="an OpenAI-compatible address")


def open_planner(arguments: argparse.Namespace) -> "BackendPlanner | None":
    if not arguments.planner:
        if arguments.planner_endpoint:
            raise InputError("--planner-endpoint needs --planner, the model's name on that server")
        return None
    from ..run.pipeline_backend import BackendPlanner

    return BackendPlanner(arguments.planner, arguments.planner_endpoint)


def _ask(arguments: argparse.Namespace) -> int:
    from ..files import write_own_files
    from ..pipeline.read import read
    from ..pipeline.solve import ask
    from ..table.overlay import draw_cells

    picture = arguments.picture
    if picture and picture.suffix.lower() != ".png":
        raise InputError(f"cannot write {picture}: --picture takes a name that ends in .png")
    reading = read(arguments.file, arguments.page, arguments.table)
    result = ask(reading, arguments.question, open_planner(arguments))
    whole = {"answer": result.answer, "reason": result.reason, "trace": result.trace}
    print(json.dumps(whole if arguments.json else result.answer, ensure_ascii=False))
    if arguments.trace and not arguments.json:
        print(_trace_as_text(result))
    if result.meaning:
        print(f"Taken to mean: {result.meaning}", file=sys.stderr)
    for caveat in result.caveats:
        print(f"Note: {caveat}", file=sys.stderr)
    if result.answer is None:
        print(f"No answer: {result.reason}", file=sys.stderr)
        return 1
    if picture and reading.image:
        draw_cells(reading.image, result.graph, result.cells).save(png := io.BytesIO(), "PNG")
        write_own_files({picture: png.getvalue()})
        print(f"Wrote {picture}", file=sys.stderr)
    return 0


def _trace_as_text(result: "Result") -> str:
    trace, graph = result.trace, result.graph
    gate = ", ".join(f"{name} {trace[name]}" for name in ("stage", "confidence", "margin"))
    lines = [
        f"table  {len(graph.data_rows)} rows and {len(graph.data_columns)} columns of data",
        f"gate   {gate}",
    ]
    if trace["planned_by"] == "llm":
        lines.append("plan   the planner's, as the router did not understand")
    for step in trace["steps"]:
        texts = [graph.at(*position).text for position in step["cells"]]
        is_shown = len(texts) <= _CELLS_SHOWN and all(-1 not in position for position in step["cells"])
        cells = json.dumps(texts, ensure_ascii=False) if is_shown else f"{len(texts)} cells"
        outcome = cells if step["result"] is None else json.dumps(step["result"])
        lines.append(f"step   {json.dumps(step['step'], ensure_ascii=False)} -> {outcome}")
    return "\n".join(lines)
