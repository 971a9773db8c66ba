"""A docgraph typeset by pdflatex, or by Chromium as a web page or a spreadsheet, in a random style."""

import html
import subprocess
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from PIL import Image, ImageChops, ImageOps

from benchmarks.reader_tables import invent_table
from highlightbench.table import Cell, Docgraph

_FILLS = {
    "yellow": ["FFFF00", "FFF2A8", "FFFACD"],
    "green": ["C6EFCE", "D9EAD3", "90EE90"],
    "blue": ["CFE2F3", "ADD8E6", "DDE5FF"],
    "orange": ["FCE5CD", "FFC87C"],
    "pink": ["FFD1EC", "F8C8DC"],
    "purple": ["E4D1F5", "D9C2F0"],
    "gray": ["D9D9D9", "E0E0E0", "CCCCCC"],
}
_INKS = {
    "red": ["FF0000", "C00000"],
    "blue": ["0000FF", "1F5FBF"],
    "green": ["008000", "00A040"],
    "orange": ["E67300"],
    "purple": ["7030A0"],
}
_ARROWS = {"up": "↑", "down": "↓"}
_TEX_FONTS = (
    r"\relax",
    r"\usepackage{lmodern}",
    r"\usepackage{mathptmx}",
    r"\usepackage{times}",
    r"\usepackage{mathpazo}",
    r"\usepackage{charter}",
    r"\usepackage{utopia}",
    r"\usepackage{newcent}",
    r"\usepackage{helvet}\renewcommand\familydefault{\sfdefault}",
    r"\usepackage{lmodern}\renewcommand\familydefault{\sfdefault}",
)
_TEX_SIGNS = str.maketrans({"%": r"\%", "±": r"$\pm$", "–": "--", "—": "---"})
# The glyph net was trained on none of the first five.
_WEB_FONTS = [
    "Lato",
    "Caladea",
    "Cantarell",
    "PT Serif",
    "Cabin",
    "Carlito",
    "Liberation Sans",
    "Liberation Serif",
    "DejaVu Sans",
    "DejaVu Serif",
    "Open Sans",
    "Roboto",
    "Inter",
    "Noto Serif",
    "Liberation Mono",
]


def typeset(graph: Docgraph, engine: str, dpi: int, random: Random, size: int | None = None) -> Image.Image:
    """`engine` is latex, web or sheet. `size` is the type's, in points for LaTeX and else in pixels."""
    if engine == "latex":
        commands = [
            "pdflatex -interaction=batchmode -halt-on-error table.tex",
            f"pdftoppm -r {dpi} -singlefile -png table.pdf table",
        ]
        page = _drawn("table.tex", _latex(graph, random, size), commands)
    else:
        page = screenshot(web_page(graph, random, engine == "sheet", size), dpi, (1500, 950))
    return ImageOps.expand(page.crop(ImageChops.invert(page).getbbox()), random.randint(3, 30), "white")


def screenshot(page: str, dpi: int, window: tuple[int, int]) -> Image.Image:
    command = (
        "chromium --headless --no-sandbox --disable-gpu --disable-background-networking"
        f" --hide-scrollbars --user-data-dir=profile --force-device-scale-factor={dpi / 96:.2f}"
        f" --window-size={window[0]},{window[1]} --screenshot=table.png table.html"
    )
    return _drawn("table.html", page, [command])


def _drawn(file: str, source: str, commands: list[str]) -> Image.Image:
    with TemporaryDirectory() as folder:
        Path(folder, file).write_text(source)
        for command in commands:
            subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
        return Image.open(Path(folder, "table.png")).convert("RGB")


def _palettes(random: Random) -> list[dict[str | None, str]]:
    return [{name: random.choice(shades) for name, shades in palette.items()} for palette in (_FILLS, _INKS)]


