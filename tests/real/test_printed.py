"""Whole papers that real TeX runs: what is built is what they print, and the rest is listed."""

from itertools import count

import pytest

from highlightbench.build.real import trace, typeset
from highlightbench.build.real.gold import derive_gold
from highlightbench.build.real.left_out import UnusableTable
from highlightbench.build.real.papers import find_papers
from highlightbench.build.real.printed import read_paper

NUMBERS = count()


def rows(label, more=""):
    return rf"Model & A & B \\ \hline {label} & 1.{next(NUMBERS)} & 2.5 \\ {more} Crane & 3.5 & 4.5 \\"


def tabular(label, more="", opening="{tabular}{lcc}"):
    return rf"\begin{opening}{rows(label, more)}\end{opening[: opening.index('}') + 1]}"


def main_file(body, preamble="", kind="article"):
    return f"\\documentclass{{{kind}}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


@pytest.fixture(scope="module")
def read(typesetter, write_files, tmp_path_factory):
    def read_files(files, prepare=lambda folder: None):
        folder = write_files(tmp_path_factory.mktemp("paper"), files)
        prepare(folder)
        (paper,), _ = find_papers(folder, folder)
        return read_paper(paper, typesetter)

    return read_files


@pytest.fixture(scope="module")
def graphs(typesetter):
    return lambda paper: [derive_gold(table, typesetter.typeset(table)).graph for table in paper.tables]


def first_labels(graphs):
    return [graph.at(1, 0).text for graph in graphs]


def test_a_name_is_the_one_that_tex_chooses(read, graphs):
    preamble = r"""\usepackage{etoolbox,ifthen}\usepackage[blind]{venue}
    \newif\ifanon\anontrue \newtoggle{open}\newboolean{final}\newcounter{round}\setcounter{round}{2}
    \ifanon\newcommand\one{Anon}\else\newcommand\one{Secret}\fi
    \newcommand\two{\ifanon Anon\else Secret\fi}
    \newcommand\setname[1]{\def\three{#1}}\setname{Secret}\setname{Anon}
    \expandafter\def\csname four\endcsname{Anon}
    \iftoggle{open}{\NewDocumentCommand\five{o}{Secret}}{\NewDocumentCommand\five{o}{Anon}}
    \def\seven#1#{\textrm}
    \ifanon\title{\two's Caf\'e\thanks{Secret}}\else\title{Secret}\fi"""
    style = r"""\newif\ifblind\DeclareOption{blind}{\blindtrue}\ProcessOptions
    \edef\six{\ifblind Anon\else Secret\fi}"""
    labels = [
        r"\seven[1]{Anon}",
        *(r"\one", r"\two", r"\three", r"\four", r"\five", r"\six", r"\iftoggle{open}{Secret}{Anon}"),
        *(r"\ifthenelse{\boolean{final}}{Secret}{Anon}", r"\ifnum\value{round}>1 Anon\else Secret\fi"),
    ]
    paper = read({"main.tex": main_file("\n\n".join(map(tabular, labels)), preamble), "venue.sty": style})
    assert first_labels(graphs(paper)) == ["Anon"] * len(labels)
    assert (paper.title, paper.left_out) == ("Anon's Café", [])


def test_rows_and_markups_in_dead_branches_are_not_built(read, graphs):
    preamble = r"""\usepackage{etoolbox,xcolor,colortbl,multirow}\newif\ifdraft\newtoggle{long}
    \ifdefined\print\definecolor{win}{rgb}{1,0,0}\else\definecolor{win}{rgb}{1,1,0}\fi
    \unless\ifdraft\newcolumntype{Q}{c}\else\newcolumntype{Q}{>{\bfseries}c}\fi"""
    body = [
        r"\begin{table}\ifdraft\bfseries\fi"
        + tabular(r"\cellcolor{win}Wren", "", "{tabular}{lQQ}")
        + r"\end{table}",
        tabular("Wren", r"\ifdraft Secret & 7.5 & 8.5 \\ \fi"),
        r"""\begin{tabular}{llc} Size & Model & A \\ \hline \iftoggle{long}{Secret & Kite & 7.5 \\}{}
        \multirow{2}{*}{Small} & Wren & 1.5 \\ & Finch & 2.5 \\ Large & Crane & 3.5 \end{tabular}""",
    ]
    marked, switched, toggled = graphs(read({"main.tex": main_file("\n\n".join(body), preamble)}))
    assert [(cell.text, cell.highlight) for cell in marked.cells if cell.marked] == [("Wren", "yellow")]
    assert (switched.row_count, toggled.row_count, toggled.at(1, 0).row_span) == (3, 4, 2)


