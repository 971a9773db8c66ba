"""`highlightbench ask`: a question about the table in an image."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from . import Commands

if TYPE_CHECKING:
    from ..pipeline.solve import Result
    from ..run.pipeline_backend import BackendPlanner

_CELLS_SHOWN = 8


def add_command(commands: Commands) -> None:
    parser = commands.add_parser(
        "ask",
        help="ask a question about the table in an image",
        description="Prints the answer as JSON. With no answer, prints null, says why, and exits with 1.",
    )
    parser.set_defaults(handler=_ask)
    add = parser.add_argument
    add("image", type=Path, metavar="IMAGE")
    add("question", metavar="QUESTION", help="in your own words")
    add("--trace", action="store_true", help="also print the route, its slots, and each step of the plan")
    add("--picture", type=Path, metavar="FILE", help="write a .png that shows the cells used")
    add("--json", action="store_true", help="print the answer, the reason for none, and the whole trace")
    add_planner_options(parser)


def add_planner_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("a planner for questions that the pipeline is unsure of").add_argument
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
    from ..images import open_image
    from ..pipeline.solve import ask
    from ..table.overlay import draw_cells

    image, picture = open_image(arguments.image), arguments.picture
    if picture and picture.suffix.lower() != ".png":
        raise InputError(f"cannot write {picture}: --picture takes a name that ends in .png")
    if picture and picture.exists() and picture.samefile(arguments.image):
        raise InputError(f"{picture} is the image itself: give the picture another name")
    result = ask(image, arguments.question, open_planner(arguments))
    whole = {"answer": result.answer, "reason": result.reason, "trace": result.trace}
    print(json.dumps(whole if arguments.json else result.answer, ensure_ascii=False))
    if arguments.trace and not arguments.json:
        print(_trace_as_text(result))
    for caveat in result.caveats:
        print(f"Note: {caveat}", file=sys.stderr)
    if result.answer is None:
        print(f"No answer: {result.reason}", file=sys.stderr)
        return 1
    if picture:
        picture.parent.mkdir(parents=True, exist_ok=True)
        draw_cells(image, result.graph, result.cells).save(picture)
        print(f"Wrote {picture}", file=sys.stderr)
    return 0


def _trace_as_text(result: "Result") -> str:
    trace, graph = result.trace, result.graph
    gate = ", ".join(f"{name} {trace[name]}" for name in ("stage", "confidence", "margin"))
    lines = [
        f"table  {len(graph.data_rows)} rows and {len(graph.data_columns)} columns of data",
        f"route  {trace['route']} ({gate})",
        f"slots  {json.dumps(trace['slots'], ensure_ascii=False)}",
    ]
    if trace["planned_by"] == "llm":
        lines.append("plan   the planner's, as the router was unsure")
    for step in trace["steps"]:
        texts = [graph.at(*position).text for position in step["cells"]]
        cells = json.dumps(texts, ensure_ascii=False) if len(texts) <= _CELLS_SHOWN else f"{len(texts)} cells"
        outcome = cells if step["result"] is None else json.dumps(step["result"])
        lines.append(f"step   {json.dumps(step['step'], ensure_ascii=False)} -> {outcome}")
    return "\n".join(lines)
