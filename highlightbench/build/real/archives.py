"""Unpacking a paper: a zip, a tarball, or the one gzipped file that arXiv serves for a short source."""

import gzip
import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from ...errors import InputError

MAX_MEMBERS = 10_000
MAX_UNPACKED_BYTES = 500_000_000
SUFFIXES = (".zip", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar", ".tgz", ".gz")
_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06", b"\x1f\x8b", b"BZh", b"\xfd7zXZ")
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)


def is_archive(path: Path) -> bool:
    """Goes by the content, since arXiv's downloads may have no suffix."""
    with path.open("rb") as file:
        head = file.read(262)
    return head.startswith(_SIGNATURES) or head.endswith(b"ustar")


def unpack(archive: Path, scratch: Path) -> Path:
    """Writes the archive's plain files under `scratch`, and returns the folder that holds the paper."""
    suffix = next((suffix for suffix in SUFFIXES if archive.name.lower().endswith(suffix)), "")
    folder = scratch / (archive.name[: len(archive.name) - len(suffix)].strip(".") or "paper")
    folder.mkdir(parents=True)
    room = MAX_UNPACKED_BYTES
    try:
        for name, content in _files(archive):
            target = folder.joinpath(*_safe_parts(archive, name))
            target.parent.mkdir(parents=True, exist_ok=True)
            with content, target.open("wb") as file:
                while chunk := content.read(1 << 20):
                    room -= len(chunk)
                    _check_size(archive, 0, MAX_UNPACKED_BYTES - room)
                    file.write(chunk)
    except _DAMAGE as error:
        raise InputError(f"{archive} cannot be unpacked: {error}") from error
    entries = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "__MACOSX"))]
    return entries[0] if len(entries) == 1 and entries[0].is_dir() else folder


def _files(archive: Path) -> Iterator[tuple[str, IO[bytes] | gzip.GzipFile]]:
    """Links and devices are passed over, so a paper that needs one has a missing input."""
    with archive.open("rb") as file:
        is_zip = file.read(2) == b"PK"
    if is_zip:
        with zipfile.ZipFile(archive) as zipped:
            entries = zipped.infolist()
            _check_size(archive, len(entries), sum(entry.file_size for entry in entries))
            for entry in entries:
                if not entry.filename.endswith(("/", "\\")) and not stat.S_ISLNK(entry.external_attr >> 16):
                    yield entry.filename, zipped.open(entry)
    elif tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            for count, member in enumerate(tar, 1):
                _check_size(archive, count, member.offset_data + member.size)
                if member.isfile() and (content := tar.extractfile(member)):
                    yield member.name, content
    else:
        yield "main.tex", gzip.GzipFile(archive)


def _check_size(archive: Path, members: int, size: int) -> None:
    if members > MAX_MEMBERS or size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{archive} holds over {MAX_MEMBERS:,} files or {MAX_UNPACKED_BYTES // 10**6} MB; "
            "unpack it yourself and give the folder"
        )


def _safe_parts(archive: Path, name: str) -> tuple[str, ...]:
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or any(part == ".." or PureWindowsPath(part).drive for part in path.parts):
        raise InputError(f"{archive} holds a file that would land outside its folder: {name!r}")
    return path.parts
