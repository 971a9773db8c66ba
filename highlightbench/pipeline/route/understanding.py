"""Applies the rules to one interpretation, and weighs the words that are left over."""

import re

from ...table import Docgraph
from ...table.values import plain_number
from . import conditions, operations
from .cues import Cues, Scanner
from .interpretation import Interpretation
from .lexicon import TOPICS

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
_FATAL, _SERIOUS, _NOTABLE, _SLIGHT = 0.9, 0.6, 0.25, 0.03
_MINE = r"(?:my|our|your|this|his|her|their)"


def understand(interpretation: Interpretation, keys: tuple[str, ...], graph: Docgraph) -> Cues:
    cues = Cues()
    for key in keys:
        cues.signs |= _KEY_SIGNS.get(key.casefold(), set())
    if keys == ("value",):
        cues.signs.add("value")
    scanner = Scanner(interpretation.concepts)
    _drop_small_talk(scanner, interpretation)
    _note_absent_labels(scanner, cues)
    # Until `number of` has been looked for, a number is kept apart from the other words for a value.
    scanner.take("(?<!\\. )NUMBER(?! of )|NUMBER(?! (?:of|BOLD|HIGHLIGHT|UNDERLINE|MISSING))", "VALUE")
    cues.topic = next((match[0] for match in scanner.take("|".join(TOPICS))), None)
    conditions.read_asides(scanner, cues)
    conditions.read_marks(scanner, cues)
    conditions.read_missing(scanner, cues)
    operations.mark_steps_from_values(scanner, cues, {cell.value or "" for cell in graph.data_cells})
    conditions.read_thresholds(scanner, cues)
    operations.read_positions(scanner, cues)
    operations.read_moves(scanner, cues)
    operations.read_order(scanner, cues)
    operations.read_function(scanner, cues)
    operations.read_region(scanner, cues)
    operations.read_ask(scanner, cues)
    _read_anchor(scanner, cues)
    cues.numbers = list(dict.fromkeys(match[0] for match in scanner.take(r"(?<!TABLE )<N>") if match[0] != "1" or not cues.moves))
    numbers = {cell.number for cell in graph.data_cells}
    cues.doubts += [(_SERIOUS, f"no cell holds {n}") for n in cues.numbers if plain_number(n) not in numbers - {None}]
    _weigh_strangers(scanner, cues, interpretation, graph)
    return cues


def _drop_small_talk(scanner: Scanner, interpretation: Interpretation) -> None:
    """Clauses that name nothing in the table and no operation: `I am writing my thesis`."""
    names = [f"X{index}" for index, stranger in enumerate(interpretation.strangers) if stranger.kind in ("name", "metric")]
    scanner.take(rf"({_MINE}|i|im|we|(?:i|we) (?:BE|DO|want to|need to|will|would like to))(?: <X>)? UNSUPPORTED(?= (?:<W> )*[.;] <W>)|(my|our) (?:<X> )?UNSUPPORTED", r"\1\2")
    for match in scanner.find(r"<START>(?:[^ .?;:,]+ )+[.?;:,]"):
        concepts = match[0].split()
        about_the_asker = re.search(r"\b(i|im|my|we|our|me)\b", match[0]) and not re.search(r"\b(what|which|who|how|why|need|want|give|tell|show)\b", match[0])
        weak = {"TABLE", "BE", "DO", "DIRECTLY", "REALLY", "GO", "ALL", "ANY"} | ({"UNSUPPORTED", "VALUES", "CHECK", "COMPARE", "SUM"} if about_the_asker and concepts[-1] != "?" else set())
        telling = [c for c in concepts if c in names or not (c.islower() or c in weak or c[0] == "X" or c in ".?;:,")]
        has_direction = re.search(r"\b(up|down|left|right|above|below|many|much|top|bottom|most|least|null|last|gap|where|who|ascending|descending)\b", match[0])
        if not telling and not has_direction and (about_the_asker or len(concepts) > 4 or "X" not in match[0]) and "X" in match[0] + "X" * ("UNSUPPORTED" in match[0]):
            scanner.text = scanner.text.replace(f" {match[0]} ", f" {concepts[-1]} ", 1)


def _note_absent_labels(scanner: Scanner, cues: Cues) -> None:
    if scanner.has(r"(?:MEAN|SUM|DIFFERENCE|COUNT|RANK|time|gap|weight) (?:COLUMN|ROW)(?! (?:<C>|<R>))(?= [.?,]| (?:for|of|BE|DO) )") and scanner.has(r"(?:in|of|under|for|on|from) \S+ (?:COLUMN|ROW)") and not scanner.has("<C>"):
        cues.doubts.append((_SERIOUS, "it names a row or column that the table does not have"))


