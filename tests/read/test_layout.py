import pytest

import highlightbench as hb

STROKES = ["none", "0.5pt", "(x: none, y: 0.5pt + gray)"]


def table(cells, columns, stroke="none", **options):
    settings = "".join(f"{name}: {value}, " for name, value in options.items())
    return f"#let c = table.cell\n#table(columns: {columns}, stroke: {stroke}, {settings}{cells})"


def numbers(count, start=0):
    return "".join(f"[{10 + 7.3 * (start + index) % 89:.1f}], " for index in range(count))


def texts(graph):
    return [
        [cell.text for cell in graph.block([row], range(graph.column_count))]
        for row in range(graph.row_count)
    ]


@pytest.mark.parametrize("stroke", STROKES)
@pytest.mark.parametrize("align", ["center", "left", "right"])
def test_headers_span_their_columns(typeset, stroke, align):
    header = "c(rowspan: 2)[Model], c(colspan: 3)[COCO], c(colspan: 2)[VOC], [AP], [AR], [Time], [AP], [AR], "
    source = table(
        f"{header}[Small], {numbers(5)}[Large], {numbers(5, 5)}", 6, stroke, align=align, inset="(x: 8pt)"
    )
    graph = hb.read_table(typeset(source))
    assert list(graph.column_labels.values()) == [
        "COCO / AP",
        "COCO / AR",
        "COCO / Time",
        "VOC / AP",
        "VOC / AR",
    ]


@pytest.mark.parametrize("stroke", STROKES)
@pytest.mark.parametrize("align", ["top", "horizon"])
def test_group_labels_span_their_rows(typeset, stroke, align):
    cells = f"[Size], [Model], [Dev], [Test], c(rowspan: 3)[Small], [Ant], {numbers(2)}[Bee], {numbers(2, 2)}"
    cells += f"[Cat], {numbers(2, 4)}c(rowspan: 2)[Large], [Ant], {numbers(2, 6)}[Dog], {numbers(2, 8)}"
    graph = hb.read_table(typeset(table(cells, 4, stroke, align=align)))
    assert graph.groups == {"Small": (1, 2, 3), "Large": (4, 5)}
    assert graph.label_columns == 2


def test_a_group_label_may_be_printed_sideways(typeset):
    cells = "[], [Model], [Dev], table.hline(), c(rowspan: 3, rotate(-90deg, reflow: true)[Weather]), "
    cells += f"[Ant], {numbers(1)}[Bee], {numbers(1, 1)}[Cat], {numbers(1, 2)}"
    assert hb.read_table(typeset(table(cells, 3, align="horizon"))).groups == {"Weather": (1, 2, 3)}


@pytest.mark.parametrize("stroke", STROKES)
@pytest.mark.parametrize("align", ["left", "center"])
def test_section_headings_are_rows_of_one_cell(typeset, stroke, align):
    section = f"c(colspan: 4, align: {align})"
    cells = (
        f"[Model], [Dev], [Test], [All], {section}[_Supervised_], [Ant], {numbers(3)}[Bee], {numbers(3, 3)}"
    )
    cells += f"{section}[_Zero-shot_], [Cat], {numbers(3, 6)}"
    graph = hb.read_table(typeset(table(cells, 4, stroke)))
    assert graph.groups == {"Supervised": (2, 3), "Zero-shot": (5,)}


@pytest.mark.parametrize("stroke", STROKES)
@pytest.mark.parametrize("align", ["top", "horizon"])
def test_wrapped_lines_are_one_cell(typeset, stroke, align):
    cells = (
        r"[Model], [Word error\ rate], [Size], [Vision Transformer\ Large], [8.5], [31], [Ours], [6.1], [9], "
    )
    graph = hb.read_table(typeset(table(cells + "[Prior], [7.0], [12]", 3, stroke, align=align, inset="7pt")))
    assert texts(graph)[:3] == [
        ["Model", "Word error rate", "Size"],
        ["Vision Transformer Large", "8.5", "31"],
        ["Ours", "6.1", "9"],
    ]


