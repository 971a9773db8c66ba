"""Running TeX on a whole paper, to learn which tables it prints and what their macros then mean."""

import re
import subprocess
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from . import typeset
from .document import CITATIONS, REFERENCES
from .latex import COMMAND
from .left_out import UnusableTable
from .marked_copy import MarkedCopy
from .papers import PREAMBLE_STEMS
from .printed_text import ANY_CHARACTER, ANY_TEXT, listed_character
from .tables import TABULARS
from .typeset import Typesetter, recorded_files

TIME_LIMIT_SECONDS = 120
MAX_LOG_BYTES = 300_000_000
_RUNS = 6
_JOB = "hb-paper"
_EMPTY_PACKAGE = r"\DeclareOption*{}\ProcessOptions\relax\providecommand\inputencoding[1]{}"
# These need another engine, a shell or fonts, or only move floats. The copy is always in UTF-8.
_EMPTIED_PACKAGES = (
    *("fontspec", "unicode-math", "polyglossia", "xeCJK", "ctex", "xltxtra", "xunicode", "luatextra"),
    *(
        "luacode",
        "emoji",
        "svg",
        "epstopdf",
        "auto-pst-pdf",
        "inputenc",
        "inputenx",
        "microtype",
        "endfloat",
        "hb-empty",
    ),
)
_NAMED_STATE = {
    r"ifbool|notbool|boolean": r"\HBmeaning{if%s}",
    r"iftoggle|nottoggle": r"\HBmeaning{etb@tgl@%s}",
    r"ifcs[a-z]+|@ifundefined|csuse|@nameuse": r"\HBmeaning{%s}",
    r"newcounter": r"\HBcount{c@%s}",
}


@dataclass
class StartedTable:
    """A table that TeX began. `statements` pairs each one in force with the depth of its group.

    `call` is the last call of a table-making macro, as its site and a serial number. A table is `printed` if
    it reached a page, and `text` is then what it shows there.
    """

    environment: str
    site: int | None
    call: tuple[int, ...]
    parent: int
    float: int
    statements: list[tuple[int, ...]]
    place: str
    meanings: dict[str, str]
    text: list[str] = field(default_factory=list)
    printed: bool = False
    ended: bool = False
    faultless: bool = True
    doubt: str | None = None


@dataclass
class Trace:
    """`doubts` names, for each statement that ran under an undefined conditional, that conditional."""

    tables: dict[int, StartedTable] = field(default_factory=dict)
    floats: dict[int, str] = field(default_factory=dict)
    printed_floats: set[int] = field(default_factory=set)
    title: int | None = None
    statements: list[tuple[int, ...]] = field(default_factory=list)
    meanings: dict[str, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    undefined: set[str] = field(default_factory=set)
    doubts: dict[int, str] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    finished: bool = False
    files: set[Path] = field(default_factory=set)
    packages: set[str] = field(default_factory=set)


def trace_paper(copy: MarkedCopy, typesetter: Typesetter) -> Trace:
    """A table that ends the run is blanked in the next, so that it does not cost the tables after it."""
    emptied: set[int] = set()
    while True:
        try:
            trace = _run(copy, typesetter, emptied)
            broken = [table.site for table in trace.tables.values() if not table.ended]
        except _EndlessTable as endless:
            if len(emptied) + 1 == _RUNS:
                raise
            emptied.add(endless.site)
            continue
        site = next((site for site in broken if site is not None and site not in emptied), None)
        if site is None or len(emptied) + 1 == _RUNS:
            return trace
        emptied.add(site)


class _EndlessTable(UnusableTable):
    def __init__(self, site: int) -> None:
        super().__init__("TeX did not finish several of its tables")
        self.site = site


def _watch(process: subprocess.Popen[str], home: Path) -> None:
    """Waits for TeX, as long as it stays within the limits of a paper and of a table."""
    deadline, progress, log = (
        time.monotonic() + TIME_LIMIT_SECONDS,
        home / "hb-site.txt",
        home / f"{_JOB}.log",
    )
    while time.monotonic() < deadline and not (log.exists() and log.stat().st_size > MAX_LOG_BYTES):
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.5)
            return
        is_stale = progress.exists() and time.time() - progress.stat().st_mtime > typeset.TIME_LIMIT_SECONDS
        if is_stale and (site := progress.read_bytes().strip()).isdigit():
            raise _EndlessTable(int(site))
    raise UnusableTable(
        f"TeX did not finish the paper in {TIME_LIMIT_SECONDS} seconds and {MAX_LOG_BYTES // 10**6} MB of log"
    )


