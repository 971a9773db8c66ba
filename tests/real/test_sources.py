"""Finding papers, tables and definitions. None of this needs TeX."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from highlightbench import InputError
from highlightbench.build.real.cross_check import source_rows
from highlightbench.build.real.document import document
from highlightbench.build.real.latex import blanked, group, resolve_switches, typeset_text
from highlightbench.build.real.left_out import UnusableTable
from highlightbench.build.real.macros import expand
from highlightbench.build.real.manuscript import Manuscript, read_manuscript
from highlightbench.build.real.marked_copy import MARKER, MarkedCopy
from highlightbench.build.real.papers import find_papers
from highlightbench.build.real.printed_text import PrintedText
from highlightbench.build.real.tables import find_tables


def tabular(cell="1.5"):
    return rf"\begin{{tabular}}{{lc}} Model & Score \\ Wren & {cell} \end{{tabular}}"


def main_file(body, preamble=""):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


def tables_in(text):
    return find_tables(Manuscript(typeset_text(text)))


def paper_in(folder):
    (paper,), _ = find_papers(folder, folder.parent / "scratch")
    return paper


def written_in(folder):
    return find_tables(read_manuscript(paper_in(folder)))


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


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: ("% Müller\n" + text).encode("latin-1"),
        lambda text: text.replace(" & ", "\t& % a remark\n  ").encode(),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_table(tmp_path, write_files, save):
    text = main_file("% a remark\n" + tabular())
    (table,) = written_in(write_files(tmp_path / "paper", {"main.tex": save(text)}))
    assert table.checksum == tables_in(text)[0].checksum


def test_accents_give_the_same_table_however_they_are_composed(tmp_path, write_files):
    (table,) = written_in(write_files(tmp_path / "paper", {"main.tex": main_file(tabular("Mu\u0308ller"))}))
    assert table.body == tabular("Müller")


def test_a_table_in_an_undeclared_encoding_is_refused(tmp_path, write_files):
    (table,) = written_in(
        write_files(tmp_path / "paper", {"main.tex": main_file(tabular("Müller")).encode("latin-1")})
    )
    with pytest.raises(UnusableTable, match="UTF-8"):
        document(table)


@pytest.mark.parametrize(
    ("declaration", "codec", "name"),
    [
        (r"\usepackage[latin1]{inputenc}", "latin1", "Müller"),
        (r"\usepackage[ ansinew ]{inputenc}", "cp1252", "Šárka"),
        (r"\usepackage[applemac]{inputenc}", "mac_roman", "Müller"),
        ("% \\usepackage[latin1]{inputenc}\n\\usepackage[latin2]{inputenc}", "latin2", "Łódź"),
        ("% !TeX encoding = ISO-8859-15", "latin9", "Œuvre"),
        (r"\usepackage[latin1]{inputenc}", "utf-8", "Müller"),
    ],
)
def test_inputs_are_read_in_the_encoding_that_their_paper_declares(
    tmp_path, write_files, declaration, codec, name
):
    files = {"main.tex": main_file(r"\input{a/b}", declaration), "a/b.tex": tabular(name).encode(codec)}
    assert [table.body for table in written_in(write_files(tmp_path / "paper", files))] == [tabular(name)]


def test_a_folder_without_latex_is_an_error(tmp_path):
    with pytest.raises(InputError, match=r"no \.tex file"):
        find_papers(tmp_path, tmp_path)
    with pytest.raises(InputError, match="not a folder"):
        find_papers(tmp_path / "absent", tmp_path)


def test_sources_that_multiply_or_never_close_are_refused(tmp_path, write_files):
    files = {f"{level}.tex": rf"\input{{{level + 1}}}" * 10 for level in range(12)}
    with pytest.raises(InputError, match="1,000 inputs"):
        written_in(write_files(tmp_path / "paper", files | {"main.tex": main_file(r"\input{0}")}))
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
    with pytest.raises(UnusableTable, match="nested"):
        written_in(write_files(tmp_path / "paper", {"main.tex": main_file(opening * 50_000)}))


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


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from([*PIECES, r"\small", r"\title", r"\newenvironment"]), max_size=30).map("".join)
)
def test_a_marked_copy_is_the_paper_with_markers_and_nothing_else(tmp_path_factory, text):
    folder, copy = tmp_path_factory.mktemp("paper"), tmp_path_factory.mktemp("copy")
    (folder / "main.tex").write_text(main_file(text))
    MarkedCopy(paper_in(folder)).write(copy, set())
    assert MARKER.sub("", (copy / "main.tex").read_text()) == main_file(text)
    assert len(blanked(text)) == len(text)


BRANCHES = st.recursive(
    st.sampled_from([(" a", " a"), (" b", " b"), (r"\ifx c\else d\fi ", r"\ifx c\else d\fi ")]),
    lambda inner: st.tuples(st.booleans(), inner, inner).map(
        lambda drawn: (
            rf"\if{str(drawn[0]).lower()} {drawn[1][0]}\else {drawn[2][0]}\fi ",
            drawn[1 if drawn[0] else 2][1],
        )
    ),
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(BRANCHES)
def test_known_switches_leave_the_branch_that_tex_takes(case):
    source, taken = case
    assert resolve_switches(source).split() == taken.split()


@pytest.mark.parametrize(
    ("paper", "alone", "same"),
    [
        (PrintedText("wren15"), "Wren 1.5", True),
        (PrintedText("anon15"), "Wren 1.5", False),
        (PrintedText("wren15"), "Wren 1.5 Crane", False),
        (PrintedText("wren15crane"), "Wren 1.5", False),
        (PrintedText("m??ller15"), "Müller 1.5", True),
        (PrintedText("table1wren2page15", has_more=True), "Wren 1.5", True),
        (PrintedText("table1wren2page15", has_more=True), "Crane 1.5", False),
    ],
)
def test_a_lone_table_is_compared_with_its_papers_text(paper, alone, same):
    assert paper.matches(alone) is same
