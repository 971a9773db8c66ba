"""An exhibit as a Markdown or LaTeX table. Names come from users, so they are escaped."""

from ..escaping import markdown_line
from .exhibit import Estimate, Exhibit

_LATEX_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        # After a row's \\ these would be read as its argument.
        **{character: f"{{{character}}}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def to_markdown(exhibit: Exhibit) -> str:
    def cell(estimate: Estimate | None) -> str:
        if not estimate:
            return "n/a"
        value = exhibit.number(estimate.value)
        value = f"**{value}**" if exhibit.stands_out(estimate) else value
        return f"{value} ({exhibit.interval(estimate)})" if estimate.interval else value

    columns = [
        f"{column.label} ({column.group})" if column.group else column.label for column in exhibit.columns
    ]
    rows = [
        [markdown_line(name) for name in (*exhibit.headers, *columns)],
        [*("---" for _ in exhibit.headers), *("---:" for _ in columns)],
        *([*map(markdown_line, line.labels), *map(cell, line.cells)] for line in exhibit.lines),
    ]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return f"**{markdown_line(exhibit.title)}**\n\n{table}\n{markdown_line(exhibit.caption)}\n"


def to_latex(exhibit: Exhibit) -> str:
    """A float that needs the booktabs and adjustbox packages."""

    def math(value: float) -> str:
        return exhibit.number(value).replace("−", "-")

    def cell(estimate: Estimate | None) -> str:
        if not estimate:
            return "--"
        value = math(estimate.value)
        value = rf"\mathbf{{{value}}}" if exhibit.stands_out(estimate) else value
        if not estimate.interval or exhibit.kind == "heatmap":
            return f"${value}$"
        return rf"${value}$ {{\scriptsize $[{', '.join(map(math, estimate.interval))}]$}}"

    labels = [_latex(column.label) for column in exhibit.columns]
    if exhibit.is_wide:
        labels = [rf"\rotatebox{{90}}{{{label}}}" for label in labels]
    groups = [rf"\multicolumn{{{span}}}{{c}}{{{_latex(name)}}}" for name, span in exhibit.groups]
    head = [[*("" for _ in exhibit.headers), *groups]] if groups else []
    head.append([*map(_latex, exhibit.headers), *labels])
    body = [[*map(_latex, line.labels), *map(cell, line.cells)] for line in exhibit.lines]
    title = exhibit.title if exhibit.title.endswith("?") else f"{exhibit.title}."
    lines = [
        r"% Needs \usepackage{booktabs,adjustbox}",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{\textbf{{{_latex(title)}}} {_latex(exhibit.caption)}}}",
        rf"\label{{tab:{exhibit.name}}}",
        r"\begin{adjustbox}{max width=\linewidth}",
        rf"\begin{{tabular}}{{{'l' * len(exhibit.headers)}{'r' * len(labels)}}}",
        r"\toprule",
        *(" & ".join(row) + r" \\" for row in head),
        r"\midrule",
        *(" & ".join(row) + r" \\" for row in body),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{adjustbox}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX_ESCAPES)