def test_numbers_may_head_columns_and_a_table_may_have_no_header(typeset):
    body = f"[North], {numbers(2)}[South], {numbers(2, 2)}[West], {numbers(2, 4)}"
    years = hb.read_table(typeset(table(f"[Region], [2019], [2020], {body}", 3)))
    assert list(years.column_labels.values()) == ["2019", "2020"]
    assert hb.read_table(typeset(table(body, 3))).header_rows == 0


def test_columns_as_close_as_words_are_parted(typeset):
    cells = f"[Model], [Dev], [Test], [All], [Ant], {numbers(3)}[Bee], {numbers(3, 3)}[Cat], {numbers(3, 6)}"
    graph = hb.read_table(typeset(table(cells, 4, inset="(x: 2pt)")))
    assert texts(graph)[:2] == [["Model", "Dev", "Test", "All"], ["Ant", "10.0", "17.3", "24.6"]]


def test_a_typewriter_face_keeps_its_cells_whole(typeset):
    cells = (
        "[Model name], [Time (s) ↓], [Llama 3 8B], [84.6 ± 0.2], [Ours], [11.1 ± 1.4 ↑], [Prior], [7.0 ± 0.1]"
    )
    graph = hb.read_table(
        typeset(table(cells, 2, inset="(x: 9pt)"), setup='#set text(font: "DejaVu Sans Mono")')
    )
    assert [cell.value for cell in graph.data_cells] == ["84.6", "11.1", "7.0"]
    assert [cell.arrow for cell in graph.block(range(4), [1])] == ["down", None, "up", None]


@pytest.mark.parametrize("header", ["luma(220)", 'rgb("2f5496")'])
def test_stripes_and_a_tinted_header_are_no_highlight(typeset, header):
    fill = f'(x, y) => if y == 0 {{ {header} }} else if (x, y) == (2, 2) {{ rgb("c6efce") }} '
    fill += "else if calc.even(y) { luma(240) }"
    ink = "black" if "luma" in header else "white"
    cells = "".join(f"text(fill: {ink})[{name}], " for name in ("Model", "Dev", "Test"))
    cells += "".join(
        f"[{name}], {numbers(2, 2 * row)}" for row, name in enumerate(["Ant", "Bee", "Cat", "Dog", "Eel"])
    )
    graph = hb.read_table(typeset(table(cells, 3, fill=fill)))
    assert texts(graph)[0] == ["Model", "Dev", "Test"]
    assert [(cell.row, cell.column, cell.highlight) for cell in graph.cells if cell.marked] == [
        (2, 2, "green")
    ]


def test_a_gray_row_marks_each_of_its_cells(typeset):
    cells = f"[Model], [Dev], [Test], [Ant], {numbers(2)}[Bee], {numbers(2, 2)}[Ours], [], [50.1]"
    graph = hb.read_table(typeset(table(cells, 3, fill="(x, y) => if y == 3 { luma(230) }")))
    assert [(cell.row, cell.highlight) for cell in graph.cells if cell.marked] == [(3, "gray")] * 3


def test_an_underline_is_told_from_the_rule_below_it(typeset):
    cells = "[Model], [Dev], [Test], [Ant], underline[7], [41.0], "
    cells += "[Bee], [18.2], underline[11.1], [Cat], [9], [3.0]"
    graph = hb.read_table(typeset(table(cells, 3, "0.5pt", inset="(x: 4pt, y: 3.5pt)")))
    assert [cell.text for cell in graph.cells if cell.underline] == ["7", "11.1"]


def test_a_spreadsheets_letters_and_row_numbers_are_left_out(typeset):
    cells = "[], [A], [B], [1], [Item], [Price], [2], [Bolts], [0.50], [3], [Nuts], [0.25]"
    graph = hb.read_table(typeset(table(cells, 3, "0.5pt + luma(210)", inset="(x: 12pt)")))
    assert texts(graph) == [["Item", "Price"], ["Bolts", "0.50"], ["Nuts", "0.25"]]