def test_only_tables_that_reach_a_page_are_built(read):
    preamble = r"""\usepackage{comment,environ}\excludecomment{old}\NewEnviron{hide}{}\newcommand\cut[1]{}
    \newif\ifdraft\includeonly{kept}\newcommand\never{%s}\title{T}\author{A 1234 \and B 5678}"""
    hiding = [
        *(
            r"\ifdraft %s\fi",
            r"\ifnum1>2 %s\fi",
            r"\iftrue\else %s\fi",
            r"\cut{%s}",
            r"\begin{hide}%s\end{hide}",
        ),
        *(
            "\\begin{old}\n%s\n\\end{old}",
            "\\begin{comment}\n%s\n\\end{comment}",
            r"\sbox0{%s}",
            r"\phantom{%s}",
        ),
    ]
    body = "\n".join(
        [r"\maketitle", *(way % tabular("Secret") for way in hiding), r"\include{kept}\include{cut}"]
    )
    paper = read(
        {
            "main.tex": main_file(body, preamble % tabular("Secret")) + tabular("Secret"),
            "kept.tex": tabular("Wren") + "\\endinput\n" + tabular("Secret"),
            "cut.tex": tabular("Secret"),
            "unused.tex": tabular("Secret"),
        }
    )
    assert (["Wren" in table.body for table in paper.tables], paper.left_out) == ([True], [])
    assert len(paper.not_printed) == len(hiding) + 4 and paper.not_printed[0].place.startswith(
        "main.tex, line"
    )


def test_tables_are_found_however_they_are_made(read, graphs):
    preamble = r"""\usepackage{xltabular}\newcommand\folder{parts}
    \newenvironment{results}[1]{\begin{table}\begin{tabular}{#1}}{\end{tabular}\end{table}}
    \newenvironment{bare}{\tabular{lcc}}{\endtabular}
    \newcommand\start{\begin{tabular}{lcc}}\newcommand\finish{\end{tabular}}
    \newcommand\made[1]{%s}"""
    body = [
        r"\input{\folder/a}",
        tabular("B", opening="{results}{lcc}"),
        tabular("C", opening="{bare}"),
        rf"\start {rows('D')}\finish",
        r"\made{E}\made{F}",
        tabular("G", opening=r"{xltabular}{\linewidth}{Xcc}"),
        r"\begin{tabular}{cc}\input{parts/h} & \input{parts/../i}\end{tabular}",
        r"\begin{tabular}{lcc}\input{\folder/rows}\end{tabular}",
    ]
    files = {
        "parts/a.tex": tabular("A"),
        "parts/h.tex": tabular("H"),
        "i.tex": tabular("I"),
        "parts/rows.tex": rows("J"),
    }
    paper = read(files | {"main.tex": main_file("\n\n".join(body), preamble % tabular("#1"))})
    assert (first_labels(graphs(paper)), paper.left_out) == (list("ABCDEFGHIJ"), [])


def test_what_cannot_be_built_is_listed(read, typesetter):
    preamble = r"\usepackage{graphicx,csvsimple}\expandafter\def\csname name-1\endcsname{Wren}"
    body = [
        r"\begin{table}\includegraphics{scan}\caption{A picture}\end{table}\input{gone}\input lost ",
        r"\csvautotabular{scores.csv}",
        tabular(r"\csname name-1\endcsname"),
        tabular("Broken", r"\oops " * 120),
        tabular("After"),
    ]
    paper = read({"main.tex": main_file("\n\n".join(body), preamble), "scores.csv": "A,B\n1.5,2.5\n"})
    for words, entry in zip(["a package", "missing", "missing", "a picture"], paper.left_out, strict=True):
        assert words in entry.reason
    named, broken, after = paper.tables
    for table, reason in ((named, "other text than in its paper"), (broken, "oops")):
        with pytest.raises(UnusableTable, match=reason):
            derive_gold(table, typesetter.typeset(table))
    assert "After" in after.body


