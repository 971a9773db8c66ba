"""Builds the `real` config from a user's LaTeX, or from the standard list."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from ...errors import InputError
from ...loading import cache_folder, config_folder
from ..store import claim_folder, read_card
from .credits import Credit
from .download import GITHUB, download_sources
from .left_out import LeftOut
from .manuscript import read_manuscript
from .output import Build, write_build
from .papers import Paper, find_papers
from .printed import PrintedPaper, read_paper
from .questions import BuiltTable, Job, build_table
from .standard import ListedPaper, StandardList
from .tables import SourceTable, find_tables
from .typeset import Typesetter

DEFAULT_OUT = Path("highlightbench-real")
# A worker takes seconds to start, which is what this many tables take.
_TABLES_A_WORKER = 20


def build_from(
    source: Path, out: Path | None, workers: int, standard: StandardList, overwrite: bool = False
) -> dict:
    """Builds every usable table that some papers print. They go in `test`, unless listed as `validation`."""
    folder = claim_folder(out, DEFAULT_OUT, overwrite)
    with TemporaryDirectory() as scratch:
        papers, left_out = find_papers(source, Path(scratch, "archives"))
        typesetter = Typesetter.prepare(Path(scratch))
        with ThreadPoolExecutor(workers) as pool:
            readings = pool.map(partial(read_paper, typesetter=typesetter), papers)
            printed = list(tqdm(readings, "Reading", len(papers), unit="paper"))
        jobs = [job for pair in zip(papers, printed, strict=True) for job in paper_jobs(*pair, standard)]
        left_out += [entry for paper in printed for entry in paper.left_out]
        not_printed = [entry for paper in printed for entry in paper.not_printed]
        if not jobs:
            causes = "".join(f"\n  {entry}" for entry in (left_out + not_printed)[:10])
            raise InputError(f"found no printed table in {source}{causes}")
        build = replace(run_jobs(jobs, left_out, typesetter, workers), not_printed=not_printed)
    summary = write_build(build, folder, standard)
    subset = build.restricted_to(standard)
    if out is None and not subset.differences(standard):
        summary["standard_folder"] = write_build(subset, config_folder("real"), standard)["folder"]
    return summary


def build_standard(
    out: Path | None, workers: int, standard: StandardList, server: str = GITHUB, overwrite: bool = False
) -> dict:
    """Only a build that matches the list in every table goes where `real` is looked for."""
    read_card(claim_folder(out, out, overwrite) if out else config_folder("real"))
    sources = cache_folder() / "sources"
    with TemporaryDirectory() as scratch:
        typesetter = Typesetter.prepare(Path(scratch))
        failures = download_sources(standard.papers, sources, server)
        if len(failures) == len(standard.papers):
            raise InputError(f"no paper could be downloaded: {next(iter(failures.values()))}")
        left_out = [LeftOut(name, "all tables", problem) for name, problem in failures.items()]
        papers = [paper for paper in standard.papers if paper.name not in failures]
        jobs = [job for paper in papers for job in listed_jobs(paper, sources / paper.name)]
        build = run_jobs(jobs, left_out, typesetter, workers)
    default = cache_folder() / "real-nonstandard" if build.differences(standard) else config_folder("real")
    return write_build(build, out or default, standard)


def listed_jobs(listed: ListedPaper, folder: Path) -> list[Job]:
    """The list names its tables, so TeX need not run these papers, most of which lack their style files."""
    tables = written_tables(Paper(listed.name, folder, (folder / listed.main,)))
    found = [tables[table.checksum] for table in listed.tables if table.checksum in tables]
    return [Job(listed.name, listed.credit, listed.split, table) for table in found]


def written_tables(paper: Paper) -> dict[str, SourceTable]:
    """The first table with each checksum in a paper's source, printed or not."""
    tables: dict[str, SourceTable] = {}
    for table in find_tables(read_manuscript(paper)):
        tables.setdefault(table.checksum, table)
    return tables


def paper_jobs(paper: Paper, printed: PrintedPaper, standard: StandardList) -> list[Job]:
    """A paper of the standard list keeps its split, and its credit to the letter."""
    if listed := next((listed for listed in standard.papers if listed.credit == paper.credit), None):
        return [Job(paper.name, listed.credit, listed.split, table) for table in printed.tables]
    credit = (paper.credit or Credit("")).with_accents()
    credit = replace(credit, title=credit.title or printed.title or paper.name)
    return [Job(paper.name, credit, "test", table) for table in printed.tables]


def run_jobs(jobs: Sequence[Job], left_out: Iterable[LeftOut], typesetter: Typesetter, workers: int) -> Build:
    left_out, firsts = list(left_out), dict[str, Job]()
    for job in jobs:
        first = firsts.setdefault(job.table.checksum, job)
        if first is not job:
            left_out.append(
                LeftOut(job.paper, job.table.place, f"it repeats {first.table.place} of {first.paper}")
            )
    build = partial(build_table, typesetter=typesetter)
    workers = min(workers, 1 + len(firsts) // _TABLES_A_WORKER)
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        outcomes = (pool.map if workers > 1 else map)(build, firsts.values())
        results = list(tqdm(outcomes, "Typesetting", len(firsts), unit="table"))
    tables = [result for result in results if isinstance(result, BuiltTable)]
    return Build(
        tables, left_out + [result for result in results if isinstance(result, LeftOut)], typesetter.version
    )
