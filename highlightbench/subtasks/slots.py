"""What a question says, apart from its wording: the paper's slot assignment."""

from dataclasses import dataclass

from ..table import AnyOf, Filter, Ref, Select, Step


@dataclass(frozen=True)
class Slots:
    """The entities and conditions of one question. A subtask's `needs` names those that it must have.

    `region`, `rows`, `column`, `group` and `marks` narrow the cells in question wherever that makes
    sense, also in a subtask that does not need them.
    """

    region: str = "data"  # or `header`, `label`
    rows: tuple[Ref, ...] = ()
    column: Ref | None = None
    group: str | None = None  # one of `Docgraph.groups`
    marks: tuple[Filter, ...] = ()  # markup tests, all of which a cell must pass
    comparison: str | None = None  # `above`, `below`, `at_least`, `at_most`; `equals` for a grade
    number: str | None = None  # the threshold of a comparison, or the value to start from
    direction: str | None = None  # `up`, `down`, `left`, `right`
    steps: int = 1  # of a move, or of a chain
    order: str | None = None  # `largest`, `smallest`; `best` and `worst` follow the header's arrow
    top: int | None = None
    function: str | None = None  # `sum`, `mean`
    decimals: int | None = None
    any_mark: bool = False  # whether a cell must pass only one of the `marks`
    grade: str | None = None  # `shade`, `weight`
    chain: tuple[Step, ...] = ()  # operations that the question words one by one
    # What the caption says that each markup means. The question then gives the meaning in its place.
    meanings: tuple[tuple[str, str], ...] = ()

    def scope(self) -> tuple[Step, ...]:
        """The steps that select the cells in question."""
        columns = () if self.column is None else (self.column,)
        marks = (AnyOf(self.marks),) if self.any_mark else self.marks
        return (Select(self.region, self.rows, columns, self.group), *marks)