def test_a_fill_that_hides_its_grid_lines_merges_no_cells(typeset):
    filled = "c(fill: yellow, stroke: none)[41.0]"
    cells = f"[Model], [Dev], [Test], [Ant], {filled}, [1.5], [Bee], c(stroke: (top: none))[], [2.5], "
    graph = hb.read_table(typeset(table(cells + "[Cat], [9.0], [3.0]", 3, "0.5pt + luma(200)")))
    assert [cell.value for cell in graph.block(graph.data_rows, [1])] == ["41.0", None, "9.0"]


def test_results_as_close_as_words_to_their_labels_and_each_other_are_parted(typeset):
    rows = [[f"Method-{n} [{n}]", f"7{n}.25±0.3{n}", f"8{n}.50±0.1{n}"] for n in range(1, 6)]
    cells = "".join(f'"{text}", ' for row in [["Model", "Cora", "Texas"], *rows] for text in row)
    graph = hb.read_table(typeset(table(cells, 3, inset="(x: 1.6pt, y: 4pt)", align="center")))
    assert [[text.replace(" ", "") for text in row] for row in texts(graph)[1:]] == [
        [text.replace(" ", "") for text in row] for row in rows
    ]


def test_a_label_between_two_rows_stays_apart_from_the_close_cell_beside_it(typeset):
    cells = "[Kind], [Model], [Dev], table.hline(), c(rowspan: 2)[Graph], [Hinge], [41.5], [Stare], [42.5], "
    cells += "table.hline(), c(rowspan: 2)[Tensor], [Rotate], [43.5], [Tucker], [44.5]"
    inset = "(x, _) => (x: if x < 2 { 2pt } else { 12pt }, y: 3pt)"
    graph = hb.read_table(typeset(table(cells, 3, inset=inset, align="horizon")))
    assert graph.groups == {"Graph": (1, 2), "Tensor": (3, 4)}


def test_a_heading_alone_between_two_upright_rules_spans_all_their_columns(typeset):
    cells = "[], [Hours], table.vline(), c(colspan: 3)[BLEU], table.vline(), [Rate], "
    cells += f"[Lang], [paired], [Same], [Other], [Both], [(%)], [ar], {numbers(5)}[fa], {numbers(5, 5)}"
    graph = hb.read_table(typeset(table(cells, 6, align="center")))
    assert list(graph.column_labels.values())[1:4] == ["BLEU / Same", "BLEU / Other", "BLEU / Both"]


def test_a_title_over_labels_and_data_heads_every_column(typeset):
    cells = "c(colspan: 6)[Rotated digits], [Training algorithm], [A], [B], [C], [D], [E], table.hline(), "
    graph = hb.read_table(
        typeset(table(f"{cells}[ERM], {numbers(5)}[IRM], {numbers(5, 5)}", 6, align="center"))
    )
    assert list(graph.column_labels.values()) == [f"Rotated digits / {name}" for name in "ABCDE"]


@pytest.mark.parametrize("degrees", [45, 60])
def test_headers_may_be_printed_at_a_slant(typeset, degrees):
    names = ["emergent", "perspective", "rumor", "semeval16", "argument"]
    cells = "".join(f"rotate(-{degrees}deg, reflow: true)[{name}], " for name in names)
    cells = f"[Model], {cells}table.hline(), [Small], {numbers(5)}[Large], {numbers(5, 5)}"
    graph = hb.read_table(typeset(table(cells, 6, align="center + bottom")))
    assert list(graph.column_labels.values()) == names


def test_mathematics_in_a_header_keeps_its_letters_and_powers(typeset):
    cells = "[Model], [$delta < 1.25$], [$delta < 1.25^2$], [64#super(typographic: false)[2]], [$cal(J)$], "
    cells += f"table.hline(), [Small], {numbers(4)}[Large], {numbers(4, 4)}"
    graph = hb.read_table(typeset(table(cells, 5, inset="(x: 10pt, y: 5pt)")))
    labels = [label.replace(" ", "") for label in graph.column_labels.values()]
    assert labels == ["δ<1.25", "δ<1.25²", "64²", "J"]


