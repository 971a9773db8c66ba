"""Scanning LaTeX text: comments, groups, arguments and environments."""

import re
from collections.abc import Callable, Iterator

from .left_out import UnusableTable

MAX_NESTING = 250
COMMAND = r"\\(?:[a-zA-Z@]+|.)"
_COMMENT = re.compile(r"(\\(?:url|href)\{[^}\n]*\}|\\.)|%[^\n]*(?:\n[ \t]*(?![ \t]*\n))?", re.DOTALL)
_UNTYPESET = re.compile(
    r"\\begin\{(comment|verbatim\*?|Verbatim|lstlisting|minted|filecontents\*?)\}.*?(?:\\end\{\1\}|\Z)",
    re.DOTALL,
)
_VERB = re.compile(r"\\verb\*?([^a-zA-Z\s*])(.*?)\1")
_CONDITIONAL = re.compile(r"\\(?:newif\s*\\[a-zA-Z@]+|let\s*\\[a-zA-Z@]+\s*=?\s*\\[a-zA-Z@]+|[a-zA-Z@]+|.)")
_NOT_CONDITIONALS = ("\\iff", "\\ifthenelse", "\\iftoggle", "\\ifbool")
CONDITIONAL_NAME = re.compile(r"\\(?:@?if(?!f\b)|If|not(?:bool|toggle)|unless)[a-zA-Z@]*")
INPUT = re.compile(
    r"\\(?:input|include|subfile|expandableinput|@@input)\s*\{(?P<braced>[^{}#\\]+)\}"
    r"|\\(?:input|@@input)\s+(?P<bare>[^\s{}#\\]+)"
    r"|\\(?:sub)?import\*?\s*\{(?P<folder>[^{}#\\]*)\}\s*\{(?P<imported>[^{}#\\]+)\}"
)
_BRACKETS = re.compile(r"\\.|[{}\[\]()]", re.DOTALL)
_TOKEN = re.compile(rf"\s*({COMMAND}|\S)", re.DOTALL)
_OPENING = re.compile(r"\s*([{\[(])")


def typeset_text(source: str) -> str:
    """The source without comments, verbatim text and `\\iffalse` branches."""
    text = _COMMENT.sub(_drop_comment, source)
    return _drop_false_branches(_VERB.sub(_typewriter, _UNTYPESET.sub("", text)))


def blanked(source: str) -> str:
    """The source with spaces for its comments and verbatim text, so that positions stay the same."""

    def blank(match: re.Match[str]) -> str:
        return " " * len(match[0])

    text = _COMMENT.sub(lambda match: match[1] or blank(match), source)
    may_be_run = ("comment", "filecontents", "filecontents*")
    return _VERB.sub(
        blank, _UNTYPESET.sub(lambda match: match[0] if match[1] in may_be_run else blank(match), text)
    )


def input_name(match: re.Match[str]) -> str:
    """The file that a match of `INPUT` names."""
    name = match["braced"] or match["bare"] or f"{match['folder'] or '.'}/{match['imported']}"
    return name.strip().strip('"')


def resolve_switches(text: str) -> str:
    """The text without the branches that `\\iftrue` and `\\iffalse` skip. Other conditionals stay."""
    kept, position = [], 0
    # For each open conditional: whether its current branch is taken, or None if only TeX can tell.
    branches: list[bool | None] = []
    for match in _CONDITIONAL.finditer(text):
        name, was_live = match[0], False not in branches
        if name.startswith("\\if") and name not in _NOT_CONDITIONALS:
            branch = {"\\iftrue": True, "\\iffalse": False}.get(name)
            branches.append(branch)
        elif name == "\\else" and branches:
            branch = branches[-1] = None if branches[-1] is None else not branches[-1]
        elif name == "\\fi" and branches:
            branch = branches.pop()
        else:
            continue
        if was_live:
            piece = text[position : match.end() if branch is None else match.start()]
            kept.append(piece + " " * bool(re.search(r"\\[a-zA-Z]+\Z", piece[-40:])))
        following = _TOKEN.match(text, match.end())  # TeX skips the spaces after a command.
        position = following.start(1) if following else len(text)
    return "".join(kept) + text[position:]


