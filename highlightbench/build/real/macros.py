"""A paper's definitions: reading them, choosing those that a table needs, and expanding them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .latex import COMMAND, arguments, group
from .left_out import UnusableTable

_NEW_COMMANDS = (
    "newcommand",
    "renewcommand",
    "providecommand",
    "DeclareRobustCommand",
    "newrobustcmd",
    "renewrobustcmd",
)
_DEFS = ("def", "gdef", "edef", "xdef")
# The arguments of each other kind of definition. The first mandatory one is the name that it is about.
_SHAPES = {
    **dict.fromkeys(["definecolor", "providecolor"], "ommm"),
    **dict.fromkeys(["NewDocumentCommand", "RenewDocumentCommand", "DeclareDocumentCommand"], "mmm"),
    **dict.fromkeys(["NewExpandableDocumentCommand", "useunder"], "mmm"),
    **dict.fromkeys(["UseTblrLibrary", "NewTblrEnviron", "NiceMatrixOptions"], "m"),
    **dict.fromkeys(["SetTblrInner", "SetTblrDefault", "SetTblrOuter"], "om"),
    **dict.fromkeys(["NewColumnType", "NewRowType", "NewTableCommand"], "moom"),
    **dict.fromkeys(["newlength", "newdimen", "newcount", "newsavebox", "newcounter", "newif"], "m"),
    **dict.fromkeys(["robustify", "sisetup", "sethlcolor", "newtoggle", "toggletrue", "togglefalse"], "m"),
    **dict.fromkeys(["setlength", "setcounter", "DeclareUnicodeCharacter", "newunicodechar"], "mm"),
    "colorlet": "omom",
    "newcolumntype": "mom",
    "DeclareMathOperator": "smm",
    "DeclareMathAlphabet": "mmmmm",
    "DeclarePairedDelimiter": "mmm",
    "DeclareSIUnit": "omm",
}
_NEW_ENVIRONMENTS = ("newenvironment", "renewenvironment")
DEFINERS = frozenset([*_NEW_COMMANDS, *_NEW_ENVIRONMENTS, *_DEFS, "let", *_SHAPES])
# These set up a package, and act on each of its tables.
PACKAGE_SETTINGS = {
    **dict.fromkeys(["UseTblrLibrary", "NewTblrEnviron", "NewColumnType", "NewRowType"], "tabularray"),
    **dict.fromkeys(["SetTblrInner", "SetTblrDefault", "SetTblrOuter", "NewTableCommand"], "tabularray"),
    "NiceMatrixOptions": "nicematrix",
}
# These act on a table that never names them.
_ALWAYS_NEEDED = (
    *("newcolumntype", "sisetup", "sethlcolor", "DeclareUnicodeCharacter", "newunicodechar"),
    *PACKAGE_SETTINGS,
)
# Their bodies are TeX programs, or need files that the table is typeset without.
NEVER_REDEFINED = re.compile(
    r"\\(?:(?:new|short)?cite[a-z]*|[cC]?ref|label|caption|footnote|begin|end|input)"
)
_NAME = re.compile(rf"{COMMAND}|[a-zA-Z][\w-]*")
_DEF_HEAD = re.compile(rf"\s*({COMMAND})\s*([^{{}}]{{0,200}})(?=\{{)")
_LET = re.compile(rf"\s*({COMMAND})\s*=?\s*({COMMAND}|\S)")
MAX_EXPANDED_CHARACTERS = 2_000_000
# What a call counts for beyond its text, since macros that print nothing take time too.
_CHARACTERS_A_CALL = 20
_MAX_DEPTH = 12


@dataclass(frozen=True)
class Definition:
    """`statement` defines `name`. A plain macro also has its `body`, argument `shape` and `default`.

    An environment's `body` is the code that opens it.
    """

    name: str
    kind: str
    statement: str
    body: str | None = None
    shape: str = ""
    default: str | None = None
    only_if_undefined: bool = False
    closing: str = ""

    def to_tex(self) -> str:
        if not self.name.startswith("\\") or self.kind in ("robustify", "setlength", "providecommand"):
            return self.statement
        if self.only_if_undefined:
            return f"\\HBifundefined{self.name}{{{self.statement}}}"
        # Our preamble may hold a name that the paper's left free, or lack one that the paper redefines.
        if self.kind.lower().startswith("renew"):
            return f"\\providecommand{self.name}{{}}{self.statement}"
        return (
            self.statement
            if self.kind in (*_DEFS, "let", "useunder")
            else f"\\let{self.name}\\relax{self.statement}"
        )


def read_definition(text: str, kind: str, start: int, position: int) -> tuple[Definition | None, int]:
    """Reads the definition whose command, `kind`, lies between `start` and `position`."""
    body, shape, default, closing = None, "", None, None
    if kind in (*_NEW_COMMANDS, *_NEW_ENVIRONMENTS):
        (_, name, count, default, body), end = arguments(text, position, "smoom")
        if kind in _NEW_ENVIRONMENTS:
            (closing,), end = arguments(text, end, "m")
        shape = "m" * int(count) if count and re.fullmatch(r"\s*\d\s*", count) else ""
        shape = shape if default is None else "o" + shape[1:]
    elif kind in _DEFS and (head := _DEF_HEAD.match(text, position)):
        name, (body, end) = head[1], group(text, head.end())
        shape = "m" * head[2].count("#")
        body = body if re.fullmatch(r"(#\d)*", head[2]) else None
    elif kind == "let" and (alias := _LET.match(text, position)):
        name, body, end = alias[1], alias[2], alias.end()
    elif kind in _SHAPES:
        found, end = arguments(text, position, _SHAPES[kind])
        name = found[1 if kind == "useunder" else _SHAPES[kind].index("m")]
        body = found[0] if kind == "useunder" else None
    else:
        return None, position
    if not name or name == "\\csname" or NEVER_REDEFINED.fullmatch(name.strip()):
        return None, end
    return Definition(name.strip(), kind, text[start:end], body, shape, default, closing=closing or ""), end


def needed_by(text: str, definitions: Sequence[Definition]) -> tuple[Definition, ...]:
    """The definitions that `text` uses, directly or through others, in their order."""
    by_name = defaultdict(list)
    for index, definition in enumerate(definitions):
        by_name[definition.name].append(index)
    needed = {index for index, definition in enumerate(definitions) if definition.kind in _ALWAYS_NEEDED}
    unread = [text, *(definitions[index].statement for index in needed)]
    while unread:
        source = unread.pop()
        for name in {*_NAME.findall(source), *re.findall(r"(?<=[{!])[^{}!]+(?=[}!])", source)}:
            for index in by_name.pop(name, ()):
                needed.add(index)
                unread.append(definitions[index].statement)
    return tuple(definitions[index] for index in sorted(needed))


def expand(text: str, definitions: Sequence[Definition]) -> str:
    """The text with the paper's plain macros replaced by their bodies, as far as that needs no TeX."""
    macros = {
        definition.name: definition
        for definition in definitions
        if definition.body is not None
        and not definition.only_if_undefined
        and definition.name.startswith("\\")
    }
    return _expand(text, macros, _Budget(), depth=0)