def test_a_sideways_label_may_be_two_letters_and_longer_labels_may_run_under_it(typeset):
    cells = "c(colspan: 2)[Model], [Dev], table.hline(), "
    for start, name in enumerate(["DE", "FR"]):
        cells += f"c(rowspan: 3, rotate(-90deg, reflow: true)[{name}]), "
        cells += "".join(
            f"[{row}], {numbers(1, 3 * start + n)}" for n, row in enumerate(["Ant", "Bee", "Cat"])
        )
        cells += "table.hline(), "
    cells += f"c(colspan: 2)[Cambridge], {numbers(1, 7)}c(colspan: 2)[Edinburgh], {numbers(1, 8)}"
    graph = hb.read_table(typeset(table(cells, 3, align="horizon", inset="(x: 7pt, y: 4pt)")))
    assert graph.groups == {"DE": (1, 2, 3), "FR": (4, 5, 6)}


def test_a_short_dashed_rule_is_no_digit(typeset):
    dashed = "table.vline(stroke: (dash: (3pt, 3pt), thickness: 0.5pt))"
    cells = f"[Model], [Dev], {dashed}, [Test], [Ant], {numbers(2)}"
    graph = hb.read_table(typeset(table(f"{cells}[Bee], {numbers(2, 2)}", 3, inset="(x: 2.5pt, y: 3pt)")))
    assert texts(graph)[1:] == [["Ant", "10.0", "17.3"], ["Bee", "24.6", "31.9"]]


def test_values_may_stand_between_the_two_lines_of_every_label(typeset):
    cells = "".join(f"[{name} \\ Large], {numbers(1, n)}" for n, name in enumerate(["Ant", "Bee", "Cat"]))
    graph = hb.read_table(
        typeset(table(f"[Method], [Score], {cells}[Dog], [5.5]", 2, "0.5pt", align="center + horizon"))
    )
    assert texts(graph)[1:4] == [["Ant Large", "10.0"], ["Bee Large", "17.3"], ["Cat Large", "24.6"]]


def test_a_row_whose_name_begins_like_a_caption_stays_a_row(typeset):
    cells = f"[Model], [A], [B], [C], table.hline(), [Table 1], {numbers(3)}"
    cells += f"[Table 2], {numbers(3, 3)}[Both], {numbers(3, 6)}"
    assert list(hb.read_table(typeset(table(cells, 4, inset="(x: 12pt, y: 5pt)"))).row_labels.values()) == [
        "Table 1",
        "Table 2",
        "Both",
    ]


def test_letters_that_the_glyph_net_lacks_are_not_read_as_their_lookalikes(typeset):
    names = ["Zürich", "Genève", "São Paulo", "Málaga"]
    cells = "".join(f"[{name}], {numbers(1, n)}" for n, name in enumerate(names))
    assert list(hb.read_table(typeset(table(f"[City], [Rain], {cells}", 2))).row_labels.values()) == names


def test_a_result_under_another_starts_a_row_however_empty(typeset):
    cells = "[Model], [Data], [Steps], [Dev], [Test], table.hline(), "
    for index, name in enumerate(["Ant", "Bee", "Cat"]):
        cells += f"[{name}], [web], [12k], {numbers(2, 3 * index)}[], [], [], {numbers(1, 3 * index + 2)}[], "
    graph = hb.read_table(typeset(table(f"table.hline(), {cells}table.hline()", 5, inset="4pt")))
    assert [row[3] for row in texts(graph)[1:]] == ["10.0", "24.6", "31.9", "46.5", "53.8", "68.4"]


def test_a_heading_over_each_indented_row_is_a_section(typeset):
    cells = "[Model], [Win], [Lose], table.hline(), "
    for index, name in enumerate(["Hybrid", "Recurrent", "Attention"]):
        cells += f"c(colspan: 3)[{name}], [#h(1em)Large model], {numbers(2, 2 * index)}table.hline(), "
    assert list(hb.read_table(typeset(table(cells, 3))).groups) == ["Hybrid", "Recurrent", "Attention"]


