"""Gold docgraphs of tables that real TeX typesets."""

import numpy as np
import pytest

from highlightbench.build.real.left_out import UnusableTable

RESULTS = r"""
\definecolor{mint}{HTML}{C8F7C8}
\newcommand{\best}[1]{{\bfseries #1}}
\newcolumntype{G}{>{\columncolor{gray!25}}c}
\begin{table}\small\resizebox{4cm}{!}{
\begin{tabular}{llccG}
\toprule
\multirow{2}{*}{Size} & \multirow{2}{*}{Model} & \multicolumn{2}{c}{\textbf{Lakes}} & Time \\
\cmidrule(lr){3-4}
 & & AP $\uparrow$ & Error ($\downarrow$) & \\
\midrule
\multirow{2}{*}{Small} & Wren~\cite{wren2020} & 71.2 $\pm$ 0.3 & \underline{9.1} & 12 \\
 & \makecell[l]{Finch\\(tuned)} & \best{84.6} $\pm$ 0.2 & $-0.5$ & -- \\
\midrule
Large & Wren & \cellcolor{mint} 80.3 & \textcolor{red}{7.75}$\downarrow$ & 1{,}200 \\
 & Crane & \colorbox{yellow}{79.9} & \uline{\textbf{6.0}} & \\
\bottomrule
\end{tabular}}\caption{Not in the image}\end{table}
"""


def tabular(rows, columns="lcc", header=r"Model & A & B \\ \hline"):
    return rf"\begin{{tabular}}{{{columns}}} {header} {rows} \end{{tabular}}"


def texts(graph):
    return [
        [graph.at(row, column).text for column in range(graph.column_count)] for row in range(graph.row_count)
    ]


def marks(graph):
    kinds = ("bold", "underline", "highlight", "color", "arrow")
    return {
        (cell.row, cell.column): {kind: getattr(cell, kind) for kind in kinds if getattr(cell, kind)}
        for cell in graph.cells
        if cell.marked
    }


@pytest.fixture(scope="module", params=[(), ("times",)])
def results(request, gold_of):
    return gold_of(RESULTS, request.param)


def test_levels_groups_and_texts(results):
    graph = results.graph
    assert (graph.header_rows, graph.label_columns) == (2, 2)
    assert list(graph.column_labels.values()) == ["Lakes / AP", "Lakes / Error", "Time"]
    assert [label.split(" [")[0] for label in graph.row_labels.values()] == [
        "Small / Wren",
        "Small / Finch (tuned)",
        "Large / Wren",
        "Large / Crane",
    ]
    assert [row[2:] for row in texts(graph)[2:]] == [
        ["71.2 ± 0.3", "9.1", "12"],
        ["84.6 ± 0.2", "−0.5", "–"],
        ["80.3", "7.75", "1,200"],
        ["79.9", "6.0", ""],
    ]
    assert graph.at(5, 0).row_span == 2


def test_markups_come_from_the_pdf_whatever_hides_them_in_the_source(results):
    assert marks(results.graph) == {
        (0, 2): {"bold": True},
        (1, 2): {"arrow": "up"},
        (1, 3): {"arrow": "down"},
        (2, 3): {"underline": True},
        (3, 2): {"bold": True},
        (4, 2): {"highlight": "green"},
        (4, 3): {"color": "red", "arrow": "down"},
        (5, 2): {"highlight": "yellow"},
        (5, 3): {"bold": True, "underline": True},
        **{(row, 4): {"highlight": "gray"} for row in (0, 2, 3, 4, 5)},
    }
    assert results.doubts == {}


def test_boxes_hold_their_cells_pixels(results):
    graph, pixels = results.graph, np.asarray(results.image).astype(int)
    assert (results.image.mode, results.image.size) == ("RGB", graph.size)
    for colour, tolerance, cell in (((200, 247, 200), 3, graph.at(4, 2)), ((255, 0, 0), 80, graph.at(4, 3))):
        ys, xs = np.nonzero(np.abs(pixels - colour).max(axis=2) < tolerance)
        left, top, right, bottom = cell.box
        assert left - 2 <= xs.min() < xs.max() <= right + 2
        assert top - 2 <= ys.min() < ys.max() <= bottom + 2
    left, top, right, bottom = graph.at(5, 4).box
    assert pixels[top + 3 : bottom - 3, left + 1 : right - 3].min() > 200  # No edge of ours is drawn.


def test_what_the_eye_cannot_be_sure_of_is_doubted(gold_of):
    cells = {
        r"\textbf{$1.5$}": "bold",
        r"\textbf{90.4}/88.4": "bold",
        r"\textbf{--}": "bold",
        r"\pmb{2.5}": "bold",
        r"3.5 \underline{(0.1)}": "underline",
        r"\sout{4.5}": "text",
        r"$\frac{1}{2}$": "text",
        r"\cellcolor{black!3} 5.5": "highlight",
        r"\cellcolor{red!20} 6.5": "color_name",
        r"\textcolor{black!80}{7.5}": "color",
        r"8.5 \textcolor{blue}{(+0.1)}": "color",
    }
    gold = gold_of(
        tabular("".join(rf"Row {chr(97 + row)} & {cell} & {row}.25 \\" for row, cell in enumerate(cells)))
    )
    for row, (cell, aspect) in enumerate(cells.items(), 1):
        assert aspect in gold.doubts.get((row, 1), {}), cell
    assert all(column == 1 for _, column in gold.doubts)


