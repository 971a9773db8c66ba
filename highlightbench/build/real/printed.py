"""The tables that a paper prints, as TeX's run of the whole paper shows them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...errors import InputError
from .credits import plain_text
from .latex import (
    CONDITIONAL_NAME,
    calls,
    environment_end,
    group,
    resolve_switches,
    trailing_groups_end,
    typeset_text,
)
from .left_out import LeftOut, UnusableTable
from .macros import Definition, expand, expand_environments, needed_by
from .manuscript import Joiner, Manuscript
from .marked_copy import MarkedCopy, Site
from .meanings import in_force
from .papers import Paper
from .printed_text import PrintedText
from .tables import TABULARS, SourceTable, arranges_tables, find_tables, is_local_setting
from .trace import StartedTable, trace_paper
from .typeset import Typesetter

_FEWEST_DIGITS = 4
_COMMA_LANGUAGES = (
    "n?german|n?austrian|french|francais|spanish|italian|dutch|portugu[a-z]+|brazil[a-z]*|polish|czech|slovak"
    "|russian|ukrainian|swedish|danish|norsk|finnish|turkish"
)
# Signs that a paper writes decimal commas: a package, a setting of siunitx, its language, or a cell of 0,5.
_DECIMAL_COMMA = re.compile(
    r"\\usepackage\s*\{[^}]{0,200}\b(?:icomma|ziffer)\b"
    r"|output-decimal-marker\s*=\s*\{?,|locale\s*=\s*(?:DE|FR|PL|BR)"
    rf"|\\(?:usepackage|documentclass)\s*\[[^\]]{{0,200}}\b(?:{_COMMA_LANGUAGES})\b"
    r"|&\s*0(?:,|\{,\})\d+\s*(?:&|\\\\)"
)


@dataclass
class PrintedPaper:
    """`not_printed` lists the tables that stand in the paper's files and never reach a page."""

    title: str = ""
    tables: list[SourceTable] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    not_printed: list[LeftOut] = field(default_factory=list)


def read_paper(paper: Paper, typesetter: Typesetter) -> PrintedPaper:
    try:
        return _PaperReader(paper, typesetter).read()
    except (InputError, UnusableTable) as error:
        return PrintedPaper(left_out=[LeftOut(paper.name, "all tables", str(error))])