def _run(copy: MarkedCopy, typesetter: Typesetter, emptied: set[int]) -> Trace:
    paper = copy.paper
    with TemporaryDirectory() as name:
        root = Path(name).resolve()
        home = root / paper.mains[0].parent.relative_to(paper.folder)
        copy.write(root, emptied)
        for empty in (*(f"{name}.sty" for name in _EMPTIED_PACKAGES), "hb-empty.tex"):
            (home / empty).write_text(_EMPTY_PACKAGE if empty.endswith(".sty") else "", encoding="utf-8")
        (home / f"{_JOB}.tex").write_text(_driver(copy), encoding="utf-8")
        # nicematrix fills a column of stretching width only in its second run.
        for _ in range(1 + any(site.name.startswith("Nice") for site in copy.sites)):
            with typesetter.draft_run(home / f"{_JOB}.tex", root, paper.loose) as process:
                _watch(process, home)
        opened = {path for _, path in recorded_files(home / f"{_JOB}.fls")}
        typesetter.check_reads(opened, root)
        with (home / f"{_JOB}.log").open(encoding="utf-8", errors="replace", newline="\n") as log:
            trace = _LogReader().read(log)
    trace.files = {paper.folder / path.relative_to(root) for path in opened if path.is_relative_to(root)}
    trace.packages = {path.stem for path in (*opened, *map(Path, trace.missing))}
    return trace


def _driver(copy: MarkedCopy) -> str:
    """trace.tex, what it is to watch in this paper, and the paper."""
    code = "\n".join(copy.code.values())
    commands = {name[1:] for name in re.findall(COMMAND, code) if re.fullmatch(r"\\[a-zA-Z@]+", name)}
    counts = {found.name[1:] for found in copy.definitions if found.kind == "newcount"} & commands
    state = [rf"\HB{'count' if name in counts else 'meaning'}{{{name}}}" for name in sorted(commands)]
    for names, question in _NAMED_STATE.items():
        state += [
            question % name for name in sorted({*re.findall(rf"\\(?:{names})\s*\{{([\w@-]+)\}}", code)})
        ]
    used = {*re.findall(r"\\begin\s*\{([^{}]*)\}", code)}
    packages = {name: kind.package for name, kind in TABULARS.items()} | {"comment": "verbatim"}
    needs = [
        rf"\HBneeds{{{name}}}{{{package}}}" for name, package in packages.items() if package and name in used
    ]
    stand_ins = re.compile(f"{CITATIONS}|{REFERENCES}|(?:table)?footnote|tnote|tabularnote")
    lists = {
        "HBstate": "%\n".join(state),
        "HBpackages": "".join(needs),
        "HBenvironments": "".join(rf"\HBwatch{{{name}}}" for name in copy.environments),
        "HBreferences": ",".join(["cite", *sorted(filter(stand_ins.fullmatch, commands))]),
    }
    lines = [rf"\def\{name}{{{content}}}" for name, content in lists.items()]
    lines.append(Path(__file__).with_name("trace.tex").read_text(encoding="utf-8"))
    inputs = {main: rf"\input{{\detokenize{{{main.name}}}}}" for main in copy.paper.mains}
    if not copy.paper.loose:
        return "\n".join([*lines, *inputs.values(), r"\end{document}"])
    first = [line for main, line in inputs.items() if main.stem in PREAMBLE_STEMS]
    if "\\UseTblrLibrary" in code or "\\SetTblr" in code or "\\NewTblr" in code:
        lines.append(r"\usepackage{tabularray}")
    lines += [r"\let\includegraphics\HBany\makeatletter", *first, r"\makeatother\begin{document}"]
    return "\n".join(
        [*lines, *(rf"{line}\par" for line in inputs.values() if line not in first), r"\end{document}"]
    )


def _pairs(text: str) -> list[tuple[int, ...]]:
    return [tuple(map(int, pair)) for pair in re.findall(r"(\d+)/(\d+)", text)]


