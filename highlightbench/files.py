"""Reading and writing files at paths that a user chose, without replacing anything of theirs."""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from .errors import InputError
from .loading import cache_folder


def read_json_object(file: Path) -> dict[str, Any]:
    try:
        value = json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not JSON: {error}") from error
    if not isinstance(value, dict):
        raise InputError(f"{file} must hold a JSON object")
    return value


def write_own_files(contents: Mapping[Path, bytes]) -> None:
    """Writes every file, and its folder. If one would replace a file that we did not write, writes none.

    A CSV or JSON file has no place for a mark of ours, so the cache folder keeps a hash of what was written
    at each path. A file that the user has edited since is theirs.
    """
    for path, content in contents.items():
        if path.exists() and not _is_replaceable(path, content):
            raise InputError(
                f"{path} exists, and is not as highlightbench wrote it, so it was left alone: "
                "give another name, or delete it"
            )
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_files({path.resolve(): content})
        with suppress(OSError):  # With a read-only cache, the file is merely not replaced next time.
            receipt = _receipt(path)
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.write_bytes(_digest(content))


def replace_files(contents: Mapping[Path, bytes]) -> None:
    """Puts the files in place in order, once all are on the disk, so that a full disk spoils no old one."""
    drafts = {path: path.with_name(f".{path.name}.draft") for path in contents}
    try:
        for path, draft in drafts.items():
            with draft.open("wb") as file:
                file.write(contents[path])
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _is_replaceable(path: Path, content: bytes) -> bool:
    if not path.is_file():
        return False
    if not path.stat().st_size:  # As `mktemp` leaves it.
        return True
    with path.open("rb") as file:
        present = hashlib.file_digest(file, "sha256").digest()
    receipt = _receipt(path)
    return present == _digest(content) or (receipt.is_file() and present == receipt.read_bytes())


def _receipt(path: Path) -> Path:
    return cache_folder() / "written" / _digest(os.fsencode(path.resolve())).hex()[:32]


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()
