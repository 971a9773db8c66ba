"""Finding the papers in a folder or an archive."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from ...errors import InputError
from .archives import SUFFIXES, is_archive, unpack
from .credits import Credit, stated_credit, stated_facts
from .encodings import declared_encoding, read_source
from .latex import INPUT, blanked, input_name
from .left_out import LeftOut

PREAMBLE_STEMS = ("preamble", "macros")
_CLASS = re.compile(r"\\documentclass\s*(?:\[[^\]]{0,2000}\])?\s*\{([^}]{0,200})\}")


@dataclass(frozen=True)
class Paper:
    """Nothing outside `folder` is read. `mains` are one main file, or `loose` files with no class."""

    name: str
    folder: Path
    mains: tuple[Path, ...]
    credit: Credit | None = None
    loose: bool = False

    @cached_property
    def encoding(self) -> str | None:
        beside = sorted(self.mains[0].parent.iterdir())
        shared = [path for path in beside if path.suffix in (".tex", ".sty", ".cls") and self.holds(path)]
        return declared_encoding([*self.mains, *shared])

    @property
    def stated_packages(self) -> list[str]:
        stated = stated_facts(self.mains[0].parent).get("packages")
        return [str(name) for name in stated] if isinstance(stated, list) else []

    def holds(self, path: Path) -> bool:
        return _is_file_in(path, self.folder)

    def read(self, path: Path) -> str:
        return read_source(path, self.encoding)

    def find_input(self, name: str, caller: Path) -> Path | None:
        """The file that `\\input{name}` means in the file `caller`."""
        folders = (self.mains[0].parent, caller.parent, self.folder)
        paths = [folder / (name + suffix) for folder in folders for suffix in (".tex", "")]
        return next(filter(self.holds, paths), None)


def find_papers(path: Path, scratch: Path) -> tuple[list[Paper], list[LeftOut]]:
    """The papers in a main file, an archive, a folder, or a folder of these, and what was passed over.

    Archives are unpacked under `scratch`.
    """
    if path.is_file() and not is_archive(path):
        path = path.resolve()
        loose = not _document_class(path, path.parent)
        return [Paper(_slug(path.stem), path.parent, (path,), stated_credit(path.parent), loose)], []
    if not path.exists():
        raise InputError(f"{path} is not a folder, an archive or a .tex file")
    top = (unpack(path, scratch) if path.is_file() else path).resolve()
    found = list(_papers_in(top, top, top, None if path.is_file() else scratch))
    passed_over = [entry for entry in found if isinstance(entry, LeftOut)]
    if len(passed_over) == len(found):
        raise InputError(f"{path} holds no .tex file" + "".join(f"\n  {entry}" for entry in passed_over[:10]))
    return [entry for entry in found if isinstance(entry, Paper)], passed_over


def _papers_in(folder: Path, boundary: Path, top: Path, scratch: Path | None) -> Iterator[Paper | LeftOut]:
    """With no `scratch`, archives are not opened."""
    entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith((".", "__MACOSX")))
    files = [entry for entry in entries if entry.suffix.lower() == ".tex" and _is_file_in(entry, boundary)]
    named = {file: _input_names(file) for file in files}
    inputs = {name for file, names in named.items() for name in names if name != PurePosixPath(file.stem)}
    files = [file for file in files if PurePosixPath(file.stem) not in inputs] or files
    classes = {file: _document_class(file, boundary) for file in files}
    # Beside a paper, a file of the `standalone` or `subfiles` class is a part of it, in use or not.
    mains = [file for file in files if classes[file] not in (None, "subfiles", "standalone")]
    mains = mains or [file for file in files if classes[file] == "standalone"]
    name = "/".join(folder.relative_to(top).parts) or folder.name
    for main in mains:
        label = name if len(mains) == 1 else f"{name}/{main.stem}"
        yield Paper(_slug(label), boundary, (main,), stated_credit(folder))
    if mains:
        return
    if files:
        files.sort(key=lambda file: (file.stem not in PREAMBLE_STEMS, len(file.name), file.name))
        yield Paper(_slug(name), boundary, tuple(files), stated_credit(folder), loose=True)
    own_folders = {name.parts[0] for name in inputs if len(name.parts) > 1}
    for entry in entries:
        is_packed = entry.is_file() and entry.name.lower().endswith(SUFFIXES)
        if not entry.resolve().is_relative_to(boundary):
            if entry.is_dir() or is_packed or entry.suffix.lower() == ".tex":
                yield LeftOut(_slug(name), entry.name, "it is a link that leads out of the folder")
        elif entry.is_dir() and not entry.is_symlink() and entry.name not in own_folders:
            yield from _papers_in(entry, entry if folder == top else boundary, top, scratch)
        elif is_packed and scratch and folder == top:
            try:
                unpacked = unpack(entry, scratch / entry.name).resolve()
                yield from _papers_in(unpacked, unpacked, unpacked, None)
            except InputError as error:
                yield LeftOut(_slug(entry.name), "all tables", str(error))


def _input_names(path: Path) -> list[PurePosixPath]:
    names = map(input_name, INPUT.finditer(blanked(read_source(path))))
    return [PurePosixPath(name.removesuffix(".tex")) for name in names]


def _document_class(path: Path, boundary: Path) -> str | None:
    """The class that a file loads, itself or through the first file that it inputs."""
    first = [path.parent / f"{name}.tex" for name in _input_names(path)[:1]]
    for file in [path, *(file for file in first if _is_file_in(file, boundary))]:
        if match := _CLASS.search(blanked(read_source(file))):
            return match[1].strip() if file == path or match[1] not in ("standalone", "subfiles") else None
    return None


def _slug(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.lower()).strip("-") or "paper"


def _is_file_in(path: Path, folder: Path) -> bool:
    try:
        return path.is_file() and path.resolve().is_relative_to(folder.resolve())
    except OSError:  # The name is too long to be a file's.
        return False
