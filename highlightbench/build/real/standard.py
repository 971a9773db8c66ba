"""The list that defines the standard subset: where each table's source is, and what it must build to."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from .credits import Credit

LIST_FILE = Path(__file__).with_name("real_papers.json")
_LIST_FORMAT = 1


@dataclass(frozen=True)
class ListedTable:
    """`table` counts a paper's tables from 1, `checksum` is of its source, `questions` of its rows."""

    table: int
    checksum: str
    questions: str


@dataclass(frozen=True)
class ListedPaper:
    """`files` maps each path that is needed, `main` among them, to the SHA-256 of its bytes at `commit`."""

    name: str
    split: str
    credit: Credit
    repository: str
    commit: str
    main: str
    files: dict[str, str]
    tables: tuple[ListedTable, ...]


@dataclass(frozen=True)
class StandardList:
    """`tex` is the version of TeX with which the hashes were made."""

    tex: str
    papers: tuple[ListedPaper, ...]

    @classmethod
    def read(cls, path: Path = LIST_FILE) -> "StandardList":
        stored = json.loads(path.read_text(encoding="utf-8"))
        papers = tuple(
            ListedPaper(
                **paper
                | {
                    "credit": Credit(**paper["credit"]),
                    "tables": tuple(ListedTable(**t) for t in paper["tables"]),
                }
            )
            for paper in stored["papers"]
        )
        return cls(stored["tex"], papers)

    def write(self, path: Path = LIST_FILE) -> None:
        """One paper a line."""
        papers = ",\n".join(json.dumps(asdict(paper), ensure_ascii=False) for paper in self.papers)
        head = f'{{"format": {_LIST_FORMAT}, "tex": {json.dumps(self.tex)}, "papers": [\n'
        path.write_text(f"{head}{papers}\n]}}\n", encoding="utf-8")

    def expected(self) -> dict[tuple[str, str], str]:
        """The hash of each table's questions and answers, by its paper's name and its checksum."""
        return {
            (paper.name, table.checksum): table.questions for paper in self.papers for table in paper.tables
        }