@pytest.mark.parametrize(
    ("lines", "inset"),
    [(("News", "Stories"), 8), (("Fact (train,", "Test set)"), 3.2)],
    ids=["tight", "open"],
)
def test_a_group_label_may_have_as_many_lines_as_rows(typeset, lines, inset):
    cells = "[Task], [Model], [Dev], table.hline(), "
    for index, name in enumerate(["Old", "New"]):
        cells += f"c(rowspan: 2)[{name} {lines[0]} \\ {lines[1]}], [Ant], {numbers(1, index)}"
        cells += f"[Bee], {numbers(1, index + 2)}table.hline(), "
    graph = hb.read_table(typeset(table(cells, 3, align="horizon", inset=f"(x: 8pt, y: {inset}pt)")))
    assert graph.groups == {f"Old {' '.join(lines)}": (1, 2), f"New {' '.join(lines)}": (3, 4)}


def test_dashes_are_no_lines_of_a_group_label(typeset):
    cells = (
        f"[Note], [Loss], [Dev], table.hline(), [Base], [Full], {numbers(1)}[Base], [Half], {numbers(1, 1)}"
    )
    cells += f"table.hline(), [-], [None], {numbers(1, 2)}[-], [Full], {numbers(1, 3)}[Last], [Half], [71.5]"
    assert texts(hb.read_table(typeset(table(cells, 3))))[-1] == ["Last", "Half", "71.5"]


def test_a_word_in_the_middle_of_its_ruled_rows_spans_them(typeset):
    cells = f"[Model], [Dev], [Data], table.hline(), [Ant], {numbers(1)}[Web], [Bee], {numbers(1, 1)}[News], "
    cells += f"table.hline(), [Cat], {numbers(1, 2)}c(rowspan: 3)[Books], [Dog], {numbers(1, 3)}[Eel], [71.5]"
    assert hb.read_table(typeset(table(cells, 3, align="horizon"))).at(3, 2).text == "Books"


def test_a_group_label_between_two_rows_may_stand_under_wide_labels(typeset):
    cells = "c(colspan: 2)[Overlap of the words], [Low], [High], "
    cells += f"c(colspan: 2)[Share of the papers], {numbers(2)}"
    cells += f"table.hline(), c(rowspan: 2)[Rouge score], [Ant], {numbers(2, 2)}[Bee], {numbers(2, 4)}"
    graph = hb.read_table(typeset(table(cells, 4, align="horizon", inset="(x: 7pt, y: 3pt)")))
    assert graph.row_labels[3] == "Rouge score / Bee"


def test_an_average_beside_two_like_groups_is_in_neither(typeset):
    cells = "[Task], c(colspan: 3)[Images], c(colspan: 3)[Texts], [], table.hline(), [Model], "
    cells += f"{'[P], [R], [F], ' * 2}[All], table.hline(), [Ant], {numbers(7)}[Bee], {numbers(7, 7)}"
    graph = hb.read_table(typeset(table(cells, 8, align="center")))
    assert list(graph.column_labels.values())[-2:] == ["Texts / F", "All"]


def test_a_first_row_that_ends_in_a_dash_is_no_header(typeset):
    cells = "[], c(colspan: 2)[German], c(colspan: 2)[French], [Model], [Test], [], [Test], [], "
    cells += "[Base], [25.3], [-], [21.9], [-], table.hline(), "
    cells += "[Ant], [28.4], [+3.1], [25.1], [+3.2], [Bee], [29.5], [+4.2], [26.7], [+4.8]"
    graph = hb.read_table(typeset(table(cells, 5, align="center")))
    assert list(graph.row_labels.values()) == ["Base", "Ant", "Bee"]


def test_narrow_columns_of_ticks_stay_apart(typeset):
    cells = "[Model], [C], [R], [Dev], table.hline(), "
    for index, ticks in enumerate(["[✓], []", "[], [✓]", "[✓], []", "[✓], []", "[✓], [✓]"]):
        cells += f"[Model {index}#h(1em)], {ticks}, [#h(1em)7{index}.5], "
    assert hb.read_table(typeset(table(cells, 4, inset="(x: 3.5pt, y: 4pt)"))).column_count == 4