def _read_anchor(scanner: Scanner, cues: Cues) -> None:
    """Whether the row is found by one cell and read at another: `the AR of the row with the green cell`."""
    conditions_at = [match.start() for match in scanner.find("@mark|@order")]
    if not conditions_at:
        return
    columns = scanner.find(r"C(\d+)")
    if len({match[1] for match in columns}) == 2:

        def distance(match: re.Match[str]) -> int:
            spans = (sorted((match.start(), at)) for at in conditions_at)
            return min(scanner.text.count(" ", *span) + 3 * scanner.text.count(",", *span) for span in spans)

        cues.anchor_column = int(min(reversed(columns), key=distance)[1])
    owner = r"(?:ROW|one|who|CELL|VALUE|that)"
    if scanner.has(
        rf"(?:same|that|its|this|share) ROW|ROW (?:that |which |where |whose )?(?:with|contain|hold|DO|BE|of|where|whose|in which|@mark|carry|include|feature|show)"
        rf"|@mark (?:CELL |VALUE |one )?(?:'s )?ROW|@mark (?:{owner} )?'s|<C> (?:VALUE )?(?:of|for) (?:which |what )?(?:{owner} )?(?:with |DO |in )?@mark(?! (?:CELLS|VALUES|ones|ROWS))"
        r"|(?:its|their) <C>|(?:of|for|DO) who|(?:that|this|it) (?:ROW |one )?(?:get|got|DO|VALUE)|across to|over to"
    ):
        cues.signs.add("same_row")
    if scanner.has(r"(?:its|their|(?:that|this|same) ROW(?: 's| for| in| under)?|(?:it|that ROW) (?:get|got|DO|VALUE)(?: on| in| for)?|(?:and|then|,) (?:what BE|give|tell me|read|report)(?: me)?(?: VALUE (?:in|on|for|under))?) (?:VALUE (?:in|on|for|under) )?(?:COLUMN )?<C>") and not scanner.has("@threshold|@order|ROWS|in its"):
        cues.signs.discard("who")
    if scanner.has(r"<C> (?:VALUE )?(?:of|for|from) (?:which |what )?(?:ROW|who|one)") and not scanner.has("@threshold|@order"):
        cues.signs.discard("who")
        cues.signs.add("same_row")


def _weigh_strangers(scanner: Scanner, cues: Cues, interpretation: Interpretation, graph: Docgraph) -> None:
    """An unknown word where a label or an operation would stand is one that we lack."""
    if scanner.has("UNSUPPORTED"):
        cues.doubts.append((_FATAL, "it asks for an operation or a markup that I do not have"))
    if scanner.has("NTH:(?!1 )\\d+|IGNORE|COLOR|ARROW|nearest"):
        cues.doubts.append((_SERIOUS, "it has a condition that I do not understand"))
    has_column, has_row = bool(interpretation.columns), bool(interpretation.rows)
    # A stranger before a label that is named in part may stand for the rest: `Hopper reward`, `VOC AR`.
    in_part = [
        f"C{number}"
        for number, entity in enumerate(interpretation.columns)
        if entity.levels_named < len(graph.column_levels[entity.indices[0]])
    ] + [f"R{number}" for number, entity in enumerate(interpretation.rows) if not entity.levels_named]
    for match in scanner.find(r"X(\d+)"):
        word, stranger = match[0], interpretation.strangers[int(match[1])]
        as_label = scanner.has(
            rf"(?:in|on|for|of|under|by|between|than|among|within|across|@order) (?:<X> )?{word}|{word} (?:'s|ROWS?|COLUMNS?|GROUP|VALUES?)"
            rf"|(?<!which )(?<!what )(?:ROW|COLUMN|GROUP|called) {word}(?= [.?,]| (?:and|in|for) )|[RC]\d+ (?:and|or) {word}|{word} (?:and|or) [RC]\d+|(?:BE|DO) {word} (?:get|got|VALUE|DO|<C>|@mark|@missing)"
        )
        as_operation = scanner.has(rf"(?:what BE|calculate|compute|take) {word} (?:of|between|for|across)")
        is_adverbial = stranger.kind == "english" and stranger.typed.lower().endswith(("ly", "ing", "ed"))
        is_beside = scanner.has(rf"{word} [RC]\d+|[RC]\d+ {word}") and not is_adverbial
        is_row_noun = scanner.has(rf"(?:which|what|ALL|ANY|@top|many) {word}") and stranger.kind != "name"
        if stranger.kind == "name" or (stranger.kind == "english" and not is_adverbial and any(scanner.has(f"(?<!which )(?<!what ){word} {column}|{column} {word}(?= (?:'s|on|in|for|[.?,]|<C>))" if column[0] == "R" else f"(?<!which )(?<!what ){word} {column}") for column in in_part)):
            cost = _SERIOUS
        elif scanner.has(rf"{_MINE} (?:<X> )?{word}") or is_row_noun:
            cost = _SLIGHT
        elif stranger.kind == "metric":
            cost = _NOTABLE if has_column and not scanner.has(rf"{word} (?:COLUMN|and|or)|(?:and|or) {word}") else _SERIOUS
        elif as_operation or (as_label and stranger.kind == "other"):
            cost = _SERIOUS
        elif as_label and not (is_adverbial and not scanner.has(rf"{word} (?:ROWS?|COLUMNS?|GROUP)")):
            cost = _NOTABLE if has_column and has_row else _SERIOUS
        elif stranger.kind == "other":
            cost = _SERIOUS if is_beside or not has_column else _NOTABLE
        else:
            cost = _NOTABLE if is_beside else _SLIGHT
        cues.doubts.append((cost, f"the table has no row or column called {stranger.typed!r}, and I know no such operation"))
