"""Which folder a run gets, and which earlier folders it may take answers from."""

import itertools
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..errors import InputError
from .folder import OtherRunError, RunFolder
from .questions import Row

RUNS = Path("runs")


def folder_name(*parts: str) -> str:
    # A file's name has at most 255 bytes.
    return re.sub(r"[^\w.-]+", "-", "-".join(parts)).encode()[:200].decode(errors="ignore")


def default_folders() -> list[Path]:
    return sorted(file.parent for file in RUNS.glob("*/run.json"))


def claim_run_folder(
    out: Path | None, info: dict[str, Any], rows: Sequence[Row], claims: ExitStack
) -> RunFolder:
    """`out`, or else the first default folder that holds no other run. `claims` holds its lock."""
    if out:
        try:
            return claims.enter_context(RunFolder.claim(out, info, rows))
        except OtherRunError as error:
            raise InputError(f"{error}. They are untouched: give another --out.") from None
    name = _default_name(info)
    for number in itertools.count(1):
        try:
            path = RUNS / (name if number == 1 else f"{name}-{number}")
            return claims.enter_context(RunFolder.claim(path, info, rows))
        except OtherRunError as error:
            print(f"{error}. Leaving it as it is.", file=sys.stderr)
    raise AssertionError


def _default_name(info: Mapping[str, Any]) -> str:
    data = info["data"]
    parts = [Path(info["model"]).name, Path(data["config"]).name, data["split"]]
    parts += [info["condition"]] if info["condition"] != "image" else []
    parts += ["schema"] if info["settings"].get("decode") == "schema" else []
    parts += [value for values in data.get("filters", {}).values() for value in values]
    parts += [f"{'sample' if data.get('spread') else 'first'}{data['limit']}"] if data["limit"] else []
    return folder_name(*parts)
