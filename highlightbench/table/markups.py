"""Each markup, declared once: its values, the words for it, and where invented tables put it."""

from dataclasses import dataclass

from .colors import COLOR_NAMES

ARROWS = ("up", "down")


@dataclass(frozen=True)
class Markup:
    """A way to mark a cell. `name` is also the field of `Cell` that holds it, and a test in plans."""

    name: str
    # What follows "is" in a question, and how a table written as text notes it.
    wordings: tuple[str, ...]
    note: str
    # The colours or directions that it comes in, and its wordings with one of them named.
    values: tuple[str, ...] = ()
    wordings_with_value: tuple[str, ...] = ()
    # Where questions look for it besides the data cells, and how often invented tables use it.
    regions: tuple[str, ...] = ("label",)
    share: int = 2
    # Whether authors use it to pick out a column's best value.
    marks_best: bool = True

    @property
    def absent(self) -> bool | None:
        """What the cell's field holds where the markup is not."""
        return None if self.values else False


MARKUP_KINDS = {
    markup.name: markup
    for markup in (
        # A tint on a header is seldom meant as a highlight, and bold is most headers' plain style.
        Markup(
            "highlight",
            wordings=("highlighted", "highlighted", "shaded with a highlight"),
            note="{} highlight",
            values=COLOR_NAMES,
            wordings_with_value=("highlighted in {}", "shaded {}", "filled with {} highlighting"),
        ),
        Markup(
            "underline",
            wordings=("underlined", "underlined", "marked with an underline"),
            note="underline",
            regions=("label", "header"),
        ),
        Markup("bold", wordings=("bold", "in bold", "boldfaced", "set in bold type"), note="bold"),
        # Colour and arrows have no presence subtask, so they get more of the others.
        Markup(
            "color",
            wordings=("printed in colored text", "written in a font color other than black"),
            note="{} text",
            values=COLOR_NAMES,
            wordings_with_value=("printed in {} text", "written in {} font", "set in {} type"),
            regions=("label", "header"),
            share=4,
        ),
        Markup(
            "arrow",
            wordings=("marked with an arrow", "accompanied by an arrow"),
            note="{} arrow",
            values=ARROWS,
            wordings_with_value=(
                "marked with an arrow pointing {}",
                "accompanied by an arrow that points {}",
            ),
            regions=("header",),
            share=4,
            marks_best=False,
        ),
    )
}
MARKUPS = tuple(MARKUP_KINDS)
MARKS_OF_BEST = tuple(name for name, kind in MARKUP_KINDS.items() if kind.marks_best)


def markups_in(region: str) -> tuple[str, ...]:
    """The markups that questions look for in a region. The released rows rest on their order."""
    if region == "data":
        return MARKUPS
    found = (name for name, kind in MARKUP_KINDS.items() if region in kind.regions)
    return tuple(sorted(found, key=MARKS_OF_BEST.__contains__))


@dataclass(frozen=True)
class Grade:
    """A mark that comes in steps, 1 the lightest. `name` is also the field of `Cell` that holds the step."""

    name: str
    # The plain markup that stands for a second step in a table with no graded marks.
    markup: str
    noun: str
    more: str
    most: str


GRADE_KINDS = {
    grade.name: grade
    for grade in (
        Grade("shade", "highlight", noun="background shade", more="darker", most="darkest"),
        Grade("weight", "bold", noun="font weight", more="heavier", most="heaviest"),
    )
}
GRADES = tuple(GRADE_KINDS)
