"""Where a docgraph that was read differs from the gold one."""

from highlightbench.scoring import normalise
from highlightbench.table import MARKUPS, Cell, Docgraph


def number_text(cell: Cell) -> str:
    return "".join(cell.text.replace("−", "-").replace("–", "-").split())


def same_text(read: Cell, gold: Cell) -> bool:
    """Equal as the metric has it, but a number keeps its decimals and its error, and a dash is no blank."""
    if gold.number is not None:
        return number_text(read) == number_text(gold)
    return normalise(read.text) == normalise(gold.text) and bool(read.text) == bool(gold.text)


def body_faults(read: Docgraph, gold: Docgraph) -> list[str]:
    """Every body cell whose text or markup is wrong, or else that the grids differ."""
    shapes = [(graph.row_count - graph.header_rows, graph.column_count) for graph in (read, gold)]
    if shapes[0] != shapes[1]:
        return [f"shape: {shapes[0]} for {shapes[1]}"]
    faults = []
    for row in range(gold.header_rows, gold.row_count):
        read_row = row + read.header_rows - gold.header_rows
        if row in gold.sections:
            pairs = [(read.sections.get(read_row, Cell(row, 0)), gold.sections[row])]
        else:
            pairs = [(read.at(read_row, column), gold.at(row, column)) for column in range(gold.column_count)]
        for seen, true in pairs:
            place = f"at {row},{true.column}"
            if not same_text(seen, true):
                faults.append(f"text: {seen.text!r} for {true.text!r} {place}")
            faults += [
                f"{markup}: {getattr(seen, markup)} for {getattr(true, markup)} on {true.text!r} {place}"
                for markup in MARKUPS
                if getattr(seen, markup) != getattr(true, markup)
            ]
    return faults


def header_faults(read: Docgraph, gold: Docgraph) -> list[str]:
    """Every data column whose label or arrow is wrong."""
    if read.data_columns != gold.data_columns:
        return [f"data columns: {read.data_columns} for {gold.data_columns}"]
    faults = []
    for column in gold.data_columns:
        seen, true = ((graph.column_labels[column], graph.header_arrow(column)) for graph in (read, gold))
        if normalise(seen[0]) != normalise(true[0]) or seen[1] != true[1]:
            faults.append(f"header: {seen} for {true}")
    return faults
