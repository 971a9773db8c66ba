"""Finding the tables in a manuscript, each with the definitions and settings in force where it stands."""

import hashlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .latex import (
    COMMAND,
    CONDITIONAL_NAME,
    arguments,
    calls,
    check_nesting,
    environment_end,
    trailing_groups_end,
)
from .macros import DEFINERS, Definition, needed_by, read_definition
from .manuscript import Manuscript
from .printed_text import PrintedText


class Environment(NamedTuple):
    """An environment that makes a table. The last mandatory argument of its `shape` gives the columns."""

    shape: str
    package: str = ""
    spans_pages: bool = False


TABULARS = {
    "tabular": Environment("om"),
    "tabular*": Environment("mom"),
    "tabularx": Environment("mom", "tabularx"),
    "tabulary": Environment("mom", "tabulary"),
    "tabu": Environment("om", "tabu"),
    "longtabu": Environment("om", "tabu", spans_pages=True),
    "longtable": Environment("om", "longtable", spans_pages=True),
    "xltabular": Environment("omm", "xltabular", spans_pages=True),
    "supertabular": Environment("om", "supertabular", spans_pages=True),
    "xtabular": Environment("om", "xtab", spans_pages=True),
    "NiceTabular": Environment("omo", "nicematrix"),
    **dict.fromkeys(["NiceTabular*", "NiceTabularX"], Environment("momo", "nicematrix")),
    **dict.fromkeys(["tblr", "booktabs"], Environment("om", "tabularray")),
    # A tall table stays on one page, but its caption and notes are part of it.
    **dict.fromkeys(["longtblr", "longtabs", "talltblr", "talltabs"], Environment("om", "tabularray", True)),
}
# These packages' tables are typeset by them, with the hooks in the .tex file of the same name.
HOOKED_PACKAGES = ("tabularray", "nicematrix")
_TABULAR = re.compile(rf"\\begin\s*\{{({'|'.join(map(re.escape, TABULARS))})\}}")
_FONT_SWITCHES = frozenset(
    ("tiny", "scriptsize", "footnotesize", "small", "normalsize", "large", "selectfont", "boldmath")
) | {"sc", "scshape", "sf", "sffamily", "tt", "ttfamily", "it", "itshape", "bf", "bfseries", "makegapedcells"}
_SETTINGS = {
    "fontsize": "mm",
    "fontfamily": "m",
    "addtolength": "mm",
    "rowcolors": "sommm",
    "setcellgapes": "om",
}
_ASSIGNMENT = re.compile(
    r"\\(?:tabcolsep|extrarowheight|arrayrulewidth|(?:above|below)rulesep)\s*=?\s*-?[\d.]+\s*[a-z]{2}"
)
_EVENT = re.compile(rf"\\(begin|end)\s*\{{([^{{}}]*)\}}|{COMMAND}|[{{}}]", re.DOTALL)
NOT_CONTENT = ("author", "title", "thanks", "affiliation", "caption")


@dataclass(frozen=True)
class SourceTable:
    """A table's environment, and the `settings` that precede it in its float. `number` counts from 1.

    `printed` is its text in TeX's run of the whole paper, if there was one and the table gave no error there.
    """

    number: int
    body: str
    settings: str
    definitions: tuple[Definition, ...]
    packages: tuple[str, ...]
    printed: PrintedText | None = None
    paper_has_decimal_commas: bool = False

    @property
    def environment(self) -> Environment:
        """A name that is not listed is one that the paper made with `\\NewTblrEnviron`."""
        (name,), _ = arguments(self.body, len("\\begin"), "m")
        return TABULARS.get(name or "", TABULARS["tblr"])

    @property
    def may_branch(self) -> bool:
        """Whether only TeX can tell which of its rows and cells are printed."""
        sources = [self.body, *(definition.body or "" for definition in self.definitions)]
        return self.printed is not None and any(map(CONDITIONAL_NAME.search, sources))

    @property
    def checksum(self) -> str:
        """Names the table whatever its comments, spacing and place in the paper."""
        return hashlib.sha256("".join(self.body.split()).encode()).hexdigest()[:12]

    @property
    def place(self) -> str:
        return f"table {self.number} ({self.checksum})"


@dataclass
class _Scope:
    """A group or an environment."""

    opener: str
    definitions: list[Definition] = field(default_factory=list)
    settings: list[str] = field(default_factory=list)


def find_tables(manuscript: Manuscript) -> list[SourceTable]:
    styles = _Walk([])
    list(styles.tables(manuscript.styles))
    # A venue's style also redefines much of LaTeX for its page, and a lone table needs none of that.
    fallbacks = [replace(found, only_if_undefined=True) for found in styles.scopes[0].definitions]
    walk = _Walk([found for found in fallbacks if found.kind != "setlength"])
    packages = tuple(sorted(set(manuscript.packages)))
    return [
        SourceTable(number, body, settings, needed_by(settings + body, definitions), packages)
        for number, (body, settings, definitions) in enumerate(walk.tables(manuscript.text), 1)
    ]


