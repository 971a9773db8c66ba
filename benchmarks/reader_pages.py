"""Tables found on whole pages: invented papers set by pdflatex, as PDFs and as images, and web pages.

Besides tables, a paper has prose, formulas, charts, an algorithm and references. A table is found if one
table of the result has nine in ten of its numbers, and as many rows and columns.

python -m benchmarks.reader_pages --seed 2 --documents 30
"""

import argparse
import resource
import subprocess
import time
from collections import Counter, defaultdict
from pathlib import Path
from pydoc_data.topics import topics
from random import Random
from tempfile import TemporaryDirectory, gettempdir

import pypdfium2

import highlightbench as hb
from benchmarks.reader_tables import invent_table
from benchmarks.reader_typesetters import screenshot, tabular, tex_preamble, web_page
from highlightbench.table import Docgraph

_WORDS = [word for word in " ".join(topics.values()).split() if word.isascii() and word.isalpha()]
_OTHER_MATTER = (
    r"\begin{align}L &= \sum_{i=1}^{n} w_i x_i + 0.5 & a &= 12.5\\"
    r"R &= \frac{1}{2}\|w\|^2 & b &= 0.25\end{align}",
    r"\begin{equation}A = \begin{pmatrix}1.0 & 0.5 & 2.5\\"
    r"0.5 & 1.0 & 3.5\\ 2.5 & 3.5 & 1.0\end{pmatrix}\end{equation}",
    r"\begin{figure}[t]\centering"
    + r"\begin{tikzpicture}[x=6mm,y=4mm]\draw (0,0) rectangle (4,5);\foreach\y in {1,...,4}{\draw[gray] "
    r"(0,\y) node[left,black]{0.\y} -- (4,\y);\node[below] at (\y,0) {\y0};}\draw[blue,thick] "
    r"(0,1)--(1,3)--(3,2.5)--(4,4.5);\node at (2,5.6){Loss};\end{tikzpicture}"
    * 2
    + r"\caption{Loss by epoch.}\end{figure}",
    r"\par\medskip\hrule\smallskip\noindent\textbf{Algorithm 1} Training\par\smallskip\hrule"
    r"\smallskip\noindent"
    r"\begin{tabular}{rl}1: & set the rate to 0.1\\2: & \textbf{for} each batch \textbf{do}\\"
    r"3: & \quad take a step\\"
    r"4: & \textbf{end for}\end{tabular}\par\hrule\medskip",
    r"\begin{thebibliography}{9}\bibitem{a}A. Oak and B. Pine. On the growth of trees in dry years. 2019."
    r"\bibitem{b}C. Yew. Rings. 2021.\bibitem{c}D. Fig. Leaves and their many uses in the kitchen. 2022."
    r"\end{thebibliography}",
    r"\begin{itemize}\item First, 12 runs.\item Second, 14 runs.\item Third, 9 runs.\end{itemize}",
)


def _sentences(random: Random, words: int) -> str:
    start = random.randrange(len(_WORDS) - words)
    chosen = " ".join(_WORDS[start : start + words]).lower().split()
    return " ".join(" ".join(chosen[at : at + 15]).capitalize() + "." for at in range(0, words, 15))


def _paper(random: Random) -> tuple[str, list[Docgraph]]:
    columns, is_above = random.choice(["onecolumn", "twocolumn", "twocolumn"]), random.random() < 0.5
    tables: list[Docgraph] = []

    def captioned() -> str:
        tables.append(graph := invent_table(random))
        table = rf"\adjustbox{{max width=\linewidth}}{{{tabular(graph, random)}}}"
        caption = rf"\caption{{{_sentences(random, random.choice([4, 12, 30]))}}}"
        return random.choice([r"\centering ", r"\centering\small "]) + (
            caption + table if is_above else table + caption
        )

    body = []
    for _ in range(random.randint(3, 4)):
        body += [
            rf"\section{{{_sentences(random, 2)[:-1]}}}",
            _sentences(random, random.randint(40, 160)),
            "",
        ]
        body += [random.choice(_OTHER_MATTER), _sentences(random, 50)]
        if random.random() < 0.2:
            halves = (rf"\begin{{minipage}}{{0.48\linewidth}}{captioned()}\end{{minipage}}" for _ in range(2))
            body += [r"\begin{table*}[t]", r"\hfill".join(halves), r"\end{table*}"]
        else:
            table = captioned()
            kind = "table*" if tables[-1].column_count > 6 else "table"
            body.append(rf"\begin{{{kind}}}[{random.choice(['t', 'ht', 'tb'])}]{table}\end{{{kind}}}")
    head = [
        rf"\documentclass[{columns},{random.choice([10, 11])}pt,table]{{article}}",
        r"\usepackage[margin=1in]{geometry}\usepackage{amsmath,adjustbox,tikz}" + tex_preamble(random),
        rf"\columnsep={random.choice([10, 17, 24])}pt\belowcaptionskip={random.choice([0, 6])}pt\sloppy",
    ]
    return "\n".join([*head, r"\begin{document}", *body, r"\end{document}"]), tables