class _LogReader:
    def __init__(self) -> None:
        self.trace = Trace()
        # The tables whose text is being listed, each with the depth of the box that it started in.
        self.on_page: dict[int, int] = {}
        self.hidden_below: int | None = None
        # Under a conditional that is not defined, TeX runs both branches, up to an "extra" `\fi`.
        self.conditional: str | None = None
        self.statements_under: list[int] = []
        self.tables_under: list[StartedTable] = []

    def read(self, log: Iterable[str]) -> Trace:
        previous, shipping = "", False
        for line in (line.rstrip("\n") for line in log):
            if shipping and line.startswith("."):
                self._box_line(line)
            elif line.startswith("Completed box being shipped out"):
                shipping = True
            elif line.startswith("HB:"):
                shipping = False
                self._event(*line[3:].partition(" ")[::2])
            elif line.startswith("! ") or (line.startswith("Missing character") and "nullfont" in line):
                self._error(line.removeprefix("! ").rstrip("."))
            elif previous.startswith("! Undefined control") and (
                name := re.search(r"\\[a-zA-Z@]+(?=\s*$)", line)
            ):
                self._undefined(name[0])
            elif absent := re.fullmatch(r"No file (.*\.tex)\.", line):
                self.trace.missing.append(absent[1])
            previous = line
        return self.trace

    def _event(self, kind: str, rest: str) -> None:
        trace = self.trace
        if kind == "meaning":
            name, _, meaning = rest.partition(" ")
            trace.meanings[name] = meaning
        elif kind == "table" and (
            found := re.fullmatch(r"(\d+)\|(.*?)\|(\d*)\|(.*?)\|(\d+)\|(\d+)\|(.*?)\|(.*)", rest)
        ):
            serial, environment, site, call, parent, in_float, statements, place = found.groups()
            table = trace.tables[int(serial)] = StartedTable(
                environment,
                int(site) if site else None,
                next(iter(_pairs(call)), ()),
                int(parent),
                int(in_float),
                _pairs(statements),
                place,
                dict(trace.meanings),
            )
            self.tables_under.append(table)
        elif kind == "float" and (found := re.fullmatch(r"(\d+)\|(.*)", rest)):
            trace.floats[int(found[1])] = found[2]
        elif kind == "end" and rest.isdecimal() and int(rest) in trace.tables:
            trace.tables[int(rest)].ended = True
        elif kind in ("ran", "title") and rest.isdecimal():
            self.statements_under.append(int(rest))
            trace.title = int(rest) if kind == "title" else trace.title
        elif kind == "missing":
            trace.missing.append(rest)
        elif kind == "last":
            trace.statements = _pairs(rest)
        elif kind == "blank":
            self._spoil_open_tables()
        trace.finished |= kind == "finished"

    def _spoil_open_tables(self) -> None:
        for table in self.trace.tables.values():
            table.faultless &= table.ended

    def _error(self, message: str) -> None:
        self._spoil_open_tables()
        if not message.startswith("Missing character"):
            self.trace.errors.append(message[:200])
        if environment := re.fullmatch(r"LaTeX Error: Environment (.*) undefined", message):
            self.trace.undefined.add(environment[1])
        if message == "Extra \\fi" and self.conditional:
            self.trace.doubts |= dict.fromkeys(self.statements_under, self.conditional)
            for table in self.tables_under:
                table.doubt = self.conditional
            self.conditional = None

    def _undefined(self, name: str) -> None:
        self.trace.undefined.add(name)
        self.trace.errors[-1] += f" {name}"
        if name.startswith("\\if") and not self.conditional:
            self.conditional, self.statements_under, self.tables_under = name, [], []

    def _box_line(self, line: str) -> None:
        """One item of a page. Its leading dots give its depth."""
        item = line.lstrip(".|")
        depth, tables = len(line) - len(item), self.trace.tables
        if self.hidden_below is not None and depth > self.hidden_below:
            return
        self.hidden_below = depth if item.startswith("\\discretionary") else None
        for serial, start in list(self.on_page.items()):
            kind = TABULARS.get(tables[serial].environment)
            if depth < start and not (kind and kind.spans_pages):
                del self.on_page[serial]
        marker = re.fullmatch(r"\\special\{HB (\w+) ?(\d*)\}", item)
        event, serial = (marker[1], int(marker[2] or 0)) if marker else ("", 0)
        if event == "open" and serial in tables:
            self.on_page[serial], tables[serial].text, tables[serial].printed = depth, [], True
        elif event == "close":
            self.on_page.pop(serial, None)
        elif event == "float":
            self.trace.printed_floats.add(serial)
        elif self.on_page:
            printed = {"any": ANY_TEXT, "character": ANY_CHARACTER}.get(event) or listed_character(item)
            for serial in self.on_page:
                tables[serial].text.extend(printed)