def test_small_digits_never_become_decimals(gold_of):
    rows = r"a & 84.6$^{1}$ & 84$_{2}$ \\ b & 84.6{\tiny 3} & $10^{-4}$ \\"
    rows += r"c & 7.5$_{\pm 0.1}$ & \textcolor{white}{0}2.5"
    graph = gold_of(tabular(rows)).graph
    assert [cell.value for cell in graph.data_cells] == ["84.6¹", "84 2", "84.6 3", "10⁻⁴", "7.5", "2.5"]


def test_stripes_and_a_headers_tint_are_no_highlight(gold_of):
    rows = "".join(rf"Row {chr(97 + row)} & {row}.5 & {row}.25 \\" for row in range(8))
    table = tabular(
        rows.replace("3.25", r"\cellcolor{yellow}3.25"), header=r"\rowcolor{blue!20} Model & A & B \\ \hline"
    )
    gold = gold_of(rf"\begin{{table}}\rowcolors{{2}}{{gray!15}}{{white}}{table}\end{{table}}")
    assert gold.striped
    assert marks(gold.graph) == {(4, 2): {"highlight": "yellow"}}


def test_cells_that_authors_fake_are_joined(gold_of):
    header = r"& & Lakes & & Hills & & Total \\ Model & $k$ & P & R & P & R & (ms) \\ \hline"
    rows = r"""
        \multicolumn{7}{c}{Trained} \\
        Wren & 1 & 1.1 & 1.2 & 1.3 & 1.4 & 9 \\ & 5 & 2.1 & 2.2 & 2.3 & 2.4 & 8 \\ \\
        \textit{Untrained} & & & & & & \\
        Wren & 1 & 3.1 & 3.2 & 3.3 & 3.4 & 7 \\ & 5 & 4.1 & 4.2 & 4.3 & 4.4 & 6 \\"""
    graph = gold_of(tabular(rows, "llccccc", header)).graph
    assert list(graph.column_labels.values())[:4] == ["Lakes / P", "Lakes / R", "Hills / P", "Hills / R"]
    assert graph.row_labels == {
        3: "Trained / Wren / 1",
        4: "Trained / Wren / 5",
        6: "Untrained / Wren / 1",
        7: "Untrained / Wren / 5",
    }


def test_a_row_above_the_headers_rule_is_not_asked_about(gold_of):
    gold = gold_of(tabular(ROWS, header=r"Dataset & A & B \\ Size & 2039 & 7831 \\ \hline"))
    assert {place for place, doubts in gold.doubts.items() if "text" in doubts} == {(1, 0), (1, 1), (1, 2)}


def test_a_symbol_without_a_character_is_not_given_a_wrong_one(gold_of):
    gold = gold_of(tabular(ROWS.replace("Wren", r"A{\usefont{U}{lasy}{m}{n}\symbol{41}}B")))
    assert gold.graph.at(1, 0).text == "A\ufffdB" and "text" in gold.doubts[1, 0]


def test_a_result_that_tells_two_rows_apart_is_no_label(gold_of):
    graph = gold_of(tabular(r"Wren & 71.2 & 1.5 \\ Wren & 72.4 & 2.5 \\ Crane & 71.2 & 3.5")).graph
    assert graph.label_columns == 1


ROWS = r"Wren & 1.5 & 2.5 \\ Crane & 3.5 & 4.5 \\"
HEADER = r"Model & A & B \\ \hline "


@pytest.mark.parametrize(
    "source",
    [
        rf"\begin{{tabularx}}{{\linewidth}}{{Xcc}}{HEADER}{ROWS}\end{{tabularx}}",
        rf"\begin{{tabular*}}{{9cm}}{{@{{\extracolsep{{\fill}}}}l|c:c}}{HEADER}{ROWS}\hdashline\end{{tabular*}}",
        rf"\begin{{tabu}} to 8cm {{X[l]cc}}{HEADER}{ROWS}\tabucline[1pt]{{-}}\end{{tabu}}",
        rf"\begin{{longtable}}{{lcc}}\caption{{C}}\\{HEADER}\endfirsthead x&y&z\\"
        rf"\endhead {ROWS}\end{{longtable}}",
        tabular(ROWS, "lSS", r"Model & {A} & {\rotatebox{90}{B}} \\ \hline"),
        tabular(
            ROWS.replace(".", "&"),
            "lr@{.}lr@{.}l",
            r"Model & \multicolumn{2}{c}{A} & \multicolumn{2}{c}{B}\\\hline",
        ),
        r"\newcommand\row[2]{#1 & #2 \\}" + tabular(r"\row{Wren}{1.5 & 2.5}\row{Crane}{3.5 & 4.5}"),
    ],
    ids=["tabularx", "dashes", "tabu", "longtable", "siunitx", "aligned points", "row macro"],
)
def test_ways_of_writing_one_table(gold_of, source):
    graph = gold_of(source).graph
    assert texts(graph) == [["Model", "A", "B"], ["Wren", "1.5", "2.5"], ["Crane", "3.5", "4.5"]]
    assert (graph.header_rows, graph.label_columns, marks(graph)) == (1, 1, {})


