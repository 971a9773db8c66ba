"""The `highlightbench` command.

Each command is a module here with `add_command(commands)`, which registers a parser and sets its
`handler`. Handlers import what they need when called, so that `--help` stays instant.
"""

import argparse
import codecs
import io
import json
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import TypeAlias

from ..errors import InputError

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

_COMMANDS: list[str] = [
    "run",
    "diagnose",
    "score",
    "report",
    "ask",
    "build",
    "read",
    "init",
    "publish",
    "export",
]


def positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number of 1 or more, not {text!r}")
    return int(text)


def counts_in_words(counts: Mapping[str, int]) -> str:
    """A split's size: "1 image, 11 questions"."""
    return ", ".join(f"{count:,} {noun[:-1] if count == 1 else noun}" for noun, count in counts.items())


def _as_json_escapes(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


def main(argv: Sequence[str] | None = None) -> int:
    # A pipe on Windows is cp1252, which has no arrows. Escaped in this way, printed JSON keeps its meaning.
    codecs.register_error("json_escapes", _as_json_escapes)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="json_escapes")
    parser = argparse.ArgumentParser(
        prog="highlightbench", description="Evaluate vision-language models on marked-up tables."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _COMMANDS:
        import_module(f".{name}", __name__).add_command(commands)
    arguments = parser.parse_args(argv)
    try:
        return arguments.handler(arguments) or 0
    except (InputError, OSError) as error:
        print(f"highlightbench: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("highlightbench: interrupted", file=sys.stderr)
        return 130
