"""The definitions in force at a point of a paper: those that TeX ran, corrected by what `\\meaning` says."""

import re
from collections.abc import Iterator, Mapping, Sequence

from .latex import typeset_text
from .macros import NEVER_REDEFINED, Definition
from .marked_copy import MARKER

_MACRO = re.compile(r"((?:\\protected|\\long)*) ?macro:(.*?)->(.*)")
# LaTeX keeps the body of a robust command, or of one with optional arguments, under another name.
_FRONT = re.compile(r"\s*\\(?:@protected@testopt|@testopt|x@protect|protect \\\S+  $|__cmd)")
_SWITCHES = ("\\iftrue", "\\iffalse")


def in_force(
    ran: Sequence[Definition], meanings: Mapping[str, str], written: Sequence[Definition]
) -> list[Definition]:
    """`written` holds every definition in the paper's files, whether or not it ran."""
    # A venue's style also redefines much of LaTeX for its page, and a lone table needs none of that.
    ran = [found for found in ran if not (found.only_if_undefined and found.kind == "setlength")]
    last = {found.name: found for found in ran}
    known = {found.name for found in written}
    own = {found.name for found in written if not found.only_if_undefined and found.kind != "providecommand"}
    corrections: list[Definition] = []
    for name, meaning in meanings.items():
        command = f"\\{name}"
        corrections += _named_state(name, meaning)
        found = _definition(command, MARKER.sub("", meaning), command not in own)
        replayed = last.get(command)
        if not found or NEVER_REDEFINED.fullmatch(command) or _agree(replayed, found, known):
            continue
        # Without its package, a package's command is better undefined than half defined.
        if command in known or not re.search(r"\\[a-zA-Z]*[@_]", found.statement[len(command) + 4 :]):
            corrections.append(found)
    replaced = {found.name for found in corrections if found.only_if_undefined}
    return [found for found in ran if not (found.only_if_undefined and found.name in replaced)] + corrections


def _agree(replayed: Definition | None, meant: Definition, known: set[str]) -> bool:
    if replayed is None:
        return False
    if replayed.kind in ("let", "useunder") and replayed.body not in (*known, *_SWITCHES):
        return True  # It names a package's command, which the lone table has its own version of.
    if replayed.body is None and replayed.kind not in ("newif", "def"):
        return True
    return "".join((replayed.body or "").split()) == "".join((meant.body or "").split()) != "" or (
        replayed.body == meant.body and replayed.shape == meant.shape
    )


def _definition(command: str, meaning: str, only_if_undefined: bool) -> Definition | None:
    if meaning in _SWITCHES:
        return Definition(command, "let", f"\\let{command}{meaning} ", meaning, "", None, only_if_undefined)
    macro = _MACRO.fullmatch(meaning)
    # `\meaning` cannot be read back if the parameters end in `#{`, or if a `%` in it starts no comment.
    if not macro or macro[2].endswith("{") or _FRONT.match(macro[3]) or re.search(r"(?<!\\)%", meaning):
        return None
    prefix, parameters, body = (
        macro[1],
        macro[2],
        typeset_text(macro[3]) if "\\verb" in macro[3] else macro[3],
    )
    statement = f"{prefix}\\def{command}{parameters}{{{body}}}"
    plain = re.fullmatch(r"(#\d)*", parameters)
    shape = "m" * parameters.count("#")
    return Definition(command, "def", statement, body if plain else None, shape, None, only_if_undefined)


def _named_state(name: str, meaning: str) -> Iterator[Definition]:
    """Booleans, toggles and counters, which a table names without a backslash, and count registers."""
    if name.startswith("if") and meaning in _SWITCHES and "@" not in name:
        yield Definition(name[2:], "setbool", f"\\HBsetbool{{{name[2:]}}}{{{meaning[3:]}}}")
    elif name.startswith("etb@tgl@"):
        toggle, value = name.removeprefix("etb@tgl@"), "true" if meaning.endswith("#1") else "false"
        yield Definition(toggle, "settoggle", f"\\providetoggle{{{toggle}}}\\toggle{value}{{{toggle}}}")
    elif re.fullmatch(r"-?\d+", meaning):
        register = f"\\csname {name}\\endcsname"
        key = name[2:] if name.startswith("c@") else f"\\{name}"
        for used_as in (key, f"\\the{key}"):
            yield Definition(used_as, "def", f"\\HBsetcount{{{name}}}{register}={meaning} ")
