"""Builds the `real` config from a folder of LaTeX, or from the standard list."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from ...errors import InputError
from ...loading import cache_folder, config_folder
from ..store import read_card
from .download import GITHUB, download_sources
from .left_out import LeftOut, UnusableTable
from .output import Build, write_build
from .papers import Credit, Paper, find_papers, read_manuscript
from .questions import BuiltTable, Job, build_table
from .standard import ListedPaper, StandardList
from .tables import find_tables
from .typeset import Typesetter

DEFAULT_OUT = Path("highlightbench-real")
# A worker takes seconds to start, which is what this many tables take.
_TABLES_A_WORKER = 20


def build_from(source: Path, out: Path | None, workers: int, standard: StandardList) -> dict:
    """Builds every usable table of some papers. They go in `test`, unless listed as `validation`."""
    read_card(out or DEFAULT_OUT)  # Refuse a foreign folder before any work is done.
    listed = {paper.credit: paper.split for paper in standard.papers}
    jobs: list[Job] = []
    left_out: list[LeftOut] = []
    for paper in find_papers(source):
        found, problems = paper_jobs(paper, listed.get(paper.credit, "test") if paper.credit else "test")
        jobs += found
        left_out += problems
    if not jobs:
        causes = "".join(f"\n  {entry}" for entry in left_out[:10])
        raise InputError(f"found no tabular environment in {source}{causes}")
    with TemporaryDirectory() as scratch:
        build = run_jobs(jobs, left_out, Typesetter.prepare(Path(scratch)), workers)
    summary = write_build(build, out or DEFAULT_OUT, standard)
    subset = build.restricted_to(standard)
    if out is None and not subset.differences(standard):
        summary["standard_folder"] = write_build(subset, config_folder("real"), standard)["folder"]
    return summary


def build_standard(out: Path | None, workers: int, standard: StandardList, server: str = GITHUB) -> dict:
    """Only a build that matches the list in every table goes where `real` is looked for."""
    read_card(out or config_folder("real"))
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
    jobs, _ = paper_jobs(Paper(listed.name, folder, (folder / listed.main,), listed.credit), listed.split)
    numbers = {table.table for table in listed.tables}
    return [job for job in jobs if job.table.number in numbers]


def paper_jobs(paper: Paper, split: str) -> tuple[list[Job], list[LeftOut]]:
    """A job for each of a paper's tables, and the parts of the paper that could not be read."""
    try:
        manuscript = read_manuscript(paper)
        tables, title = find_tables(manuscript), manuscript.title
    except (InputError, UnusableTable) as error:
        return [], [LeftOut(paper.name, "all tables", str(error))]
    credit = paper.credit or Credit("")
    credit = replace(credit, title=credit.title or title or paper.name)
    unread = [
        LeftOut(paper.name, f"\\input{{{name}}}", problem) for name, problem in manuscript.unread.items()
    ]
    return [Job(paper.name, str(credit), split, table) for table in tables], unread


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
