"""Finding papers in a folder, and joining each one's files into one text."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import InputError
from .latex import calls, drop_calls, replace_calls, typeset_text

MAX_PAPER_CHARACTERS = 20_000_000
MAX_INPUTS = 1000
MAX_INPUT_DEPTH = 20
_INPUT = re.compile(
    r"\\(?:input|include|subfile|expandableinput|@@input)\s*\{(?P<braced>[^{}#\\]+)\}"
    r"|\\(?:input|@@input)\s+(?P<bare>[^\s{}#\\]+)"
    r"|\\(?:sub)?import\*?\s*\{(?P<folder>[^{}#\\]*)\}\s*\{(?P<imported>[^{}#\\]+)\}"
)
_MAIN_FILE = re.compile(r"^[^%\n]*\\documentclass\s*(?:\[[^\]]*\])?\s*\{(?!subfiles\})", re.MULTILINE)


@dataclass(frozen=True)
class Credit:
    title: str
    authors: str = ""
    link: str = ""
    licence: str = "licence not stated"

    def __str__(self) -> str:
        return " | ".join(part for part in (self.title, self.authors, self.link, self.licence) if part)


@dataclass(frozen=True)
class Paper:
    """Nothing outside `folder` is read. `mains` are one main file, or loose files with no document class."""

    name: str
    folder: Path
    mains: tuple[Path, ...]
    credit: Credit | None = None


@dataclass
class Manuscript:
    """A paper as one text. `styles` holds its own packages; `unread` the inputs that were not followed."""

    text: str = ""
    styles: str = ""
    packages: list[str] = field(default_factory=list)
    files: set[Path] = field(default_factory=set)
    unread: dict[str, str] = field(default_factory=dict)

    @property
    def title(self) -> str:
        """The paper's `\\title` as plain text."""
        for _, (_, title), _, _ in calls(self.text, "title|icmltitle", "om"):
            title = drop_calls(title, r"thanks|footnote|[hv]space|includegraphics", "som")
            return " ".join(re.sub(r"\\[a-zA-Z]+|[{}$]", "", re.sub(r"\\\\|~", " ", title)).split())
        return ""


def find_papers(path: Path) -> list[Paper]:
    """The papers in a folder: one paper's sources, or a folder of such folders. A main file will do too."""
    if path.is_file():
        return [Paper(_slug(path.stem), path.parent, (path,), _stated_credit(path.parent))]
    if not path.is_dir():
        raise InputError(f"{path} is not a folder")
    path = path.resolve()
    papers = list(_papers_in(path, path, path))
    if not papers:
        raise InputError(f"{path} holds no .tex file; if the paper is in an archive, unpack it first")
    return papers


def _papers_in(folder: Path, boundary: Path, top: Path) -> Iterator[Paper]:
    entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    files = [entry for entry in entries if entry.suffix.lower() == ".tex" and _is_file_in(entry, boundary)]
    mains = [file for file in files if _MAIN_FILE.search(_read(file))]
    name = "/".join(folder.relative_to(top).parts) or folder.name
    for main in mains:
        label = name if len(mains) == 1 else f"{name}/{main.stem}"
        yield Paper(_slug(label), boundary, (main,), _stated_credit(folder))
    if mains:
        return
    if files:
        files.sort(key=lambda file: (file.stem not in ("preamble", "macros"), len(file.name), file.name))
        yield Paper(_slug(name), boundary, tuple(files), _stated_credit(folder))
    for entry in entries:
        if entry.is_dir() and not (entry.is_symlink() and folder != top):
            yield from _papers_in(entry, entry.resolve() if folder == top else boundary, top)


def _slug(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.lower()).strip("-") or "paper"


def stated_facts(folder: Path) -> dict:
    """What an optional `source.json` beside a paper's main file says about it."""
    path = folder / "source.json"
    if not _is_file_in(path, folder):
        return {}
    try:
        facts = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is not JSON: {error}") from error
    if not isinstance(facts, dict):
        raise InputError(f"{path} must hold an object, with keys such as title, url and licence")
    return facts


def _stated_credit(folder: Path) -> Credit | None:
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


def read_manuscript(paper: Paper) -> Manuscript:
    """Follows the paper's inputs, and reads the packages that lie beside its main file."""
    manuscript = Manuscript()
    joiner = _Joiner(paper, manuscript)
    manuscript.text = "\n".join(joiner.join(main, ()) for main in paper.mains)
    stated = stated_facts(paper.mains[0].parent).get("packages")
    manuscript.packages = [str(name) for name in stated] if isinstance(stated, list) else []
    unread = [manuscript.text]
    while unread:
        text = unread.pop()
        for command, (_, names), _, _ in calls(text, "usepackage|RequirePackage|documentclass", "om"):
            for name in filter(None, map(str.strip, names.split(","))):
                path = paper.mains[0].parent / (name + (".cls" if command == "documentclass" else ".sty"))
                if text is manuscript.text and command != "documentclass":
                    manuscript.packages.append(name)
                if _is_file_in(path, paper.folder) and path.resolve() not in manuscript.files:
                    unread.append(joiner.join(path, ()))
                    manuscript.styles += unread[-1] + "\n"
    return manuscript


class _Joiner:
    def __init__(self, paper: Paper, manuscript: Manuscript) -> None:
        self.paper, self.manuscript, self.characters, self.inputs = paper, manuscript, 0, 0

    def join(self, path: Path, parents: tuple[Path, ...]) -> str:
        self.characters += path.stat().st_size
        self.inputs += 1
        if self.characters > MAX_PAPER_CHARACTERS or self.inputs > MAX_INPUTS:
            raise InputError(f"it has over {MAX_PAPER_CHARACTERS:,} characters or {MAX_INPUTS:,} inputs")
        self.manuscript.files.add(path.resolve())
        text = re.split(r"(?m)^[ \t]*\\endinput\b", typeset_text(_read(path)))[0]
        if parents:  # A file of the `subfiles` or `standalone` class is a document of its own.
            text = replace_calls(text, r"(?:begin|end)\s*\{document\}", "", lambda name, found: "")
        return _INPUT.sub(lambda match: self._input(match, (*parents, path.resolve())), text)

    def _input(self, match: re.Match[str], parents: tuple[Path, ...]) -> str:
        name = match["braced"] or match["bare"] or f"{match['folder'] or '.'}/{match['imported']}"
        name = name.strip().strip('"')
        folders = (self.paper.mains[0].parent, parents[-1].parent, self.paper.folder)
        paths = [folder / (name + suffix) for folder in folders for suffix in (".tex", "")]
        path = next((path for path in paths if _is_file_in(path, self.paper.folder)), None)
        if path is None:
            problem = "is missing, or lies outside the paper's folder"
        elif path.resolve() in parents or len(parents) > MAX_INPUT_DEPTH:
            problem = f"includes itself, or is over {MAX_INPUT_DEPTH} inputs deep"
        else:
            return self.join(path, parents).strip() + "\n"
        self.manuscript.unread[name] = f"this input {problem}"
        return "\\HBunreadinput "


def _is_file_in(path: Path, folder: Path) -> bool:
    try:
        return path.is_file() and path.resolve().is_relative_to(folder.resolve())
    except OSError:  # The name is too long to be a file's.
        return False


def _read(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return unicodedata.normalize("NFC", file.read(MAX_PAPER_CHARACTERS))
