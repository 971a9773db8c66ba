"""Finding papers, tables and definitions. None of this needs TeX."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from highlightbench import InputError
from highlightbench.build.real.builder import paper_jobs
from highlightbench.build.real.cross_check import source_rows
from highlightbench.build.real.document import document
from highlightbench.build.real.latex import group, typeset_text
from highlightbench.build.real.left_out import UnusableTable
from highlightbench.build.real.macros import expand
from highlightbench.build.real.papers import Manuscript, find_papers
from highlightbench.build.real.tables import find_tables


def tabular(cell="1.5"):
    return rf"\begin{{tabular}}{{lc}} Model & Score \\ Wren & {cell} \end{{tabular}}"


def main_file(body, preamble=""):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


def tables_in(text):
    return find_tables(Manuscript(typeset_text(text)))


def jobs_in(folder):
    found = [paper_jobs(paper, "test") for paper in find_papers(folder)]
    return [job for jobs, _ in found for job in jobs], [entry for _, entries in found for entry in entries]


@pytest.mark.parametrize(
    "hidden",
    [
        f"% {tabular()}\n",
        rf"\iffalse \ifx a b \fi {tabular()} \fi",
        rf"\begin{{comment}}{tabular()}\end{{comment}}",
        rf"\begin{{verbatim}}{tabular()}\end{{verbatim}}",
        rf"\author{{{tabular()}}}",
        r"\newcommand{\stack}[1]{\begin{tabular}{c}#1\end{tabular}}",
    ],
)
def test_only_tables_that_the_paper_prints_are_found(hidden):
    assert [table.body for table in tables_in(main_file(hidden + tabular(r"7\%")) + tabular())] == [
        tabular(r"7\%")
    ]


def test_verbatim_text_in_a_cell_is_kept():
    assert tables_in(tabular(r"\verb|a_b|"))[0].body == tabular(r"\texttt{\detokenize{a_b}}")


def test_a_float_may_hold_several_tables_and_a_cell_a_tabular():
    nested = tabular(r"\begin{tabular}{c} 1 \\ 2 \end{tabular}")
    side_by_side = rf"\begin{{tabular}}{{cc}}{tabular('3')} & {tabular('4')}\end{{tabular}}"
    found = tables_in(rf"\begin{{table}}\resizebox{{5cm}}{{!}}{{{nested}}}{side_by_side}\end{{table}}")
    assert [table.body for table in found] == [nested, tabular("3"), tabular("4")]


def test_a_table_gets_the_definitions_in_force_where_it_stands():
    first, second, third = tables_in(
        r"\definecolor{win}{rgb}{1,0,0}\newcommand\best[1]{\textcolor{win}{#1}}\newcommand\unused{x}"
        + tabular(r"\best{1}")
        + r"\begin{table}\small\renewcommand\best[1]{\underline{#1}}"
        + tabular(r"\best{2}")
        + r"\end{table}"
        + tabular(r"\best{3}")
    )
    assert [definition.name for definition in first.definitions] == ["win", r"\best"]
    assert expand(r"\best{2}", second.definitions) == r"\underline{2}"
    assert r"\small" in second.settings
    assert (third.definitions, third.settings) == (first.definitions, "")


def test_inputs_are_followed_and_the_paper_is_credited(tmp_path, write_files):
    files = {
        "main.tex": main_file(
            r"\input{parts/results}", r"\usepackage{own}\title{On \textbf{Wrens}\thanks{All.}}"
        ),
        "own.sty": r"\newcommand{\ours}{Wren-2}",
        "parts/results.tex": r"\input parts/table.tex ",
        "parts/table.tex": tabular(r"\ours"),
        "parts/old-draft.tex": tabular("9"),
    }
    (job,), left_out = jobs_in(write_files(tmp_path / "Wren Paper", files))
    assert (job.paper, job.credit, left_out) == ("wren-paper", "On Wrens | licence not stated", [])
    assert "Wren-2" in document(job.table)


def test_a_folder_of_papers_keeps_each_papers_macros_and_credit(tmp_path, write_files):
    files = {
        "a/paper.tex": main_file(tabular(r"\x"), r"\def\x{1}"),
        "b/preamble.tex": r"\def\x{2}",
        "b/1.tex": tabular(r"\x{}"),
        "b/source.json": '{"title": "B", "authors": ["Ann", "Bo"], "doi": "10.1/b", "licence": "CC0-1.0"}',
    }
    jobs, _ = jobs_in(write_files(tmp_path / "papers", files))
    assert [expand(r"\x", job.table.definitions) for job in jobs] == ["1", "2"]
    assert jobs[1].credit == "B | Ann; Bo | https://doi.org/10.1/b | CC0-1.0"


def test_no_input_is_read_from_outside_the_papers_folder(tmp_path, write_files):
    outside = write_files(tmp_path, {"outside.tex": tabular()}) / "outside.tex"
    body = rf"\input{{../outside}} \input{{{outside}}} \input{{link}} \input{{main}}"
    folder = write_files(tmp_path / "paper", {"main.tex": main_file(body)})
    (folder / "link.tex").symlink_to(outside)
    jobs, left_out = jobs_in(folder)
    assert jobs == []
    assert ["outside the paper's folder" in entry.reason for entry in left_out] == [True, True, True, False]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: ("% Müller\n" + text).encode("latin-1"),
        lambda text: text.replace(" & ", "\t& % a remark\n  ").encode(),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_table(tmp_path, write_files, save):
    text = main_file("% a remark\n" + tabular())
    (job,), _ = jobs_in(write_files(tmp_path / "paper", {"main.tex": save(text)}))
    assert job.table.checksum == tables_in(text)[0].checksum


def test_accents_give_the_same_table_however_they_are_composed(tmp_path, write_files):
    (job,), _ = jobs_in(write_files(tmp_path / "paper", {"main.tex": main_file(tabular("Mu\u0308ller"))}))
    assert job.table.body == tabular("Müller")


def test_a_table_in_another_encoding_is_refused(tmp_path, write_files):
    (job,), _ = jobs_in(
        write_files(tmp_path / "paper", {"main.tex": main_file(tabular("Müller")).encode("latin-1")})
    )
    with pytest.raises(UnusableTable, match="UTF-8"):
        document(job.table)


def test_a_folder_without_latex_is_an_error(tmp_path):
    with pytest.raises(InputError, match=r"no \.tex file"):
        find_papers(tmp_path)
    with pytest.raises(InputError, match="not a folder"):
        find_papers(tmp_path / "absent")


def test_sources_that_multiply_or_never_close_are_refused(tmp_path, write_files):
    files = {f"{level}.tex": rf"\input{{{level + 1}}}" * 10 for level in range(12)}
    _, (entry,) = jobs_in(write_files(tmp_path / "paper", files | {"main.tex": main_file(r"\input{0}")}))
    assert "1,000 inputs" in entry.reason
    macros = "".join(rf"\def\{'m' * n}{{" + rf"\{'m' * (n + 1)} " * 20 + "}" for n in range(1, 12))
    with pytest.raises(UnusableTable, match="expand"):
        source_rows(tables_in(macros + tabular(r"\m"))[0])
    with pytest.raises(UnusableTable, match="nested"):
        tables_in("{" * 1000)


@pytest.mark.parametrize(
    ("calls", "last"), [(lambda name: name * 20, ""), (lambda name: name + "{" + "#1" * 200 + "}", "#1")]
)
def test_macros_that_multiply_nothing_or_their_argument_are_refused(calls, last):
    names = ["\\" + "m" * length for length in range(1, 12)]
    bodies = [*map(calls, names[1:]), last]
    parameter = "#1" if last else ""
    macros = "".join(rf"\def{name}{parameter}{{{body}}}" for name, body in zip(names, bodies, strict=True))
    with pytest.raises(UnusableTable, match="expand"):
        source_rows(tables_in(macros + tabular(r"\m{x}"))[0])


@pytest.mark.parametrize("opening", [r"\cite{", r"\cite[", r"\cmidrule(", r"\begin{tabular}&"])
def test_a_table_of_openings_is_refused_at_the_first(opening):
    with pytest.raises(UnusableTable, match="nested"):
        (table,) = tables_in(tabular(opening * 50_000))
        document(table), source_rows(table)


@pytest.mark.parametrize("opening", [r"\caption[", r"\title{", r"\usepackage[", r"\begin{longtable}"])
def test_a_paper_of_openings_is_left_out(tmp_path, write_files, opening):
    _, (entry,) = jobs_in(write_files(tmp_path / "paper", {"main.tex": main_file(opening * 50_000)}))
    assert "nested" in entry.reason


def test_source_cells_are_split_through_macros():
    rows = r"\toprule \multicolumn{2}{c}{A \& B} \\[2pt] \pair{\multirow{-2}{*}{x}}{\makecell{1\\2}}"
    (table,) = tables_in(rf"\newcommand\pair[2]{{#1 & #2 \\}}\begin{{tabular}}{{ll}}{rows}\end{{tabular}}")
    spans = [[(cell.column_span, cell.row_span) for cell in row] for row in source_rows(table)[0]]
    assert spans == [[(2, 1)], [(1, -2), (1, 1)], [(1, 1)]]


PIECES = [
    *"{}[]&%#\n 1x",
    *(r"\\", r"\{", r"\def", r"\let", r"\newcommand", r"\x", r"\iffalse", r"\fi", r"\cite", r"\multicolumn"),
    *(
        r"\begin{tabular}",
        r"\end{tabular}",
        r"\begin{longtable}",
        r"\endhead",
        r"\begin{table}",
        r"\definecolor",
    ),
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_gives_tables_or_a_reason(text):
    for table in tables_in(text):
        assert table.body.startswith(r"\begin")
        with contextlib.suppress(UnusableTable):
            assert r"\HBbegin" in document(table)
            assert all(cell.column_span for row in source_rows(table)[0] for cell in row)


BALANCED = st.recursive(
    st.sampled_from(["a", r"\}", r"\{", "]", r"\\"]),
    lambda inner: st.lists(inner, max_size=4).map(lambda parts: "{" + "".join(parts) + "}"),
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(BALANCED)
def test_a_group_ends_at_its_own_brace(content):
    assert group("{" + content + "}}rest", 0) == (content, len(content) + 2)