def test_the_papers_own_packages_are_loaded_when_needed(gold_of):
    assert (
        gold_of(tabular(ROWS.replace("1.5", r"\fpeval{1+0.5}\degree")), ["xfp", "gensymb"])
        .graph.at(1, 1)
        .text[:3]
        == "1.5"
    )


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (tabular(ROWS + r"\unknown"), r"Undefined control sequence \\unknown"),
        (tabular(ROWS + r"\includegraphics{a} & 1 & 2"), "picture"),
        (tabular(ROWS + r"\hline Model & C & D \\ \hline " + ROWS), "second header"),
        (tabular(ROWS, header=r"Finch & 71.3 & 9.25 \\"), "header cannot be told"),
        (tabular(ROWS.replace("1.5", r"\rlap{1.5555555555555}")), "outside its cell|runs into"),
        (tabular(r"\multirow{2}{*}{Wren} & 1 & 2 \\ \rowcolor{red} & 3 & 4"), "painted over"),
        (r"\def\hide#1.{}" + tabular(ROWS + r"\hide a & 1 & 2 \\."), "source has more rows"),
        (tabular(ROWS, "l>{9}cc"), "prints 91.5"),
        (tabular(r"Wren & yes & no \\ Crane & no & no"), "few numbers"),
    ],
)
def test_a_table_without_sure_gold_is_left_out_with_its_reason(gold_of, source, reason):
    with pytest.raises(UnusableTable, match=reason):
        gold_of(source)


@pytest.mark.parametrize(
    ("first", "second", "numbers"),
    [
        (("3,125", "0,875"), ("12,5", "1,020"), ["3.125", "12.5", "0.875", "1.020"]),
        (("3,125", "1,250"), ("0,5", "$2,25$"), [None, "0.5", None, "2.25"]),
        (("1.250", "980"), ("0,5", "2,25"), [None, "0.5", "980", "2.25"]),
        (("3,125", "1,250"), ("71.2", "9.5"), ["3125", "71.2", "1250", "9.5"]),
        (("3,125", "1,250"), ("12", "9"), ["3125", "12", "1250", "9"]),
        (("3,125", "84,6"), ("71.2", "9.5"), [None, "71.2", None, "9.5"]),
    ],
)
def test_a_comma_is_decimal_only_where_its_column_proves_it(gold_of, first, second, numbers):
    gold = gold_of(tabular(rf"Wren & {first[0]} & {second[0]} \\ Crane & {first[1]} & {second[1]}"))
    assert [
        None if cell.number is None or (cell.row, cell.column) in gold.doubts else str(cell.number)
        for cell in gold.graph.data_cells
    ] == numbers


@pytest.mark.parametrize(
    "source",
    [
        r"""\begin{tblr}{colspec={llcc}, hlines, vlines, row{1}={font=\bfseries}, cell{3}{3}={bg=yellow},
            cell{4}{4}={fg=red}}
        \SetCell[r=2]{l} Size & \SetCell[r=2]{l} Model & \SetCell[c=2]{c} Lakes & \\ & & AP & Error \\
        \SetCell[r=2]{l} Small & Wren & 1.5 & \underline{2.5} \\ & Crane & \textbf{3.5} & 4.5 \\
        Large & {Heron \\ II} & 5.5 & 6.5 \end{tblr}""",
        r"""\begin{NiceTabular}{llcc}[hvlines] \CodeBefore \cellcolor{yellow}{3-3} \Body
        \RowStyle[bold]{} \Block{2-1}{\textbf{Size}} & \Block{2-1}{\textbf{Model}} & \Block{1-2}{Lakes} \\
        & & AP & Error \\ \Block{2-1}{Small} & Wren & 1.5 & \underline{2.5} \\
        & Crane & \textbf{3.5} & \color{red} 4.5 \\ Large & \Block{}{Heron \\ II} & 5.5 & 6.5
        \end{NiceTabular}""",
    ],
    ids=["tabularray", "nicematrix"],
)
def test_packages_that_place_their_own_cells(gold_of, source):
    gold = gold_of(source)
    assert list(gold.graph.column_labels.values()) == ["Lakes / AP", "Lakes / Error"]
    assert list(gold.graph.row_labels.values()) == ["Small / Wren", "Small / Crane", "Large / Heron II"]
    assert marks(gold.graph) == {
        **{(0, column): {"bold": True} for column in range(3)},
        (2, 2): {"highlight": "yellow"},
        (2, 3): {"underline": True},
        (3, 2): {"bold": True},
        (3, 3): {"color": "red"},
    }
    left, top, _, bottom = gold.graph.at(2, 2).box
    assert gold.image.getpixel((left + 6, (top + bottom) // 2))[2] < 80 and not gold.doubts
    assert np.asarray(gold.image).mean() > 200
