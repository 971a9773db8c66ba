"""Takes cues from one interpretation of a question, phrase by phrase and whatever the order of its words."""

from ....table import Docgraph
from ....table.values import plain_number
from ..cues import SERIOUS, Cues
from ..interpretation import Interpretation
from . import asides, asks, conditions, markups, moves, operations, strangers
from .scanner import Scanner

# What the keys of a JSON template say of the question.
_KEY_SIGNS = {
    "count": {"count"},
    "present": {"yes_no", "present"},
    "missing": {"missing", "yes_no"},
    "consistent": {"verify", "yes_no"},
    "ranking": {"ranking", "order"},
    "difference": {"difference"},
    "columns": {"which_column"},
    "rows": {"who"},
    "row": {"who"},
    "left": {"around"},
}


def understand(interpretation: Interpretation, keys: tuple[str, ...], graph: Docgraph) -> Cues:
    """Each rule sees what those before it have left, so that `at most` is never taken for `most`."""
    cues = Cues({sign for key in keys for sign in _KEY_SIGNS.get(key.casefold(), ())})
    if keys == ("value",):
        cues.signs.add("value")
    numbers = {cell.number for cell in graph.data_cells if cell.number is not None}
    scanner = Scanner(interpretation.concepts)
    strangers.drop_small_talk(scanner, interpretation)
    strangers.note_absent_column(scanner, cues)
    asides.read_asides(scanner, cues)
    markups.read_marks(scanner, cues)
    conditions.read_missing(scanner, cues)
    moves.tell_steps_from_thresholds(scanner, cues, numbers)
    conditions.read_thresholds(scanner, cues)
    moves.read_positions(scanner, cues)
    moves.read_moves(scanner, cues)
    operations.read_order(scanner, cues)
    operations.read_comparison(scanner, cues)
    operations.read_function(scanner, cues)
    markups.read_region(scanner, cues)
    asks.read_ask(scanner, cues)
    if keys == ("value",) and cues.marks and cues.signs & {"who", "where"}:
        # The row that it asks to find is only the way to a value.
        cues.signs = cues.signs - {"who", "where"} | {"same_row"}
    asks.read_anchor(scanner, cues)
    for number in dict.fromkeys(match[0] for match in scanner.take("(?<!TABLE )<N>")):
        if number != "1" or not cues.moves:
            cues.numbers.append(number)
            cues.doubts += [] if plain_number(number) in numbers else [(SERIOUS, f"no cell holds {number}")]
    strangers.weigh_leftovers(scanner, cues, interpretation, bool(keys), graph)
    return cues