def _article(random: Random) -> tuple[str, list[Docgraph]]:
    tables, style, parts = [invent_table(random) for _ in range(random.randint(2, 3))], random.random(), []
    for graph in tables:
        between = [f"<h3>{_sentences(random, 3)[:-1]}</h3>", f"<p>{_sentences(random, 40)}</p>", "<br><br>"]
        parts += [*random.sample(between, random.randint(1, 2)), web_page(graph, Random(style), False)]
    return "".join(parts) + "<style>body{font:15px Carlito;width:900px}</style>", tables


def document(seed: int, index: int, cache: Path) -> tuple[Path, list[Docgraph]]:
    """Two in three are papers."""
    random, is_paper = Random(f"pages {seed} {index}"), index % 3 < 2
    source, tables = (_paper if is_paper else _article)(random)
    path = cache / f"{seed}-{index}.{'pdf' if is_paper else 'png'}"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory() as name:
            if is_paper:
                Path(name, "paper.tex").write_text(source)
                command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "paper.tex"]
                subprocess.run(command, cwd=name, check=True, capture_output=True)
                path.write_bytes(Path(name, "paper.pdf").read_bytes())
            else:
                screenshot(source, 96, (1100, 2400)).save(path)
    return path, tables


def _is_same(read: Docgraph, gold: Docgraph) -> bool:
    seen, true = (Counter(cell.number for cell in graph.data_cells if cell.number) for graph in (read, gold))
    shapes = {(len(graph.data_rows), graph.column_count) for graph in (read, gold)}
    return len(shapes) == 1 and (seen & true).total() >= 0.9 * true.total()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2, help="the reader was developed on seed 1")
    parser.add_argument("--documents", type=int, default=30)
    parser.add_argument("--files", type=Path, default=Path(gettempdir(), "highlightbench-pages"))
    arguments = parser.parse_args()
    slices: dict[str, Counter] = defaultdict(Counter)
    for index in range(arguments.documents):
        path, tables = document(arguments.seed, index, arguments.files)
        forms = {"web page": [path]}
        pages = list(pypdfium2.PdfDocument(path)) if path.suffix == ".pdf" else [path]
        if path.suffix == ".pdf":
            forms = {"PDF": [path], "page at 150 dpi": [page.render(150 / 72).to_pil() for page in pages]}
        for form, sources in forms.items():
            start = time.process_time()
            read = [graph for source in sources for graph in hb.read_tables(source)]
            seconds = time.process_time() - start
            found = [next((graph for graph in read if _is_same(graph, gold)), None) for gold in tables]
            counts = Counter(
                pages=len(pages), tables=len(tables), found=sum(map(bool, found)), seconds=seconds
            )
            counts["others"] = len(read) - counts["found"]
            counts["captioned"] = sum(
                graph.caption.startswith(f"Table {number}:") for number, graph in enumerate(found, 1) if graph
            )
            slices[form] += counts
            if (
                counts["others"]
                or not all(found)
                or (form != "web page" and counts["captioned"] < counts["found"])
            ):
                print(
                    path.name, form, [bool(graph) for graph in found], [graph.caption[:9] for graph in read]
                )
    for form, counts in slices.items():
        print(
            f"{form}: {counts['found']} of {counts['tables']} tables found, {counts['captioned']} with their "
            f"numbered caption, and {counts['others']} other results; "
            f"{counts['seconds'] / counts['pages']:.2f} s of CPU a page, on {counts['pages']} pages"
        )
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
