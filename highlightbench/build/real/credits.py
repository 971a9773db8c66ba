"""Who wrote a paper and under what licence, as plain text."""

import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

from pylatexenc.latex2text import LatexNodes2Text

from ...files import read_json_object
from .latex import drop_calls, replace_calls

# Bibliographies often lose their braces: `Fran\c{c}ois` becomes `Fran\ccois`, and `S{\o}gaard` `S\ogaard`.
_UNBRACED = re.compile(
    r"\\(?:c(?=[cCsStT])|v(?=[cCsSzZrRe])|k(?=[ae])|H(?=[ou])|ss|aa|ae|[oOlLi])(?=[a-z]+\b)"
)
_LAYOUT = r"thanks|footnote|tnoteref|titlenote|[hv]space|includegraphics|raisebox|textcolor|color|label"


@dataclass(frozen=True)
class Credit:
    title: str
    authors: str = ""
    link: str = ""
    licence: str = "licence not stated"

    def __str__(self) -> str:
        return " | ".join(part for part in (self.title, self.authors, self.link, self.licence) if part)

    def with_accents(self) -> "Credit":
        """The credit with the LaTeX that it was copied with turned into characters."""
        authors = _UNBRACED.sub(r"\g<0> ", self.authors)
        return replace(self, title=_without_latex(self.title), authors=_without_latex(authors))


def _without_latex(text: str) -> str:
    return plain_text(re.sub(r"(?<!\\)[%&#]", r"\\\g<0>", text)) if "\\" in text else text


def plain_text(latex: str) -> str:
    latex = replace_calls(latex, "texorpdfstring", "mm", lambda _, found: found[0])
    latex = replace_calls(latex, "href", "mm", lambda _, found: found[1])
    latex = replace_calls(latex, "(?:La)?TeX", "", lambda name, _: f"{{{name}}}")
    latex = replace_calls(latex, "text(?:tt|sf|up|md|normal)|mbox|xspace", "", lambda *_: "")
    latex = re.sub(r"\\\\\*?(\[[^\]]*\])?", " ", drop_calls(latex, _LAYOUT, "som"))
    text = LatexNodes2Text().latex_to_text(latex)
    return " ".join(unicodedata.normalize("NFC", text).split())


def stated_facts(folder: Path) -> dict:
    """What an optional `source.json` beside a paper's main file says about it."""
    path = folder / "source.json"
    if not path.is_file() or not path.resolve().is_relative_to(folder.resolve()):
        return {}
    return read_json_object(path)


def stated_credit(folder: Path) -> Credit | None:
    facts = stated_facts(folder)
    if not facts:
        return None
    authors = facts.get("authors") or ""
    return Credit(
        title=str(facts.get("title") or ""),
        authors="; ".join(map(str, authors)) if isinstance(authors, list) else str(authors),
        link=str(facts.get("url") or (f"https://doi.org/{facts['doi']}" if facts.get("doi") else "")),
        licence=str(facts.get("licence") or facts.get("license") or Credit.licence),
    )
