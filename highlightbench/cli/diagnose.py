"""`highlightbench diagnose`: why a model fails, and on which markup."""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from . import Commands, counts_in_words, positive_int
from .model import add_model_options, open_backend

if TYPE_CHECKING:
    from ..run.backend import Backend
    from ..run.endpoint import EndpointBackend
    from ..run.questions import Questions

_CONFIGS = ("diagnostic", "counterfactual", "ladder")


def add_command(commands: Commands) -> None:
    parser = commands.add_parser(
        "diagnose",
        help="find why a model fails, and on which markup",
        description=f"Runs the configs {', '.join(_CONFIGS)} with one load of the model, prints what it "
        "loses to each cause, and writes one page. The same command resumes.",
    )
    parser.set_defaults(handler=_diagnose)
    add = parser.add_argument
    add("--limit", type=positive_int, metavar="N", help="a sample of at most N rows from each config")
    add("--out", type=Path, metavar="DIR", help="holds the three runs and the page (default: under runs/)")
    add("--json", action="store_true", help="print the findings and each config's scores as JSON")
    add_model_options(parser, default_decode="schema, unless the model thinks")


def _diagnose(arguments: argparse.Namespace) -> None:
    from ..report import diagnosis_in_words
    from ..run.placement import RUNS, folder_name
    from ..run.processes import launched_processes
    from ..run.questions import load_questions
    from ..run.several import count_each, part_folders, run_each
    from .report import write_own_page
    from .scores import print_notes

    parts = [load_questions(config).select(arguments.limit, spread=True) for config in _CONFIGS]
    folders = part_folders(parts, arguments.out)
    with launched_processes() as processes:
        backend = open_backend(arguments, "auto")
        if processes.index == 0:
            is_undecided = _resume_decode(backend, parts, folders, arguments)
            _say(_workload_in_words(parts, count_each(backend, parts, folders, arguments.max_pixels)))
            _say(_choose_decode(backend, parts[0], arguments, is_undecided))
        if endpoint := _as_endpoint(backend):
            endpoint.set_decoding(processes.from_main(endpoint.decoding))
        runs = run_each(backend, parts, folders, "image", arguments.max_pixels, processes)
    if not runs:
        return
    holder = arguments.out or RUNS / folder_name(runs[0].path.name.replace("diagnostic-test", "diagnosis"))
    report = write_own_page(runs, [part.rows for part in parts], holder / "report.html")
    findings = diagnosis_in_words(report)
    print_notes(runs)
    if arguments.json:
        scores = {config: run.scores for config, run in zip(_CONFIGS, runs, strict=True)}
        print(json.dumps({"findings": findings, "page": str(holder / "report.html"), **scores}, indent=2))
    else:
        print(*findings, sep="\n")


def _workload_in_words(parts: Sequence["Questions"], counts: Sequence[int]) -> str:
    each = ", ".join(f"{count:,} of {part.config}" for part, count in zip(parts, counts, strict=True))
    rows = sum(len(part.rows) for part in parts)
    saved = f" Rows that repeat a prompt or are answered already: {rows - sum(counts):,} of {rows:,}."
    return (
        f"Asking {counts_in_words({'questions': sum(counts)})}: {each}.{saved if sum(counts) < rows else ''}"
    )


def _resume_decode(
    backend: "Backend",
    parts: Sequence["Questions"],
    folders: Sequence[Path | None],
    arguments: argparse.Namespace,
) -> bool:
    """Gives an endpoint the decoding of a diagnosis that was begun. True if it is still to be chosen."""
    from ..run.runner import earlier_answers

    endpoint = _as_endpoint(backend)
    if not endpoint or arguments.decode or arguments.thinking == "on":
        return False
    endpoint.fit_token_cap(parts[0].longest_answer)
    for decode in ("schema", "free"):
        endpoint.set_decoding(replace(endpoint.decoding, decode=decode))
        if earlier_answers(endpoint, parts[0], folders[0], arguments.max_pixels):
            return False
    return True


def _choose_decode(
    backend: "Backend", first: "Questions", arguments: argparse.Namespace, is_undecided: bool
) -> str:
    """Says which decoding is used and why, after trying the server if that is not yet known."""
    from ..run.conditions import make_groups

    endpoint = _as_endpoint(backend)
    if backend.kind == "pipeline":
        return "The pipeline writes its own JSON, so no schema is needed."
    if arguments.decode:
        reason = "that was asked for"
    elif endpoint and is_undecided:
        reason = endpoint.choose_decode(make_groups(first.rows, "image", arguments.max_pixels)[0])
    elif endpoint and arguments.thinking != "on":
        reason = "the earlier answers were made so"
    else:
        reason = "the model does not think" if "decode" in backend.settings else "the model thinks first"
    return f"Using --decode {backend.settings.get('decode', 'free')}, as {reason}."


def _as_endpoint(backend: "Backend") -> "EndpointBackend | None":
    # By its kind, since importing the class needs the openai package.
    return cast("EndpointBackend", backend) if backend.kind == "endpoint" else None


def _say(message: str) -> None:
    print(message, file=sys.stderr)
