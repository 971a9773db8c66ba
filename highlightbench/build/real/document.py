"""The TeX document that prints one table alone."""

import re
import zlib

from .latex import arguments, drop_calls, replace_calls
from .left_out import UnusableTable
from .macros import PACKAGE_SETTINGS
from .tables import HOOKED_PACKAGES, TABULARS, SourceTable

_TIMES = re.compile(r"times|mathptmx|newtxtext|txfonts|(icml|neurips|nips|iclr|aaai|cvpr|iccv).*")
_FAMILIES = {
    _TIMES: r"\def\rmdefault{ptm}\def\sfdefault{phv}",
    re.compile(r"palatino|mathpazo|newpxtext|tgpagella"): r"\def\rmdefault{ppl}",
    re.compile(r"charter|XCharter"): r"\def\rmdefault{bch}",
}
# Packages that act on pages, floats, references and fonts: a lone table needs none, and many need files.
_PAGE_PACKAGES = re.compile(
    r"hyperref|cleveref|geometry|(sub)?caption|subfig(ure)?|natbib|biblatex|cite|babel|(input|font)enc|fontspec"
    r"|microtype|todonotes|algorithm.*|algpseudo.*|fancyhdr|titlesec|footmisc|minted|svg|lineno|tabu(lary)?"
    r"|longtable|x?color|colortbl|ulem|authblk|appendix|minitoc|epstopdf|times|threeparttable|tablefootnote"
)
_DASHED = re.compile(r"dashline|[lcr}] ?[:;] ?[lcrp{]+[lcrp|:}]")
CITATIONS = r"[cC]ite[a-zA-Z]*|(?:new|short|text|paren|auto|foot|y)cite"
REFERENCES = r"(?:auto|eq|page|foot|[cC])?ref"
_NAMED_CITATIONS = re.compile(r"[cC]itet|citealt|citeauthor|newcite|textcite|citeN")


def document(table: SourceTable, with_packages: bool = False) -> str:
    """`with_packages` also loads those of the paper's packages that are installed, which is slow."""
    if "\ufffd" in table.body:
        raise UnusableTable("it is not in UTF-8, and the paper declares no other encoding; save it as UTF-8")
    package = table.environment.package
    definitions = "%\n".join(
        found.to_tex() for found in table.definitions if PACKAGE_SETTINGS.get(found.kind, package) == package
    )
    packages = [
        rf"\IfFileExists{{{name}.sty}}{{\usepackage{{{name}}}}}{{}}"
        for name in (*table.packages, *["ifthen"] * ("\\ifthenelse" in definitions + table.body))
        if with_packages and re.fullmatch(r"[\w-]+", name) and not _PAGE_PACKAGES.fullmatch(name)
    ]
    fonts = [tex for names, tex in _FAMILIES.items() if any(map(names.fullmatch, table.packages))]
    lines = [*packages, *fonts[:1], r"\makeatletter", _print_references(definitions), r"\makeatother"]
    # arydshln misplaces solid vertical rules beside booktabs' rules, so it is on only for dashed ones.
    dashes = "" if _DASHED.search(definitions + table.body) else r"\ADLinactivate"
    body = _print_references(table.body if package in HOOKED_PACKAGES else plain_tabular(table.body))
    lines += [
        r"\begin{document}",
        dashes + r"\HBwatchrows" * table.may_branch,
        table.settings,
        r"\HBbegin",
        body,
        r"\HBend",
        r"\end{document}",
    ]
    return "%\n".join(lines)


def plain_tabular(body: str) -> str:
    """Recasts the environments that work on whole pages, or measure columns their own way, as `tabular`."""
    opening = re.match(r"\\begin\s*\{([^}]*)\}(?:\s*(?:to|spread)\s*[^{\[]*)?", body)
    assert opening
    name = opening[1]
    if name in ("tabular", "tabular*", "tabularx"):
        return body
    if name not in ("longtable", "xltabular", "tabu", "longtabu", "tabulary"):
        raise UnusableTable(f"the {name} environment is not supported")
    found, start = arguments(body, opening.end(), TABULARS[name].shape)
    columns, rows = found[-1] or "", body[start : body.rfind("\\end")]
    if TABULARS[name].spans_pages:
        rows = _one_page(rows)
    if name == "xltabular":
        return f"\\begin{{tabularx}}{{{found[1]}}}{{{columns}}}{rows}\\end{{tabularx}}"
    if name != "longtable":
        rows = replace_calls(rows, "tabucline", "om", lambda name, found: r"\hline ")
        columns = re.sub(
            r"(?<![\\a-zA-Z])X(\[[^\]]*\])?|\|\[[^\]]*\]", lambda m: "|" if m[0][0] == "|" else "c", columns
        )
        columns = re.sub(
            r"\\[a-zA-Z]+|[LCRJ]", lambda m: {"L": "l", "C": "c", "R": "r", "J": "l"}.get(m[0], m[0]), columns
        )
    return f"\\begin{{tabular}}{{{columns}}}{rows}\\end{{tabular}}"


def _one_page(rows: str) -> str:
    """A longtable's rows between its first head and its last foot, without its caption."""
    rows = drop_calls(replace_calls(rows, "caption", "som", lambda name, found: "\0"), "label", "m")
    *parts, rows = re.split(r"\\end(firsthead|head|foot|lastfoot)\b", re.sub(r"\0\s*(\\\\)?", "", rows))
    named = dict(zip(parts[1::2], parts[::2], strict=True))
    return named.get("firsthead", named.get("head", "")) + rows + named.get("lastfoot", "")


def _print_references(text: str) -> str:
    """There is no bibliography, so a citation's key gives its number, or its author where it names one."""
    text = replace_calls(text, CITATIONS, "soom", _citation)
    return replace_calls(text, REFERENCES, "sm", lambda _, found: f"{{{_number(found[1], 9)}}}")


def _citation(command: str, found: list[str]) -> str:
    key = found[-1].split(",")[0].strip()
    author = re.search(r"[A-Za-z][a-z]+", re.sub(r"^DBLP:.*/", "", key))
    if not _NAMED_CITATIONS.fullmatch(command):
        return f"\\HBcitation{{[{_number(key, 60)}]}}"
    name = f"{author[0].capitalize()} et al." if author else "Ref."
    return (
        f"\\HBcitation{{{name}}}"
        if command == "citeauthor"
        else f"\\HBcitation{{{name}\\ [{_number(key, 60)}]}}"
    )


def _number(key: str, largest: int) -> int:
    return zlib.crc32(key.encode()) % largest + 1
