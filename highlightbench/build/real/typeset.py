"""Running pdfTeX on untrusted tables: no shell, no files but TeX's own, and a time limit."""

import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ...errors import InputError
from .document import document
from .left_out import UnusableTable
from .tables import SourceTable

TIME_LIMIT_SECONDS = 20
_FORMAT_TIME_LIMIT_SECONDS = 300
_LOG_BYTES = 2_000_000
INSTALL_HINT = (
    "On Debian or Ubuntu: sudo apt-get install texlive-latex-extra texlive-fonts-recommended texlive-science "
    "texlive-plain-generic texlive-pictures lmodern. Elsewhere install TeX Live or MacTeX: https://tug.org/texlive/"
)


@dataclass(frozen=True)
class Typesetter:
    """pdfTeX with our preamble loaded. `trees` are the folders and settings of the TeX installation."""

    program: str
    format_file: Path
    trees: tuple[Path, ...]
    version: str

    @classmethod
    def prepare(cls, folder: Path) -> "Typesetter":
        """Dumps the preamble as a format in `folder`, which spares each table the loading of 30 packages."""
        program, finder = shutil.which("pdflatex"), shutil.which("kpsewhich")
        if not program or not finder:
            raise InputError(f"building `real` needs TeX, and pdflatex was not found. {INSTALL_HINT}")
        preamble = Path(__file__).with_name("preamble.tex").read_text(encoding="utf-8")
        (folder / "tables.tex").write_text(preamble + "\\dump\n", encoding="utf-8")
        _run([program, "-ini", *_OPTIONS, "&pdflatex", "tables.tex"], folder, _FORMAT_TIME_LIMIT_SECONDS)
        log = _log(folder / "tables.log")
        if (error := _first_error(log)) or not (folder / "tables.fmt").exists():
            raise InputError(f"TeX could not load the packages that tables need ({error}). {INSTALL_HINT}")
        roots = _run([finder, "-expand-path=$TEXMF"], folder, TIME_LIMIT_SECONDS, subprocess.PIPE)
        # Distributions link single files into the trees from elsewhere, so paths are compared unresolved.
        trees = [Path(os.path.normpath(root)) for root in roots.strip().split(os.pathsep) if root]
        trees += [path for _, path in _recorded(folder / "tables.fls") if path.name == "texmf.cnf"]
        version = re.search(r"pdfTeX, Version (\S+(?: \([^)]*\))?)", log)
        return cls(program, folder / "tables.fmt", tuple(trees), version[1] if version else "unknown")

    def typeset(self, table: SourceTable) -> bytes:
        """A PDF whose first page is the table."""
        try:
            return self.compile(document(table))
        except _TexError:
            if document(table, with_packages=True) == document(table):
                raise
            return self.compile(document(table, with_packages=True))

    def compile(self, source: str) -> bytes:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "table.tex").write_text(source, encoding="utf-8")
            command = [self.program, f"-fmt={self.format_file}", *_OPTIONS, "table.tex"]
            try:
                _run(command, folder, TIME_LIMIT_SECONDS)
            except subprocess.TimeoutExpired:
                raise UnusableTable(f"TeX did not finish in {TIME_LIMIT_SECONDS} seconds") from None
            self._check_files(folder)
            # An error in a definition matters only if it breaks the table, where it shows again.
            before, _, after = _log(folder / "table.log").partition("HB-TABLE-BEGINS")
            during, ended, _ = after.partition("HB-TABLE-ENDS")
            error = _first_error(during) or _dropped_character(during)
            if error or not ended or not (folder / "table.pdf").exists():
                raise _TexError(f"TeX failed: {error or _first_error(before) or _first_error(after)}")
            return (folder / "table.pdf").read_bytes()

    def _check_files(self, folder: Path) -> None:
        """`openin_any` misses paths that start with a variable, so TeX's record of its files decides."""
        allowed = (folder, folder.resolve(), self.format_file, *self.trees)
        for action, path in _recorded(folder / "table.fls"):
            if action == "OUTPUT" and path.name not in ("table.log", "table.aux", "table.pdf"):
                raise UnusableTable("it writes a file")
            if not any(path.is_relative_to(root) for root in allowed):
                raise UnusableTable("it reads a file outside the paper's folder")


class _TexError(UnusableTable):
    pass


_OPTIONS = ("-no-shell-escape", "-recorder", "-interaction=batchmode", "-no-parse-first-line")


def _run(command: list[str], folder: Path, seconds: int, output: int = subprocess.DEVNULL) -> str:
    environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    environment |= {"HOME": str(folder), "openin_any": "p", "openout_any": "p", "max_print_line": "1000"}
    environment |= dict.fromkeys(["MKTEXPK", "MKTEXTFM", "MKTEXTEX", "MKTEXMF"], "0")
    return subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.DEVNULL,
        timeout=seconds,
        text=True,
    ).stdout


def _recorded(record: Path) -> set[tuple[str, Path]]:
    """The files that TeX opened, each with `INPUT` or `OUTPUT`."""
    lines = record.read_text(encoding="utf-8", errors="replace").splitlines() if record.exists() else []
    entries = {line.partition(" ") for line in lines[1:]}
    return {(action, Path(os.path.normpath(record.parent / name))) for action, _, name in entries}


def _log(path: Path) -> str:
    if not path.exists():
        return ""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(_LOG_BYTES)


def _first_error(log: str) -> str | None:
    error = re.search(r"^! ?(.*)\n(.*)", log, re.MULTILINE)
    if not error:
        return None
    command = re.search(r"\\[a-zA-Z@]+\s*$", error[2]) if error[1].startswith("Undefined control") else None
    return f"{error[1].rstrip('.')} {command[0] if command else ''}".strip()[:200]


def _dropped_character(log: str) -> str | None:
    warning = re.search(r"^Missing character: .*(?<!nullfont!)$", log, re.MULTILINE)
    return warning[0] if warning else None
