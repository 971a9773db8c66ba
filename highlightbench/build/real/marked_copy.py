"""A copy of a paper in which each table, definition and setting reports to trace.tex when TeX runs it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ...errors import InputError
from .encodings import MAX_PAPER_CHARACTERS
from .latex import (
    COMMAND,
    INPUT,
    arguments,
    blanked,
    environment_end,
    input_name,
    trailing_groups_end,
    typeset_text,
)
from .macros import DEFINERS, Definition, read_definition
from .papers import Paper
from .tables import NOT_CONTENT, TABULARS, is_styling, setting_end

MAX_FILES = 5000
_STYLES = (".sty", ".cls", ".clo", ".cfg", ".def")
_SOURCES = (".tex", *_STYLES)
_DATA = ("", ".bbl", ".tikz", ".pgf", ".txt", ".csv", ".tsv", ".dat", ".tab", ".tbl", ".inc", ".ltx", ".fd")
_MAX_DATA_BYTES = 2_000_000
_TOKEN = re.compile(rf"\\begin\s*\{{([^{{}}]*)\}}|{COMMAND}", re.DOTALL)
# After these a command is looked at and not run, so no marker may follow or precede it.
_QUOTING = re.compile(
    r"\\(?:expandafter|noexpand|string|meaning|ifx|ifdefined|futurelet|afterassignment\s*\\[a-zA-Z@]+)\s*\Z"
)
MARKER = re.compile(r"\\HB(?:site|call|ran|title) ?\{\d+\}")


@dataclass(frozen=True)
class Site:
    """Where a table may start: the environment `name`, or a call of the macro `name`."""

    path: Path
    start: int
    name: str
    in_definition: bool = False


@dataclass(frozen=True)
class Statement:
    """A definition, a setting such as `\\small`, or a title's text."""

    text: str
    definition: Definition | None = None