def test_without_its_style_a_paper_gives_only_the_tables_that_the_style_cannot_change(read, graphs):
    preamble = r"\usepackage{fontspec,absent}\iffinal\def\name{Secret}\else\def\name{Anon}\fi"
    body = [
        tabular(r"\name"),
        rf"\iffinal {tabular('Secret')}\fi",
        rf"\todo{{{tabular('Secret')}}}",
        rf"\begin{{table}}\tbl{{Caption}}{{\resizebox{{5cm}}{{!}}{{{tabular('Wren')}}}}}\end{{table}}",
    ]
    paper = read({"main.tex": main_file("\n\n".join(body), preamble, "absentjournal")})
    assert first_labels(graphs(paper)) == ["Wren"]
    assert [entry.reason.split()[5] for entry in paper.left_out] == [r"\iffinal,", r"\iffinal,", r"\todo,"]


def test_loose_files_are_run_too(read, graphs):
    preamble = r"\newif\ifanon\anontrue\ifanon\newcommand\ul{Anon}\else\newcommand\ul{Secret}\fi"
    paper = read(
        {"preamble.tex": preamble, "1.tex": tabular(r"\ul"), "2.tex": rf"\ifanon\else{tabular('Secret')}\fi"}
    )
    assert first_labels(graphs(paper)) == ["Anon"]


def test_nothing_is_read_from_outside_the_papers_folder(read, tmp_path, write_files):
    outside = write_files(tmp_path, {"outside.tex": tabular("Secret")})

    def link(folder):
        (folder / "file.tex").symlink_to(outside / "outside.tex")
        (folder / "folder").symlink_to(outside)

    body = rf"\input{{../{outside.name}/outside}} \input{{{outside}/outside}}"
    body += r"\input{file} \input{folder/outside}"
    paper = read({"main.tex": main_file(body)}, link)
    assert paper.tables == []
    assert ["outside the paper's folder" in entry.reason for entry in paper.left_out] == [True] * 4


def test_a_paper_that_stops_or_never_ends_says_so(read, monkeypatch):
    body = rf"{tabular('Wren')}\clearpage\def\deep{{{{\deep}}}}\deep {tabular('Lost')}"
    paper = read({"main.tex": main_file(body)})
    assert len(paper.tables) == 1 and ["capacity" in entry.reason for entry in paper.left_out] == [True, True]
    monkeypatch.setattr(trace, "TIME_LIMIT_SECONDS", 1)
    (entry,) = read({"main.tex": main_file(r"\def\again{\again}\again")}).left_out
    assert "did not finish" in entry.reason


def test_an_endless_table_does_not_cost_the_others(read, monkeypatch):
    monkeypatch.setattr(typeset, "TIME_LIMIT_SECONDS", 1)
    paper = read({"main.tex": main_file(tabular(r"\again") + tabular("Wren"), r"\def\again{\again}")})
    assert [table.printed is not None for table in paper.tables] == [False, True]


@pytest.mark.parametrize(
    ("preamble", "other", "doubted"),
    [("", "0.5", False), ("", "0,5", True), (r"\usepackage{icomma}", "0.5", True)],
)
def test_the_rest_of_a_paper_can_put_a_comma_in_doubt(read, typesetter, preamble, other, doubted):
    body = r"\begin{tabular}{lc} Model & A \\ \hline Wren & 3,125 \\ Crane & 1,250 \end{tabular}"
    table = read({"main.tex": main_file(body + tabular("Wren", rf"Kite & {other} & 1 \\"), preamble)}).tables[
        0
    ]
    assert bool(derive_gold(table, typesetter.typeset(table)).doubts) is doubted
