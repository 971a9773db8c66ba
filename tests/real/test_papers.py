"""Finding papers in folders and archives, and crediting them. None of this needs TeX."""

import gzip
import io
import shutil
import tarfile
import zipfile

import pytest

from highlightbench import InputError
from highlightbench.build.real import archives
from highlightbench.build.real.credits import Credit, plain_text
from highlightbench.build.real.papers import find_papers

MAIN = r"\documentclass{article}\begin{document}\input{parts/table}\end{document}"
FILES = {"main.tex": MAIN, "parts/table.tex": "A table"}


@pytest.fixture
def find(tmp_path):
    def names(path):
        papers, passed_over = find_papers(path, tmp_path / "scratch")
        return {paper.name: [main.name for main in paper.mains] for paper in papers}, passed_over

    return names


def test_only_a_file_that_starts_a_paper_is_its_main_file(tmp_path, write_files, find):
    files = {
        "a/thesis.tex": r"\input{setup}\begin{document}\end{document}",
        "a/setup.tex": r"\documentclass{book}",
        "a/unused.tex": r"\documentclass{standalone}",
        "a/notes.tex": r"% \documentclass{article}",
        "b/1.tex": r"\input{rows}\input{more/rows}",
        "b/rows.tex": "",
        "b/more/rows.tex": "",
        "b/preamble.tex": "",
    }
    found = find(write_files(tmp_path / "papers", files))
    assert found == ({"a": ["thesis.tex"], "b": ["preamble.tex", "1.tex"]}, [])


def test_a_link_out_of_the_folder_is_listed_and_not_followed(tmp_path, write_files, find):
    outside = write_files(tmp_path / "outside", FILES)
    folder = write_files(tmp_path / "papers", {"own/main.tex": MAIN})
    (folder / "linked").symlink_to(outside)
    (folder / "linked.tex").symlink_to(outside / "main.tex")
    (folder / "again").symlink_to(folder / "own")
    papers, passed_over = find(folder)
    assert (list(papers), [entry.place for entry in passed_over]) == (["own"], ["linked", "linked.tex"])


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar", "xztar"])
@pytest.mark.parametrize("inner", ["", "wrens/"])
def test_an_archive_gives_the_paper_of_its_folder(tmp_path, write_files, kind, inner):
    files = {inner + name: text for name, text in FILES.items()} | {"__MACOSX/._main.tex": MAIN}
    archive = shutil.make_archive(tmp_path / "wrens", kind, write_files(tmp_path / "source", files))
    (paper,), _ = find_papers(tmp_path / archive, tmp_path / "scratch")
    assert paper.name == "wrens"
    assert paper.read(paper.find_input("parts/table", paper.mains[0])) == "A table"


def test_arxivs_downloads_need_no_suffix_and_may_be_one_file(tmp_path, find):
    (tmp_path / "2401.00001v2").write_bytes(gzip.compress(MAIN.encode()))
    assert find(tmp_path / "2401.00001v2") == ({"2401-00001v2": ["main.tex"]}, [])


def test_in_a_folder_of_archives_a_damaged_one_is_listed(tmp_path, write_files, find):
    source = write_files(tmp_path / "source", FILES)
    whole = tmp_path / shutil.make_archive(tmp_path / "papers" / "whole", "gztar", source)
    whole.with_name("cut.tar.gz").write_bytes(whole.read_bytes()[:100])
    papers, (entry,) = find(whole.parent)
    assert list(papers) == ["whole"] and "cannot be unpacked" in entry.reason


@pytest.mark.parametrize(
    "name", ["../escaped.tex", "a/../../escaped.tex", r"..\escaped.tex", "C:/escaped.tex"]
)
def test_no_file_lands_outside_its_archives_folder(tmp_path, find, name):
    with zipfile.ZipFile(tmp_path / "paper.zip", "w") as archive:
        archive.writestr(name, MAIN)
    with pytest.raises(InputError, match="outside"):
        find(tmp_path / "paper.zip")
    assert not list(tmp_path.rglob("*escaped*"))


def test_a_link_in_an_archive_is_not_made(tmp_path, find):
    link, main = tarfile.TarInfo("parts"), tarfile.TarInfo("main.tex")
    link.type, link.linkname, main.size = tarfile.SYMTYPE, str(tmp_path), len(MAIN)
    with tarfile.open(tmp_path / "paper.tar", "w") as archive:
        archive.addfile(link)
        archive.addfile(main, io.BytesIO(MAIN.encode()))
    find(tmp_path / "paper.tar")
    assert [path.name for path in (tmp_path / "scratch" / "paper").iterdir()] == ["main.tex"]


@pytest.mark.parametrize("limit", ["MAX_MEMBERS", "MAX_UNPACKED_BYTES"])
@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_past_a_limit_is_refused(tmp_path, write_files, find, monkeypatch, limit, kind):
    monkeypatch.setattr(archives, limit, 1)
    archive = shutil.make_archive(tmp_path / "paper", kind, write_files(tmp_path / "source", FILES))
    with pytest.raises(InputError, match="unpack it yourself"):
        find(tmp_path / archive)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (r"J{\"o}rg Wei\ss{}; \'Eva \v{S}t\v{e}p\'an", "Jörg Weiß; Éva Štěpán"),
        (r"Fran\ccoise; Bj\orn; Beno\^\it", "Françoise; Bjørn; Benoît"),
        (r"Smith \& Sons; R&D at 100% \LaTeX", "Smith & Sons; R&D at 100% LaTeX"),
        ("Ann -- 5% & {co}", "Ann -- 5% & {co}"),
    ],
)
def test_credits_show_accents(written, shown):
    assert Credit("T", written).with_accents().authors == shown


def test_a_title_loses_its_layout():
    title = r"\vspace{-1cm}\texttt{Wren}: \textcolor{red}{Na\"ive} $\alpha$\\[2pt] Birds\thanks{All.}"
    assert plain_text(title) == "Wren: Naïve α Birds"