class _Walk:
    """Follows TeX's grouping through a text, so that one float's definitions never reach another."""

    def __init__(self, definitions: list[Definition]) -> None:
        self.scopes = [_Scope("", definitions)]
        self.styling_macros: set[str] = set()

    def tables(self, text: str) -> Iterator[tuple[str, str, list[Definition]]]:
        position = 0
        while match := _EVENT.search(text, position):
            check_nesting(len(self.scopes))
            position, token = match.end(), match[0]
            if match[1] == "begin" and match[2] in TABULARS:
                end = environment_end(text, match[2], position) or len(text)
                if not arranges_tables(text[position:end]):
                    yield self._table(text[match.start() : end])
                    position = end
            elif match[2] == "document":
                if match[1] == "end":
                    return
            elif match[1] == "begin" or token in ("{", "\\begingroup", "\\bgroup"):
                self.scopes.append(_Scope(match[2] or "{"))
                if match[2] in _FONT_SWITCHES:
                    self.scopes[-1].settings.append(f"\\{match[2]} ")
            elif match[1] == "end" or token in ("}", "\\endgroup", "\\egroup"):
                self._close(match[2] or "{")
            elif token[1:] in DEFINERS:
                definition, position = read_definition(text, token[1:], match.start(), position)
                if (
                    definition
                    and definition.name.startswith("\\")
                    and not definition.shape
                    and _holds_table(definition.body or "")
                ):
                    position = match.end()
                elif definition:
                    self._define(definition)
            elif token[1:] in NOT_CONTENT:
                position = arguments(text, position, "om")[1]
            elif len(self.scopes) > 1 and (
                stop := setting_end(text, match.start(), position, self.styling_macros)
            ):
                self.scopes[-1].settings.append(text[match.start() : stop] + " ")
                position = stop

    def _table(self, body: str) -> tuple[str, str, list[Definition]]:
        settings = "".join(setting for scope in self.scopes for setting in scope.settings)
        return body, settings, [definition for scope in self.scopes for definition in scope.definitions]

    def _close(self, opener: str) -> None:
        if any(scope.opener == opener for scope in self.scopes):
            while self.scopes.pop().opener != opener:
                pass

    def _define(self, definition: Definition) -> None:
        if is_styling(definition):
            self.styling_macros.add(definition.name[1:])
        scope = self.scopes[0] if definition.kind in ("gdef", "xdef") else self.scopes[-1]
        scope.definitions.append(definition)
        if scope is not self.scopes[0] and is_local_setting(definition):
            scope.settings.append(definition.to_tex())


def is_styling(definition: Definition) -> bool:
    """Whether a macro styles what follows it, as `\\tablestyle{4pt}{1.1}` does."""
    styles = re.search(r"\\(tabcolsep|arraystretch|rowcolors|sisetup)", definition.body or "")
    return bool(styles) and definition.name.startswith("\\")


def is_local_setting(definition: Definition) -> bool:
    """Whether a definition in a float may act on a table that never names it, as `\\arraystretch`."""
    return definition.kind in ("setlength", "renewcommand", "def")


def setting_end(text: str, start: int, position: int, styling_macros: Collection[str]) -> int | None:
    """Where the setting ends whose command lies between `start` and `position`; None if it is no setting."""
    name = text[start + 1 : position]
    if assignment := _ASSIGNMENT.match(text, start):
        end = assignment.end()
    elif name in _SETTINGS:
        end = arguments(text, position, _SETTINGS[name])[1]
    elif name.removeprefix("begin{").removesuffix("}") in _FONT_SWITCHES:
        end = position
    elif name in styling_macros:
        end = trailing_groups_end(text, position)
    else:
        return None
    return None if _TABULAR.search(text, position, end) else end


def _holds_table(text: str) -> bool:
    return "&" in text and "\\end" in text and bool(_TABULAR.search(text))


def arranges_tables(content: str) -> bool:
    """Whether a tabular only sets other tables side by side: it has no digits of its own."""
    own, position = [], 0
    while inner := _TABULAR.search(content, position):
        own.append(content[position : inner.start()])
        position = environment_end(content, inner[1], inner.end()) or len(content)
        if "&" not in content[inner.end() : position]:
            return False
    rest = "".join(own) + content[position:]
    rows = sum(1 for _ in calls(rest, "hline|midrule", "")) + rest.count("\\\\")
    return bool(own) and rows <= len(own) + 1