class MarkedCopy:
    """A marker's number is an index into `sites` or `statements`."""

    def __init__(self, paper: Paper) -> None:
        self.paper = paper
        self.texts = _read_files(paper)
        self.code = {path: blanked(text) for path, text in self.texts.items()}
        self.sites: list[Site] = []
        self.statements: list[Statement] = []
        self.definitions = [found for path in self.code for found in self._definitions(path)]
        own = {found.name for found in self.definitions if found.kind == "NewTblrEnviron"}
        self.environments = sorted({*TABULARS, *own})
        self._styling = {found.name[1:] for found in self.definitions if is_styling(found)}
        # A paper may open its tables with one macro and close them with another.
        self._openers = {found.name for found in self.definitions if _tables_opened(found) > 0}
        self._closers = {found.name for found in self.definitions if _tables_opened(found) < 0}
        self._makers = self._table_makers()
        self._edits = {path: self._marks(path) for path in self.texts}

    def write(self, folder: Path, emptied: set[int]) -> None:
        """The tables at the sites `emptied` are replaced by blank ones."""
        for path, text in self.texts.items():
            blanks = [
                (site.start, self.end_of(site), r"\begin{tabular}{l}\HBblank\end{tabular}")
                for site in (self.sites[number] for number in emptied)
                if site.path == path
            ]
            pieces, position = [], 0
            for start, end, new in sorted([*self._edits[path], *blanks], key=lambda edit: edit[:2]):
                if start >= position:
                    pieces += [text[position:start], new]
                    position = end
            target = folder / path.relative_to(self.paper.folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text("".join(pieces) + text[position:], encoding="utf-8")

    def makes_table(self, definition: Definition) -> bool:
        return definition.name in self._makers or definition.name in self._closers

    def end_of(self, site: Site) -> int:
        """Where the site's text ends, or its start if it never does."""
        code = self.code[site.path]
        opening = _TOKEN.match(code, site.start)
        assert opening
        if site.name in self._openers:
            later = _TOKEN.finditer(code, opening.end())
            ends = (match.end() for match in later if match[0] in self._closers)
            return next(ends, site.start)
        if site.name.startswith("\\"):
            return trailing_groups_end(code, opening.end())
        return environment_end(code, site.name, opening.end()) or site.start

    def text_of(self, site: Site) -> str:
        return typeset_text(self.texts[site.path][site.start : self.end_of(site)])

    def place_of(self, site: Site) -> str:
        line = self.texts[site.path].count("\n", 0, site.start) + 1
        return f"{site.path.relative_to(self.paper.folder).as_posix()}, line {line}"

    def _definitions(self, path: Path) -> Iterator[Definition]:
        code, position = self.code[path], 0
        while match := _TOKEN.search(code, position):
            position = match.end()
            if match[0][1:] in DEFINERS:
                definition, position = _definition_at(code, match)
                if definition:
                    yield replace(definition, only_if_undefined=path.suffix in _STYLES)

    def _table_makers(self) -> set[str]:
        """The paper's macros and environments that may open a table, directly or through each other."""
        makers = {*self.environments, *(f"\\{name}" for name in self.environments)}
        uses = [
            (found.name, {match[1] or match[0] for match in _TOKEN.finditer(found.statement)})
            for found in self.definitions
            if found.body and found.name[1:] not in NOT_CONTENT and "@" not in found.name
        ]
        while more := {name for name, used in uses if name not in makers and used & makers}:
            makers |= more
        return {name for name in makers if name.lstrip("\\") not in (*self.environments, "maketitle")}

    def _marks(self, path: Path) -> list[tuple[int, int, str]]:
        """Each edit replaces the text from a start to an end."""
        code, is_style = self.code[path], path.suffix in _STYLES
        edits = [] if is_style else list(self._input_edits(path))
        position = defined_until = 0
        while match := _TOKEN.search(code, position):
            (start, position), name = match.span(), match[1] or match[0]
            if name in self.environments and not is_style:
                edits.append((start, start, f"\\HBsite{{{len(self.sites)}}}"))
                self.sites.append(Site(path, start, name, start < defined_until))
            elif start < defined_until or _QUOTING.search(code, max(0, start - 60), start):
                continue
            elif match[0][1:] in DEFINERS:
                definition, defined_until = _definition_at(code, match)
                if definition and _can_be_marked(definition, code, defined_until, is_style):
                    edits += self._definition_edits(path, match, defined_until)
            elif is_style:
                continue
            elif name in self._makers:
                edits.append((start, start, f"\\HBcall{{{len(self.sites)}}}"))
                self.sites.append(Site(path, start, name))
            elif name in ("\\title", "\\icmltitle"):
                (_, title), position = arguments(code, position, "om")
                edits.append((start, start, self._marker("title", Statement(title or ""))))
            elif match[0][1:] in NOT_CONTENT:
                position = arguments(code, position, "om")[1]
            elif end := setting_end(code, start, position, self._styling):
                setting = f"\\{name}" if match[1] else typeset_text(self.texts[path][start:end])
                edits.append((end, end, self._marker("ran", Statement(setting + " "))))
                position = end
        return edits

    def _definition_edits(self, path: Path, match: re.Match[str], end: int) -> list[tuple[int, int, str]]:
        text = typeset_text(self.texts[path][match.start() : end])
        definition, _ = read_definition(text, match[0][1:], 0, len(match[0]))
        if not definition:
            return []
        # Loose files run under our preamble, whose names they may not expect.
        making_room = definition.to_tex().removesuffix(definition.statement) if self.paper.loose else ""
        definition = replace(definition, only_if_undefined=path.suffix in _STYLES)
        if self.code[path][max(0, match.start() - 20) : match.start()].rstrip().endswith("\\global"):
            making_room = ""
        marker = self._marker("ran", Statement(text, definition))
        return [(match.start(), match.start(), making_room), (end, end, marker)]

    def _marker(self, kind: str, statement: Statement) -> str:
        self.statements.append(statement)
        return f"\\HB{kind}{{{len(self.statements) - 1}}}"

    def _input_edits(self, path: Path) -> Iterator[tuple[int, int, str]]:
        """TeX's safe mode opens no path with `..`, and a bare `\\input` of a missing file ends the run."""
        home = self.paper.mains[0].parent
        for match in INPUT.finditer(self.code[path]):
            name = input_name(match)
            found = self.paper.find_input(name, path)
            if found is None and match["bare"]:
                yield *match.span(), f"\\input{{{name}}}"
            elif found and (".." in name or not (match["imported"] or found.parent == (home / name).parent)):
                part = match.lastgroup or 0
                target = found.resolve().relative_to(self.paper.folder.resolve()).as_posix()
                if match["imported"]:
                    yield *match.span(), f"\\input{{{target}}}"
                else:
                    yield *match.span(part), target.removesuffix(".tex")


def _tables_opened(macro: Definition) -> int:
    """How many more tables a macro opens than it closes."""
    edges = (
        re.findall(r"\\(begin|end)\s*\{([^{}]*)\}", macro.body or "") if macro.name.startswith("\\") else []
    )
    return sum(1 if edge == "begin" else -1 for edge, name in edges if name in TABULARS)


def _definition_at(code: str, match: re.Match[str]) -> tuple[Definition | None, int]:
    return read_definition(code, match[0][1:], match.start(), match.end())


def _can_be_marked(definition: Definition, code: str, end: int, is_style: bool) -> bool:
    """Whether the statement surely ends at `end`. What the others define is learnt from TeX's meanings."""
    if definition.kind == "let":
        takes_more = definition.body in ("\\expandafter", "\\csname") or code[end : end + 1] in ("_", ":")
        if takes_more or not (definition.body or "").startswith("\\"):
            return False
    is_primitive = definition.kind == "let" or definition.kind.endswith("def")
    return definition.name != "\\expandafter" and not (is_style and is_primitive)


def _read_files(paper: Paper) -> dict[Path, str]:
    """The TeX files beside the main file, and the folders and text files whose names those mention."""
    home = paper.mains[0].parent
    folders = [home, *(folder for folder in home.parents if folder.is_relative_to(paper.folder))]
    waiting = {entry for folder in folders for entry in folder.iterdir() if entry not in folders}
    texts, size = {main: paper.read(main) for main in paper.mains}, 0
    mentions = "\n".join(texts.values())
    while taken := [entry for entry in sorted(waiting) if _is_wanted(entry, mentions)]:
        waiting -= set(taken)
        for entry in taken:
            if entry.is_dir():
                target = entry.resolve()
                if target.is_relative_to(paper.folder.resolve()) and target not in map(
                    Path.resolve, entry.parents
                ):
                    waiting |= set(entry.iterdir())
            elif paper.holds(entry):
                texts[entry] = paper.read(entry)
                size += len(texts[entry])
            if size > MAX_PAPER_CHARACTERS or len(texts) > MAX_FILES:
                raise InputError(f"it has over {MAX_PAPER_CHARACTERS:,} characters or {MAX_FILES:,} files")
        mentions = "\n".join(texts.values())
    return texts


def _is_wanted(entry: Path, mentions: str) -> bool:
    if entry.name.startswith(".") or not entry.exists():
        return False
    if entry.is_dir():
        return entry.name in mentions
    is_data = entry.suffix in _DATA and entry.stat().st_size < _MAX_DATA_BYTES and entry.stem in mentions
    return is_data or entry.suffix.lower() in _SOURCES
