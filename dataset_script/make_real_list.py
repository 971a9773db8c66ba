"""Makes real_papers.json, the list that defines the standard `real` subset.

    python dataset_script/make_real_list.py CORPUS CLONES

CORPUS holds the chosen tables: a folder a paper, whose source.json names its `repo`, `commit` and
`main_file`. CLONES holds a git clone of each repository, named `owner+name`. The hashes come from the
upstream files, and a table is listed only if its copy in CORPUS builds to the same questions and answers.
"""

import argparse
import hashlib
import subprocess
import sys
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from tqdm import tqdm

from highlightbench.build.real.builder import written_tables
from highlightbench.build.real.credits import stated_facts
from highlightbench.build.real.document import document
from highlightbench.build.real.manuscript import read_manuscript
from highlightbench.build.real.papers import Paper, find_papers
from highlightbench.build.real.questions import BuiltTable, Job, build_table
from highlightbench.build.real.standard import LIST_FILE, ListedPaper, ListedTable, StandardList
from highlightbench.build.real.typeset import Typesetter

# The pipeline's reader was tuned on crops of these papers' PDFs, so they may not be tested on.
TUNED_ON = frozenset(
    f"rescience-{name}"
    for name in (
        *("albanis2021on", "ashok2022re", "burger2022reproducibility", "garg2021re", "holdijk2021re"),
        *("li2021reimplementation", "liljeforsreunsupervisedscalable", "matsumoto2022re", "mizrahi2021re"),
        *("sen2022reproducibility", "sundar2021reproducibility", "verhoef2021reproducibility"),
        "wang2022replication",
    )
)
VALIDATION_PERCENT = 18


def split_of(name: str) -> str:
    return (
        "validation" if name in TUNED_ON or zlib.crc32(name.encode()) % 100 < VALIDATION_PERCENT else "test"
    )


def check_out(clone: Path, commit: str, main: str, folder: Path) -> None:
    """Writes the TeX files near a main file as a download would find them: blobs' bytes, and no links."""
    git = ["git", "-C", str(clone)]
    parent = PurePosixPath(main).parent
    near = parent.parent if parent.name == "journal" else parent  # ReScience keeps the text next door.
    listing = subprocess.check_output([*git, "ls-tree", "-rz", commit, "--", str(near)], text=True)
    for entry in filter(None, listing.split("\0")):
        facts, _, path = entry.partition("\t")
        mode, _, blob = facts.split()
        if mode.startswith("100") and path.endswith((".tex", ".sty", ".cls")):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(subprocess.check_output([*git, "cat-file", "blob", blob]))


def listed_tables(copy: Paper, upstream: Paper, typesetter: Typesetter) -> Iterator[ListedTable]:
    assert copy.credit
    job_of = partial(Job, copy.name, copy.credit, split_of(copy.name))
    originals = written_tables(upstream)
    for job in map(job_of, written_tables(copy).values()):
        original = originals.get(job.table.checksum)
        built = original and build_table(job_of(original), typesetter)
        if not isinstance(built, BuiltTable):
            tqdm.write(str(built or f"{copy.name}, {job.table.place}: not found upstream"), sys.stderr)
            continue
        again = built if document(job.table) == document(built.job.table) else build_table(job, typesetter)
        if isinstance(again, BuiltTable) and again.questions_hash == built.questions_hash:
            yield ListedTable(built.job.table.number, job.table.checksum, built.questions_hash)
        else:
            tqdm.write(f"{copy.name}, {job.table.place}: its copy builds differently", sys.stderr)


def list_paper(copy: Paper, clones: Path, folder: Path, typesetter: Typesetter) -> ListedPaper | None:
    facts = stated_facts(copy.folder)
    repository, commit, main = facts["repo"], facts["commit"], facts["main_file"]
    check_out(clones / repository.replace("/", "+"), commit, main, folder)
    if not (folder / main).is_file() or not copy.credit:
        tqdm.write(f"{copy.name}: {main} is no plain file of {repository}", sys.stderr)
        return None
    upstream = Paper(copy.name, folder, (folder / main,), copy.credit)
    tables = tuple(listed_tables(copy, upstream, typesetter))
    files = {
        path.relative_to(folder.resolve()).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in sorted(read_manuscript(upstream).files)
    }
    listed = ListedPaper(copy.name, split_of(copy.name), copy.credit, repository, commit, main, files, tables)
    return listed if tables else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("clones", type=Path)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        typesetter = Typesetter.prepare(Path(scratch))
        papers = [
            list_paper(copy, arguments.clones, Path(scratch, copy.name), typesetter)
            for copy in tqdm(find_papers(arguments.corpus, Path(scratch))[0], unit="paper", disable=None)
        ]
    standard = StandardList(typesetter.version, tuple(filter(None, papers)))
    standard.write()
    print(f"{len(standard.expected())} tables of {len(standard.papers)} papers are listed in {LIST_FILE}")


if __name__ == "__main__":
    main()