def tabular(graph: Docgraph, random: Random) -> str:
    fills, inks = _palettes(random)
    rules = random.choice(["booktabs", "booktabs", "booktabs", "lines", "grid"])
    underline, align = random.choice(["underline", "underline", "uline"]), random.choice("ccr")
    boxed, bar, arrow_space = random.random() < 0.2, "|" * (rules == "grid"), random.choice(["", r"\,", " "])
    striped = random.random() < 0.12 and graph.label_columns == 1 and len(graph.data_rows) > 4

    def source(cell: Cell) -> str:
        text = cell.text.translate(_TEX_SIGNS)
        text = rf"\textbf{{{text}}}" if cell.bold else text
        text = rf"\{underline}{{{text}}}" if cell.underline else text
        text = rf"\textcolor[HTML]{{{inks[cell.color]}}}{{{text}}}" if cell.color else text
        text += rf"{arrow_space}$\{cell.arrow}arrow$" if cell.arrow else ""
        if cell.highlight:
            text = rf"\{'colorbox' if boxed else 'cellcolor'}[HTML]{{{fills[cell.highlight]}}}{{{text}}}"
        if cell.column_span > 1:
            place = f"{bar}l" if cell.column == 0 else "c"
            return rf"\multicolumn{{{cell.column_span}}}{{{place}{bar}}}{{{text}}}"
        return rf"\multirow{{{cell.row_span}}}{{*}}{{{text}}}" if cell.row_span > 1 else text

    top, middle, bottom = (
        (r"\toprule", r"\midrule", r"\bottomrule") if rules == "booktabs" else [r"\hline"] * 3
    )
    lines = [top]
    for row in range(graph.row_count):
        cells = graph.block([row], range(graph.column_count))
        if row == graph.header_rows or (row and cells[0].row == row and cells[0].merged):
            lines.append(middle)
        elif row and rules == "grid":
            lines.append(rf"\cline{{{1 + sum(cell.row < row for cell in cells)}-{graph.column_count}}}")
        elif 0 < row < graph.header_rows:
            command = r"\cmidrule(lr)" if rules == "booktabs" else r"\cline"
            spans = [cell for cell in graph.cells if cell.row == 0 and cell.column_span > 1]
            lines += [f"{command}{{{cell.column + 1}-{cell.columns.stop}}}" for cell in spans]
        if striped and row >= graph.header_rows and row % 2:
            lines.append(r"\rowcolor{gray!10}")
        lines.append(" & ".join(source(cell) if cell.row == row else "" for cell in cells) + r" \\")
    columns = bar + f"l{bar}" * graph.label_columns + "|" * (rules == "lines")
    return "\n".join(
        [
            rf"\begin{{tabular}}{{{columns}{(align + bar) * len(graph.data_columns)}}}",
            *lines,
            bottom + r"\end{tabular}",
        ]
    )


def tex_preamble(random: Random) -> str:
    return (
        r"\usepackage{xcolor,booktabs,multirow}\usepackage[normalem]{ulem}"
        + random.choice(_TEX_FONTS)
        + rf"\renewcommand\arraystretch{{{random.choice([1, 1, 1.15, 1.3])}}}"
        + rf"\setlength\tabcolsep{{{random.choice([4, 6, 6, 9])}pt}}"
    )


def _latex(graph: Docgraph, random: Random, size: int | None) -> str:
    table = tabular(graph, random)
    head = rf"\documentclass[border=4pt,{size or random.choice([10, 10, 11, 12])}pt,table]{{standalone}}"
    return "\n".join([head, tex_preamble(random), r"\begin{document}", table, r"\end{document}"])


