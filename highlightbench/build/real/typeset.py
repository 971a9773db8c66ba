"""Running pdfTeX on untrusted tables: no shell, no files but TeX's own, and a time limit."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ...errors import InputError
from .document import document
from .left_out import UnusableTable
from .tables import HOOKED_PACKAGES, SourceTable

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
        log = _dump_format(program, folder, _tex_file("preamble"))
        roots = _run([finder, "-expand-path=$TEXMF"], folder, TIME_LIMIT_SECONDS, subprocess.PIPE)
        # Distributions link single files into the trees from elsewhere, so paths are compared unresolved.
        trees = [Path(os.path.normpath(root)) for root in roots.strip().split(os.pathsep) if root]
        trees += [path for _, path in recorded_files(folder / "tables.fls") if path.name == "texmf.cnf"]
        version = re.search(r"pdfTeX, Version (\S+(?: \([^)]*\))?)", log)
        return cls(program, folder / "tables.fmt", tuple(trees), version[1] if version else "unknown")

    def typeset(self, table: SourceTable) -> bytes:
        """A PDF whose first page is the table."""
        package = table.environment.package
        typesetter = self._hooked_into(package) if package in HOOKED_PACKAGES else self
        # nicematrix learns its columns' widths and its cells' places from earlier runs.
        runs = 4 if package == "nicematrix" else 1
        try:
            return typesetter.compile(document(table), runs)
        except _TexError:
            if document(table, with_packages=True) == document(table):
                raise
            return typesetter.compile(document(table, with_packages=True), runs)

    def _hooked_into(self, package: str) -> "Typesetter":
        """With a format that also holds a package and our hooks in it, dumped when it is first needed."""
        format_file = self.format_file.with_stem(package)
        if not format_file.exists():
            with tempfile.TemporaryDirectory(dir=format_file.parent) as name:
                try:
                    _dump_format(
                        self.program,
                        Path(name),
                        "\\def\\HBhooked{}" + _tex_file("preamble") + _tex_file(package),
                    )
                except InputError as error:
                    raise UnusableTable(str(error)) from None
                Path(name, "tables.fmt").replace(format_file)
        return replace(self, format_file=format_file)

    def draft_run(
        self, file: Path, root: Path, with_preamble: bool
    ) -> AbstractContextManager[subprocess.Popen[str]]:
        """Runs a whole document for its log alone. Inputs are looked for beside it, then in `root`."""
        options = [f"-fmt={self.format_file}"] if with_preamble else []
        command = [self.program, *options, "-draftmode", *_OPTIONS, file.name]
        inputs = os.pathsep.join([".", str(root), ""])
        return _started(command, file.parent, TEXINPUTS=inputs, max_print_line="100000")

    def check_reads(self, opened: Iterable[Path], folder: Path) -> None:
        """`openin_any` misses paths that start with a variable, so TeX's record of its files decides."""
        allowed = (folder, folder.resolve(), self.format_file, *self.trees)
        if not all(any(path.is_relative_to(root) for root in allowed) for path in opened):
            raise UnusableTable("it reads a file outside the paper's folder")

    def compile(self, source: str, runs: int = 1) -> bytes:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "table.tex").write_text(source, encoding="utf-8")
            command = [self.program, f"-fmt={self.format_file}", *_OPTIONS, "table.tex"]
            settled = None
            for _ in range(runs):
                self._run_table(command, folder)
                previous, settled = settled, _log(folder / "table.aux")
                if previous == settled:
                    break
            # An error in a definition matters only if it breaks the table, where it shows again.
            before, _, after = _log(folder / "table.log").partition("HB-TABLE-BEGINS")
            during, ended, _ = after.partition("HB-TABLE-ENDS")
            error = _first_error(during) or _dropped_character(during)
            if error or not ended or not (folder / "table.pdf").exists():
                raise _TexError(f"TeX failed: {error or _first_error(before) or _first_error(after)}")
            return (folder / "table.pdf").read_bytes()

    def _run_table(self, command: list[str], folder: Path) -> None:
        try:
            _run(command, folder, TIME_LIMIT_SECONDS)
        except subprocess.TimeoutExpired:
            raise UnusableTable(f"TeX did not finish in {TIME_LIMIT_SECONDS} seconds") from None
        files = recorded_files(folder / "table.fls")
        self.check_reads([path for _, path in files], folder)
        if {path.name for action, path in files if action == "OUTPUT"} - {
            "table.log",
            "table.aux",
            "table.pdf",
        }:
            raise UnusableTable("it writes a file")


def _tex_file(name: str) -> str:
    return Path(__file__).with_name(f"{name}.tex").read_text(encoding="utf-8")


def _dump_format(program: str, folder: Path, preamble: str) -> str:
    """Writes `tables.fmt`, and returns TeX's log."""
    (folder / "tables.tex").write_text(preamble + "\\dump\n", encoding="utf-8")
    _run([program, "-ini", *_OPTIONS, "&pdflatex", "tables.tex"], folder, _FORMAT_TIME_LIMIT_SECONDS)
    log = _log(folder / "tables.log")
    if (error := _first_error(log)) or not (folder / "tables.fmt").exists():
        raise InputError(f"TeX could not load the packages that tables need ({error}). {INSTALL_HINT}")
    return log


class _TexError(UnusableTable):
    pass


_OPTIONS = ("-no-shell-escape", "-recorder", "-interaction=batchmode", "-no-parse-first-line")


@contextmanager
def _started(
    command: list[str], folder: Path, output: int = subprocess.DEVNULL, **settings: str
) -> Iterator[subprocess.Popen[str]]:
    environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    environment |= {"HOME": str(folder), "openin_any": "p", "openout_any": "p", "max_print_line": "1000"}
    environment |= dict.fromkeys(["MKTEXPK", "MKTEXTFM", "MKTEXTEX", "MKTEXMF"], "0") | settings
    with subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def _run(command: list[str], folder: Path, seconds: int, output: int = subprocess.DEVNULL) -> str:
    with _started(command, folder, output) as process:
        return process.communicate(timeout=seconds)[0]


def recorded_files(record: Path) -> set[tuple[str, Path]]:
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