def _typewriter(verb: re.Match[str]) -> str:
    """`\\verb` as ordinary text, or as a command that TeX refuses if its text would be taken for LaTeX."""
    return "\\HBverbatim " if re.search(r"[\\{}#]", verb[2]) else f"\\texttt{{\\detokenize{{{verb[2]}}}}}"


def _drop_comment(match: re.Match[str]) -> str:
    if match[1]:
        return match[1]
    # A comment ends a command's name, so `\bf%` and a letter on the next line must stay apart.
    return (
        " " if re.search(r"\\[a-zA-Z]+\Z", match.string[max(0, match.start() - 40) : match.start()]) else ""
    )


def _drop_false_branches(text: str) -> str:
    kept, start, depth = [], 0, 0
    for match in _CONDITIONAL.finditer(text):
        name = match[0]
        if not depth:
            if name == "\\iffalse":
                kept.append(text[start : match.start()])
                start, depth = match.start(), 1
        elif name.startswith("\\if") and name not in _NOT_CONDITIONALS:
            depth += 1
        elif name == "\\fi" or (name == "\\else" and depth == 1):
            depth -= 1
            if not depth:
                start = match.end()
    return "".join(kept) + text[start:]


def check_nesting(depth: int) -> None:
    """Without a limit, each of many groups that never close would be followed to the end of the text."""
    if depth > MAX_NESTING:
        raise UnusableTable(f"its groups are nested over {MAX_NESTING} deep")


def group(text: str, position: int, brackets: str = "{}") -> tuple[str | None, int]:
    """The content of the group that opens at `position`, and where it ends; None if there is none."""
    opening = _OPENING.match(text, position)
    if not opening or opening[1] != brackets[0]:
        return None, position
    depth = unclosed = 0
    for match in _BRACKETS.finditer(text, opening.end()):
        if depth == 0 and match[0] == brackets[1]:
            return text[opening.end() : match.start()], match.end()
        depth += (match[0] == "{") - (match[0] == "}")
        unclosed += (match[0] == brackets[0]) - (match[0] == brackets[1])
        check_nesting(unclosed)
        if depth < 0:
            break
    return None, position


def arguments(text: str, position: int, shape: str) -> tuple[list[str | None], int]:
    """Reads arguments by their shape: `s` a star, `o` in brackets, `p` in parentheses, `m` mandatory."""
    found: list[str | None] = []
    for kind in shape:
        token = _TOKEN.match(text, position)
        value = None
        if token and kind == "s":
            if token[1] == "*":
                value, position = "*", token.end()
        elif token:
            value, position = group(text, position, {"o": "[]", "p": "()", "m": "{}"}[kind])
            if value is None and kind == "m" and token[1] not in "{}":
                value, position = token[1], token.end()
        found.append(value)
    return found, position


def trailing_groups_end(text: str, position: int) -> int:
    """Where the run of braced and bracketed groups that starts at `position` ends."""
    while True:
        end = max(group(text, position)[1], group(text, position, "[]")[1])
        if end == position:
            return end
        position = end


def calls(text: str, names: str, shape: str) -> Iterator[tuple[str, list[str], int, int]]:
    """The outermost calls of the commands that the pattern `names` matches: name, arguments, start, end."""
    pattern, position = re.compile(rf"\\\\|\\({names})(?![a-zA-Z@])"), 0
    while match := pattern.search(text, position):
        position = match.end()
        if match[1]:
            found, position = arguments(text, position, shape)
            yield match[1], [value or "" for value in found], match.start(), position


def replace_calls(text: str, names: str, shape: str, replacement: Callable[[str, list[str]], str]) -> str:
    pieces, position = [], 0
    for name, found, start, end in calls(text, names, shape):
        pieces += [text[position:start], replacement(name, found)]
        position = end
    return "".join(pieces) + text[position:]


def drop_calls(text: str, names: str, shape: str) -> str:
    return replace_calls(text, names, shape, lambda name, found: "")


def environment_end(text: str, name: str, position: int) -> int | None:
    """Where the environment that is open at `position` ends."""
    depth = 1
    for match in re.compile(rf"\\(begin|end)\s*\{{{re.escape(name)}\}}").finditer(text, position):
        depth += 1 if match[1] == "begin" else -1
        check_nesting(depth)
        if depth == 0:
            return match.end()
    return None