class _PaperReader:
    def __init__(self, paper: Paper, typesetter: Typesetter) -> None:
        self.paper, self.copy = paper, MarkedCopy(paper)
        self.trace = trace_paper(self.copy, typesetter)
        self.code = "\n".join(
            code
            for path, code in self.copy.code.items()
            if path in self.trace.files and path.suffix == ".tex"
        )
        named = {
            name.strip()
            for _, found, _, _ in calls(self.code, "usepackage", "om")
            for name in found[1].split(",")
        }
        self.packages = tuple(sorted({*paper.stated_packages, *(named & self.trace.packages)}))
        self.result = PrintedPaper()

    def read(self) -> PrintedPaper:
        self.result.title = self._title()
        # A table that only sets others side by side is layout, so the tables inside it count as top-level.
        pages, since_call = {0}, Counter[tuple[int, ...]]()
        for serial, started in self.trace.tables.items():
            index = since_call[started.call]
            since_call[started.call] += not started.parent
            if not started.printed or started.parent not in pages:
                continue
            try:
                table = self._table(started, index)
                is_page = table and self._arranges_tables(table)
            except UnusableTable as error:
                self._leave_out(self._place(started), str(error))
                continue
            if is_page:
                pages.add(serial)
            elif table:
                self.result.tables.append(table)
        for place, reason in self._gaps():
            self._leave_out(place, reason)
        self._list_unprinted()
        return self.result

    def _arranges_tables(self, table: SourceTable) -> bool:
        makers = [found for found in table.definitions if self.copy.makes_table(found) and not found.shape]
        return arranges_tables(expand(table.body, makers).partition("}")[2])

    def _leave_out(self, place: str, reason: str) -> None:
        self.result.left_out.append(LeftOut(self.paper.name, place, reason))

    def _place(self, started: StartedTable) -> str:
        return started.place if started.site is None else self.copy.place_of(self.copy.sites[started.site])

    def _definitions(self, ran: Sequence[tuple[int, ...]], meanings: dict[str, str]) -> list[Definition]:
        statements = [self.copy.statements[number] for number, _ in ran]
        return in_force([s.definition for s in statements if s.definition], meanings, self.copy.definitions)

    def _settings(self, started: StartedTable) -> str:
        """What the table's float or group sets. The paper's own type size and spacing are not kept."""
        settings = []
        for number, depth in started.statements:
            statement = self.copy.statements[number]
            if definition := statement.definition:
                if depth and is_local_setting(definition) and not definition.only_if_undefined:
                    settings.append(definition.to_tex())
            elif depth or statement.text.startswith("\\rowcolors"):
                settings.append(statement.text)
        return "".join(settings)

    def _table(self, started: StartedTable, index: int) -> SourceTable | None:
        """The source of a printed table, the `index`th since the last call of a table-making macro."""
        definitions = self._definitions(started.statements, started.meanings)
        found = self._source(started, index, definitions)
        if found is None:
            if started.float or sum(map(str.isdigit, started.text)) >= _FEWEST_DIGITS:
                raise UnusableTable("a package or a loop makes it, so it has no source of its own")
            return None
        site, body, own_settings = found
        body = re.sub(r"(?<=\\input)\s*\{[^{}]*\}", lambda name: expand(name[0], definitions), body)
        body = Joiner(self.paper).with_inputs(body, (site.path.resolve(),))
        settings = self._settings(started) + own_settings
        needed = needed_by(settings + body, definitions)
        self._check_certain(started, site, needed)
        kind = TABULARS.get(started.environment)
        has_caption = re.search(r"caption\s*=|[tT]abular[nN]ote", body)
        printed = PrintedText("".join(started.text), bool(has_caption or (kind and kind.spans_pages)))
        return SourceTable(
            len(self.result.tables) + 1,
            body,
            settings,
            needed,
            self.packages,
            printed if started.faultless else None,
            bool(_DECIMAL_COMMA.search(self.code)),
        )

    def _source(
        self, started: StartedTable, index: int, definitions: Sequence[Definition]
    ) -> tuple[Site, str, str] | None:
        """Where a table is written, its environment, and the settings of the macro that makes it."""
        if started.site is not None:
            site = self.copy.sites[started.site]
            if self._is_whole(site) and (body := self.copy.text_of(site)):
                return site, body, ""
            if not site.in_definition:
                raise UnusableTable("it does not end in the file where it begins")
        if not started.call or started.parent:
            return None
        site = self.copy.sites[started.call[0]]
        styles_too = [
            replace(found, only_if_undefined=False) for found in definitions if self.copy.makes_table(found)
        ]
        made = find_tables(Manuscript(typeset_text(_expand_call(self.copy.text_of(site), styles_too))))
        return (site, made[index].body, made[index].settings) if index < len(made) else None

    def _is_whole(self, site: Site) -> bool:
        """A table in a definition may wait for arguments, or be only the opening of one."""
        if not site.in_definition:
            return True
        body = self.copy.text_of(site)
        return "&" in body and group(f"{{{body}}}", 0)[0] == body and not re.search(r"(?<!\\)#", body)

    def _check_certain(self, started: StartedTable, site: Site, needed: Sequence[Definition]) -> None:
        """Without the file that defines a command, TeX prints what that command may be meant to hide."""
        names = {found.name for found in needed}
        doubts = [started.doubt] + [
            conditional
            for number, conditional in self.trace.doubts.items()
            if (definition := self.copy.statements[number].definition) and definition.name in names
        ]
        if not self.paper.loose:
            doubts += self._undefined_around(site, bool(started.float))
        if doubt := next(filter(None, doubts), None):
            lacking = f" (missing: {', '.join(self.trace.missing[:5])})" if self.trace.missing else ""
            raise UnusableTable(f"what it prints depends on {doubt}, which is not defined{lacking}")

    def _undefined_around(self, site: Site, in_float: bool) -> Iterator[str]:
        """Inside its own float, a command around a table is taken to lay it out."""
        code = self.copy.code[site.path]
        for name in sorted(self.trace.undefined):
            is_command = name.startswith("\\")
            opening = (
                rf"{re.escape(name)}(?![a-zA-Z@])" if is_command else rf"\\begin\s*\{{{re.escape(name)}\}}"
            )
            for match in re.compile(opening).finditer(code, 0, site.start):
                end = (
                    trailing_groups_end(code, match.end())
                    if is_command
                    else environment_end(code, name, match.end())
                )
                lays_out = "table" in name or (
                    in_float and "\\begin{table" not in code[match.end() : site.start]
                )
                if (end or 0) > site.start and not lays_out:
                    yield name

    def _gaps(self) -> Iterator[tuple[str, str]]:
        """The parts of the paper that may hold tables, and in which TeX found none."""
        for name in dict.fromkeys(self.trace.missing):
            if not name.endswith((".sty", ".cls", ".fd", ".def")):
                yield f"\\input{{{name}}}", "this input is missing, or lies outside the paper's folder"
        filled = {table.float for table in self.trace.tables.values()}
        for serial, place in self.trace.floats.items():
            if serial in self.trace.printed_floats - filled:
                yield place, "its float holds a picture, or a kind of table that is not supported"
        if not self.trace.finished:
            yield "the rest of the paper", f"TeX stopped: {self._last_error()}"

    def _last_error(self) -> str:
        causes = [error for error in self.trace.errors if not error.startswith(("Emergency stop", " ==>"))]
        return next(reversed(causes), "the document has no end")

    def _list_unprinted(self) -> None:
        printed = {table.site for table in self.trace.tables.values() if table.printed}
        lost = [error for error in self.trace.errors if re.search(r"floats|Float\(s\)|outer par", error)]
        covered: dict[Path, int] = {}
        for number, site in enumerate(self.copy.sites):
            is_table = site.name in self.copy.environments and self._is_whole(site)
            if not is_table or site.path not in self.trace.files or site.start < covered.get(site.path, 0):
                continue
            covered[site.path] = self.copy.end_of(site)
            if number in printed:
                continue
            place = self.copy.place_of(site)
            if not self.trace.finished:
                self._leave_out(place, f"TeX stopped before it printed this table: {self._last_error()}")
            elif lost and any(table.site == number for table in self.trace.tables.values()):
                self._leave_out(place, f"it reached no page: {lost[0]}")
            else:
                self.result.not_printed.append(LeftOut(self.paper.name, place, "the paper does not print it"))

    def _title(self) -> str:
        """Empty if the title still holds a choice that only TeX could make."""
        number = self.trace.title
        if number is None or number in self.trace.doubts:
            return ""
        definitions = self._definitions(self.trace.statements, self.trace.meanings)
        written = {found.name for found in self.copy.definitions}
        own = [
            replace(found, only_if_undefined=False)
            for found in definitions
            if found.kind == "let"
            or (found.name in written and "@" not in found.statement and found.name != "\\thanks")
        ]
        doubted = {d.name for n in self.trace.doubts if (d := self.copy.statements[n].definition)}
        source = self.copy.statements[number].text
        if any(found.name in doubted for found in needed_by(source, own)):
            return ""
        title = resolve_switches(expand(source, own))
        return "" if CONDITIONAL_NAME.search(title) else plain_text(title)


def _expand_call(call: str, makers: Sequence[Definition]) -> str:
    """A call of a table-making macro or environment, written out."""
    text = expand_environments(call, makers)
    return re.sub(
        rf"\\(end)?({'|'.join(name for name in TABULARS if name.isalpha())})(?![a-zA-Z])",
        lambda match: f"\\{match[1] or 'begin'}{{{match[2]}}}",
        text,
    )
