"""The ladder's dials, in words. `build/ladder/rungs.py` holds the tables and questions of each level."""

from dataclasses import dataclass

LEVELS = range(1, 7)


@dataclass(frozen=True)
class Dial:
    """`skill` is a phrase with a gap, and each of `levels` fits the gap."""

    about: str
    skill: str
    levels: tuple[str, ...]


DIALS = {
    "size": Dial(
        "the size of the table and the number of marks",
        "follows marks in a table of {}",
        ("3 by 2", "6 by 4", "12 by 6", "20 by 9", "32 by 12", "44 by 16"),
    ),
    "fill": Dial(
        "how far a highlight is from bare paper",
        "sees a highlight that is {}",
        ("vivid", "pastel", "pale", "very pale", "faint", "barely visible"),
    ),
    "weight": Dial(
        "how much heavier than regular the bold type is",
        "tells regular type from {}",
        ("black", "extra bold", "bold", "semibold", "medium", "small medium"),
    ),
    "underline": Dial(
        "how thin an underline is, and how near to the rules",
        "sees an underline that is {}",
        (
            "very thick",
            "thick",
            "thin",
            "thin among rules",
            "thin in a tight grid",
            "a hairline in a tight grid",
        ),
    ),
    "ink": Dial(
        "how far coloured text is from black",
        "sees coloured text that is {}",
        ("vivid", "deep", "dark", "very dark", "blackish", "nearly black"),
    ),
    "shades": Dial(
        "the steps of a heat map, and its size",
        "tells {} of shade apart",
        tuple(f"{steps} steps" for steps in (2, 3, 4, 6, 8, 12)),
    ),
    "weights": Dial(
        "the weights of type in one table, and its size",
        "tells {} apart",
        ("2 distant weights", "2 near weights", "3 weights", "4 weights", "5 weights", "6 weights"),
    ),
    "depth": Dial(
        "the operations that a question chains",
        "chains {}",
        ("1 operation", *(f"{level} operations" for level in LEVELS[1:])),
    ),
}


def reach_in_words(dial: str, reach: float) -> str:
    """A reach from 0 to 6 as a phrase about the model: "tells 3 steps of shade apart, not 4"."""
    skill, levels, passed = DIALS[dial].skill, DIALS[dial].levels, int(reach)
    if passed == 0:
        return f"fails even the easiest level ({levels[0]})"
    reached = skill.format(levels[passed - 1])
    if passed == len(levels):
        return f"{reached}, the hardest level"
    # A count needs its noun only once.
    count, _, noun = levels[passed].partition(" ")
    return f"{reached}, not {count if levels[passed - 1].partition(' ')[2] == noun != '' else levels[passed]}"
