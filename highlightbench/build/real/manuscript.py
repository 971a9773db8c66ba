"""Joining a paper's files into one text, without running TeX."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import InputError
from .encodings import MAX_PAPER_CHARACTERS
from .latex import INPUT, calls, input_name, replace_calls, typeset_text
from .papers import Paper

MAX_INPUTS = 1000
MAX_INPUT_DEPTH = 20


@dataclass
class Manuscript:
    """A paper as one text. `styles` holds its own packages."""

    text: str = ""
    styles: str = ""
    packages: list[str] = field(default_factory=list)
    files: set[Path] = field(default_factory=set)


def read_manuscript(paper: Paper) -> Manuscript:
    """Follows the paper's inputs, and reads the packages that lie beside its main file."""
    joiner = Joiner(paper)
    text = "\n".join(joiner.join(main, ()) for main in paper.mains)
    manuscript = Manuscript(text, packages=paper.stated_packages, files=joiner.files)
    unread = [manuscript.text]
    while unread:
        text = unread.pop()
        for command, (_, names), _, _ in calls(text, "usepackage|RequirePackage|documentclass", "om"):
            for name in filter(None, map(str.strip, names.split(","))):
                path = paper.mains[0].parent / (name + (".cls" if command == "documentclass" else ".sty"))
                if text is manuscript.text and command != "documentclass":
                    manuscript.packages.append(name)
                if paper.holds(path) and path.resolve() not in manuscript.files:
                    unread.append(joiner.join(path, ()))
                    manuscript.styles += unread[-1] + "\n"
    return manuscript


class Joiner:
    """Puts each input's text in its place. One that cannot be read becomes a command that TeX refuses."""

    def __init__(self, paper: Paper) -> None:
        self.paper, self.files, self.characters, self.inputs = paper, set[Path](), 0, 0

    def join(self, path: Path, parents: tuple[Path, ...]) -> str:
        self.characters += path.stat().st_size
        self.inputs += 1
        if self.characters > MAX_PAPER_CHARACTERS or self.inputs > MAX_INPUTS:
            raise InputError(f"it has over {MAX_PAPER_CHARACTERS:,} characters or {MAX_INPUTS:,} inputs")
        self.files.add(path.resolve())
        text = re.split(r"(?m)^[ \t]*\\endinput\b", typeset_text(self.paper.read(path)))[0]
        if parents:  # A file of the `subfiles` or `standalone` class is a document of its own.
            text = replace_calls(text, r"(?:begin|end)\s*\{document\}", "", lambda name, found: "")
        return self.with_inputs(text, (*parents, path.resolve()))

    def with_inputs(self, text: str, parents: tuple[Path, ...]) -> str:
        """`parents` ends with the file that the text is from."""
        return INPUT.sub(lambda match: self._input(input_name(match), parents), text)

    def _input(self, name: str, parents: tuple[Path, ...]) -> str:
        path = self.paper.find_input(name, parents[-1])
        if path is None or path.resolve() in parents or len(parents) > MAX_INPUT_DEPTH:
            return "\\HBunreadinput "
        return self.join(path, parents).strip() + "\n"