def web_page(graph: Docgraph, random: Random, sheet: bool, size: int | None = None) -> str:
    fills, inks = _palettes(random)
    line = f"1px solid {random.choice(['#d4d4d4', '#e1e1e1', '#000'] if sheet else ['#ddd', '#999', '#000'])}"
    borders = [f"td{{border:{line}}}", f"td{{border-bottom:{line}}}", f"thead{{border-bottom:{line}}}"]
    borders += ["table,thead{border-top:2px solid;border-bottom:1px solid}", ""]
    padding = "1px 3px" if sheet else f"{random.randint(2, 9)}px {random.randint(7, 16)}px"
    size, font = size or random.randint(13, 16), random.choice(_WEB_FONTS)
    style = [
        f"table{{border-collapse:collapse;white-space:nowrap;font:{size}px '{font}';",
        f"color:{random.choice(['#000', '#000', '#222', '#333'])}}}",
        f"td{{padding:{padding};min-width:{64 * sheet}px}}",
        f".data{{text-align:{random.choice(['right', 'center', 'right' if sheet else 'left'])}}}",
        f"td[rowspan]{{vertical-align:{random.choice(['middle', 'top'])}}}",
        borders[0] if sheet else random.choice(borders),
        random.choice(["", "", "thead{background:#eee}", "thead{background:#dde6f3}"]),
        random.choice(["", "", "", "", "thead{background:#2f5496;color:#fff}"]),
    ]
    if random.random() < 0.25 and graph.label_columns == 1 and len(graph.data_rows) > 4:
        stripe = random.choice(["#f2f2f2", "#f6f8fa", "#f9f9f9"])
        style.append(f"tbody tr:nth-child({random.choice(['odd', 'even'])}){{background:{stripe}}}")
    marked, arrow_space = random.random() < 0.15 and not sheet, random.choice(["", " "])

    def source(cell: Cell) -> str:
        text = html.escape(cell.text)
        text = f"<b>{text}</b>" if cell.bold else text
        text = f"<u>{text}</u>" if cell.underline else text
        text = f"<span style='color:#{inks[cell.color]}'>{text}</span>" if cell.color else text
        text += arrow_space + _ARROWS[cell.arrow] if cell.arrow else ""
        fill = f" style='background:#{fills[cell.highlight]}'" if cell.highlight else ""
        attributes = " class=data" * (cell.column >= graph.label_columns)
        attributes += f" rowspan={cell.row_span}" * (cell.row_span > 1) + f" colspan={cell.column_span}"
        if marked and text:
            return f"<td{attributes}><span{fill}>{text}</span></td>"
        return f"<td{attributes}{fill}>{text}</td>"

    rows = [
        "<tr>" + "".join(source(cell) for cell in graph.cells if cell.row == row)
        for row in range(graph.row_count)
    ]
    rows.insert(graph.header_rows, "<tbody>")
    head = f"<!doctype html><meta charset=utf-8><style>{''.join(style)}</style>"
    return f"{head}<table><thead>{''.join(rows)}</table>"


def sample(seed: int, index: int, cache: Path) -> tuple[Path, Docgraph]:
    """A table's image and gold. Of five, two are LaTeX, two web pages and one a sheet; 30% are JPEG."""
    random = Random(f"{seed} {index}")
    engine = ("latex", "web", "latex", "web", "sheet")[index % 5]
    dpi, suffix = random.choice([100, 100, 120, 150, 200, 300]), random.choices(["png", "jpg"], [7, 3])[0]
    graph, path = invent_table(random), cache / f"{seed}-{index}-{engine}-{dpi}.{suffix}"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        typeset(graph, engine, dpi, random).save(path, quality=random.choice([75, 85, 92]))
    return path, graph


def small_sample(seed: int, index: int, cache: Path) -> tuple[Path, Docgraph]:
    """As `sample`, with digits 5 to 7 pixels high. Half are drawn at that size, and half are scaled down."""
    random = Random(f"small {seed} {index}")
    engine, how = ("latex", "web")[index % 2], ("drawn", "scaled")[index // 2 % 2]
    digit, suffix = random.uniform(5, 7), random.choices(["png", "jpg"], [7, 3])[0]
    graph, path = invent_table(random), cache / f"{seed}-{index}-{engine}-{how}-{digit:.0f}.{suffix}"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        # Digits are about 0.69 of the type's size, which is 10 points, or 14 pixels at 96 dpi.
        size, inches = (10, 10 / 72) if engine == "latex" else (14, 14 / 96)
        dpi = digit / (0.69 * inches)
        image = typeset(graph, engine, round(dpi) if how == "drawn" else 150, random, size)
        if how == "scaled":
            kernel = random.choice([Image.Resampling.LANCZOS, Image.Resampling.BICUBIC, Image.Resampling.BOX])
            image = image.resize([round(side * dpi / 150) for side in image.size], kernel)
        image.save(path, quality=random.choice([80, 85, 92]))
    return path, graph