def expand_environments(text: str, definitions: Sequence[Definition]) -> str:
    """As `expand`, and also writes out the paper's environments."""
    macros = {definition.name: definition for definition in definitions}
    for name, found in list(macros.items()):
        if found.kind in _NEW_ENVIRONMENTS:
            macros[f"\\begin{{{name}}}"] = replace(found, name=f"\\begin{{{name}}}")
            macros[f"\\end{{{name}}}"] = Definition(f"\\end{{{name}}}", "def", "", found.closing)
    return expand(text, list(macros.values()))


class _Budget:
    """Counts the text of every level of an expansion, before that text is made."""

    def __init__(self) -> None:
        self.left = MAX_EXPANDED_CHARACTERS

    def spend(self, body: str, values: list[str]) -> None:
        repeated = sum(body.count(f"#{number}") * len(value) for number, value in enumerate(values, 1))
        self.left -= _CHARACTERS_A_CALL + len(body) + repeated
        if self.left < 0:
            raise UnusableTable(f"its macros expand to over {MAX_EXPANDED_CHARACTERS:,} characters")


def _expand(text: str, macros: dict[str, Definition], budget: _Budget, depth: int) -> str:
    pieces, position = [], 0
    for match in re.finditer(rf"\\(?:begin|end)\{{[^{{}}]*\}}|{COMMAND}", text):
        macro = macros.get(match[0])
        if macro is None or match.start() < position or depth > _MAX_DEPTH:
            continue
        found, end = arguments(text, match.end(), macro.shape)
        values = [macro.default or "" if value is None else value for value in found]
        budget.spend(macro.body or "", values)
        body = _substitute(macro.body or "", values)
        # A macro that names itself, as after `\let\old\macro`, is not expanded again, unless in an argument.
        inner = macros if any(macro.name in value for value in values) else _without(macros, macro.name)
        body = _expand(body, inner, budget, depth + 1)
        pieces += [
            text[position : match.start()],
            body,
            " " if re.search(r"\\[a-zA-Z]+\Z", body[-40:]) else "",
        ]
        position = end
    return "".join(pieces) + text[position:]


def _substitute(body: str, values: list[str]) -> str:
    by_parameter = {f"#{number}": value for number, value in enumerate(values, 1)}
    body = re.sub(r"(\\[a-zA-Z]+)(?=#)", r"\1 ", body)
    return re.sub(r"#\d", lambda match: by_parameter.get(match[0], ""), body)


def _without(macros: dict[str, Definition], name: str) -> dict[str, Definition]:
    return {key: macro for key, macro in macros.items() if key != name}