def test_a_section_with_headers_of_its_own_is_in_the_same_table(typeset):
    cells = "table.hline(), [Model], [Size], [Dev], [Test], table.hline(), "
    cells += "".join(f"[Model {index}], {numbers(3, 3 * index)}" for index in range(4))
    cells += (
        "table.hline(), c(colspan: 4, align: center)[With pooling], table.hline(), [Pool], [Width], [], [], "
    )
    cells += f"[Mean], {numbers(3, 12)}[Max], {numbers(3, 15)}table.hline()"
    assert len(hb.read_tables(typeset(table(cells, 4)))) == 1


def test_a_table_of_single_digits_is_legible(typeset):
    cells = (
        "[], [a], [b], [c], [d], [e], [2], [-4], [3], [5], [f], [-3], [0], [2], [4], [g], [5], [2], [-2], [3]"
    )
    assert texts(hb.read_table(typeset(table(cells, 5, "0.5pt"))))[3][1:] == ["5", "2", "−2", "3"]


def test_names_keep_their_spaces_and_raised_digits_and_a_lone_o_is_a_letter(typeset):
    names = ["Li et al.", "Full - SP", "Part-A#super(typographic: false)[2]", "o", "Top1"]
    cells = "[Model], [Dev], " + "".join(f"[{name}], {numbers(1, n)}" for n, name in enumerate(names))
    graph = hb.read_table(typeset(table(cells, 2)))
    assert list(graph.row_labels.values()) == ["Li et al.", "Full - SP", "Part-A²", "o", "Top1"]


def test_a_small_deviation_under_its_number_stays_a_deviation(typeset):
    cells = "[Model], [Dev], [Test], "
    for n, name in enumerate(["Ant", "Bee", "Cat"]):
        cells += f"[{name}], " + f"[0.64{n} \\ #text(0.7em)[±0.00{n + 3}]], " * 2
    graph = hb.read_table(typeset(table(cells, 3, "0.5pt", align="center + horizon")))
    assert [row[1] for row in texts(graph)[1:]] == ["0.640 ±0.003", "0.641 ±0.004", "0.642 ±0.005"]


def test_an_arrow_keeps_a_number_from_its_change(typeset):
    cells = "[Model], [Dev], [Ant], [55.6], [Bee], [46.7↓8.9], [Cat], [51.6↑4.9]"
    assert hb.read_table(typeset(table(cells, 2))).at(2, 1).text.split() == ["46.7", "8.9"]


def test_a_rule_under_a_narrow_column_is_no_dash(typeset):
    rule = "c(inset: (x: 5pt, y: 0pt), line(length: 100%, stroke: 0.4pt)), "
    cells = (
        f"[Set], [Features], [Score], {rule * 3}[T1], [Words], {numbers(1)}[P3], [Syntax], {numbers(1, 1)}"
    )
    graph = hb.read_table(typeset(table(cells, "(24pt, 70pt, 50pt)")))
    assert [row[0] for row in texts(graph)] == ["Set", "T1", "P3"]


def test_slanted_headers_may_be_taller_than_their_columns_are_wide(typeset):
    names = ["perspective", "argumentation", "classification", "translation", "summarisation", "recognition"]
    cells = "".join(
        f"box(width: 10pt, rotate(-45deg, origin: left, box(width: 80pt)[{name}])), " for name in names
    )
    cells = f"[Model], {cells}table.hline(), [Small], {numbers(6)}[Large], {numbers(6, 6)}"
    graph = hb.read_table(typeset(f"#pad(top: 60pt, right: 50pt)[{table(cells, 7, align='left + bottom')}]"))
    assert list(graph.column_labels.values()) == names


def test_a_lone_heading_spans_the_headers_that_stand_lower_than_the_others(typeset):
    cells = "c(rowspan: 2)[Model], c(colspan: 3)[Films], c(rowspan: 2)[Web], [One], [Two], [Six], "
    cells += f"table.hline(), [Ant], {numbers(4)}[Bee], {numbers(4, 4)}"
    graph = hb.read_table(typeset(table(cells, 5, align="center + horizon", inset="(x: 9pt, y: 4pt)")))
    assert list(graph.column_labels.values()) == ["Films / One", "Films / Two", "Films / Six", "Web"]
