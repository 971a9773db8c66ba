"""A set of files in memory, and writing it into a user's folder without replacing any file there."""

from collections.abc import Mapping
from pathlib import Path
from uuid import uuid4

from ..errors import InputError

# Contents by relative path, with forward slashes.
Files = dict[str, bytes]


def under(folder: str, files: Mapping[str, bytes]) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def write_new(folder: Path, files: Mapping[str, bytes]) -> list[str]:
    """Writes the files that are not there yet, and returns their names.

    If any name is taken by something else, it writes nothing.
    """
    missing, taken = [], set()
    for name, content in files.items():
        path = folder / name
        taken |= {parent for parent in path.parents if _is_there(parent) and not parent.is_dir()}
        if not _is_there(path):
            missing.append(name)
        elif not (path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content):
            taken.add(path)
    if taken:
        raise InputError(
            f"nothing was written, because it would replace {', '.join(sorted(map(str, taken)))}. "
            "Move that away, or choose another folder."
        )
    for name in missing:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        # Half a file under the real name would pass for the user's own on the next try.
        draft = path.with_name(f".{uuid4().hex}.draft")
        try:
            draft.write_bytes(files[name])
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return missing


def _is_there(path: Path) -> bool:
    return path.is_symlink() or path.exists()
