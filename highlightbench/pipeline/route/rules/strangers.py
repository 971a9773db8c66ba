"""The words that no rule understood. Small talk costs nothing; an absent label costs the answer."""

from ....table import Docgraph
from ..cues import FATAL, NOTABLE, SERIOUS, SLIGHT, Cues
from ..interpretation import Interpretation, Stranger
from ..lexicon import ROW_NAMES, VARIANTS
from .scanner import Scanner

_MINE = "(?:my|our|your|this|his|her|their)"
_I_AM = "<START>(?:i|im|we)(?: BE| DO| want to| need to| will| would like to)?"
_OPERATIONS = {"count", "around", "missing", "yes_no", "difference", "which_column", "ranking"}
_IDLE = "[a-z']+|<X>|TABLE|BE|DO|DIRECTLY|REALLY|GO|ALL|ANY"
_IDLE_OF_ONESELF = f"{_IDLE}|UNSUPPORTED|VALUES|CHECK|COMPARE|SUM"
_TELLING = (
    "up|down|left|right|above|below|many|much|top|bottom|most|least|null|last|gap|where|who|[a-z]+scending"
)


def drop_small_talk(scanner: Scanner, interpretation: Interpretation) -> None:
    """Clauses that name nothing in the table and no operation: `I am writing my thesis`."""
    scanner.take(
        "(my|our) (?:<X> )?UNSUPPORTED",
        f"({_I_AM})(?: <X>)?(?: UNSUPPORTED| COMPARE)+(?= (?:<W> )*[.;] <W>)",
        leaving=r"\1",
    )
    strangers = enumerate(interpretation.strangers)
    names = [f"X{number}" for number, stranger in strangers if stranger.kind in ("name", "metric")]
    for match in scanner.find("<START>((?:[^ .?;:,]+ )+)([.?;:,])"):
        clause = Scanner(match[1].split())
        asks = clause.has("what|which|how|why|need|want|give|tell|show")
        is_of_oneself = clause.has("i|im|my|we|our|me") and not asks
        is_long = len(match[1].split()) > 3
        if clause.has("<X>|UNSUPPORTED") and (is_of_oneself or is_long) and not clause.has(_TELLING, *names):
            clause.take(_IDLE_OF_ONESELF if is_of_oneself and match[2] != "?" else _IDLE)
            if not clause.has("<W>"):
                scanner.replace(match, match[2])


def note_absent_column(scanner: Scanner, cues: Cues) -> None:
    """An everyday word that stands as a column's name, where the table has none: `in the average column`."""
    name = "(?:MEAN|SUM|DIFFERENCE|COUNT|RANK|VALUE|STEP|GO|TABLE|return|time|gap|weight|rate|level)"
    is_named = scanner.has(
        f"(?:in|of|under|for|on|from|and) (?:{name} COLUMN(?! <C>)|COLUMN {name}(?! (?:of|<N>)))"
    )
    if is_named and not scanner.has("<C>"):
        cues.doubts.append((SERIOUS, "it names a column that the table does not have"))


def weigh_leftovers(
    scanner: Scanner, cues: Cues, interpretation: Interpretation, has_keys: bool, graph: Docgraph
) -> None:
    if scanner.has("UNSUPPORTED"):
        cues.doubts.append((FATAL, "it asks for an operation or a markup that I do not have"))
    is_denied = scanner.has("not (?:BE |DO )?@order") and not cues.signs & {"yes_no", "verify"}
    is_denied = is_denied or scanner.has("(?:not|cannot|fail to) (?:BE |DO |be )?@threshold")
    is_unused = scanner.has("COLOR|ARROW|nearest") or (scanner.has("IGNORE") and "missing" not in cues.signs)
    is_unused = is_unused or (len(cues.moves) == 1 and scanner.has("(?<!not )diagonal @move"))
    if is_denied or is_unused or scanner.has(r"(?<!DO )NTH:(?!1 )\d+"):
        cues.doubts.append((SERIOUS, "it has a condition that I do not understand"))
    in_part = [
        f"C{number}"
        for number, entity in enumerate(interpretation.columns)
        if entity.levels_named < len(graph.column_levels[entity.indices[0]])
    ]
    in_part += [f"R{number}" for number, entity in enumerate(interpretation.rows) if not entity.levels_named]
    has_operation = cues.order or cues.moves or cues.thresholds or cues.signs & _OPERATIONS
    for match in scanner.find(r"X(\d+)"):
        stranger = interpretation.strangers[int(match[1])]
        reason = f"{stranger.typed!r} is no row or column of the table, and no word that I know"
        is_prose = stranger.kind == "english" and (
            interpretation.quotes_labels
            or (has_keys and interpretation.is_formal and not _is_called(scanner, match[0], stranger))
        )
        # `Which hardware was it run on?` asks for something that a cell does not say.
        is_asked_for = not has_keys and scanner.has(
            f"<START>(?:who {match[0]} <R> 's|which {match[0]} BE <R> (?:<W> )*(?:on|with) \\?)"
        )
        if not has_operation and (is_asked_for or _stands_as_operation(scanner, match[0], stranger)):
            cues.doubts.append((SERIOUS, reason))
        else:
            cues.doubts.append((SLIGHT if is_prose else _cost(scanner, match[0], stranger, in_part), reason))


def _stands_as_operation(scanner: Scanner, word: str, stranger: Stranger) -> bool:
    """`The skewness of`, `how stable is`, `which values flank it`."""
    return not stranger.is_modifier and scanner.has(
        f"(?:what BE|calculate|compute|take|give me|give|find) {word} (?:of|between|for|across)",
        f"how {word} (?:DO|BE)(?! <R>)",
        f"(?:DIRECTLY|STEP) {word} (?:of|from)",
        f"(?:which|what) (?:@mark (?:CELL|VALUE)|(?:@mark )?(?:CELLS|VALUES)) {word}",
    )


def _is_called(scanner: Scanner, word: str, stranger: Stranger) -> bool:
    """Whether it is plainly used as a label: `in column flowers`, `BERT large`, `the baseline`."""
    typed = stranger.typed.lower()
    if typed in ROW_NAMES or (typed in VARIANTS and scanner.has(f"<R> {word}|{word} <R>")):
        return not scanner.has(f"(?:which|what|ALL|ANY|@top|@count) {word}") and (
            typed in VARIANTS or not scanner.has("<R>")
        )
    return not stranger.is_modifier and scanner.has(
        f"(?:in|under|for|and|or|by|of|DO|at|RANK) (?:ROW|COLUMN|GROUP) {word}",
        f"(?:in|under|for|and|or|of) {word} (?:ROW|COLUMN|GROUP)(?! <RC>)",
        f"<C> COLUMN under {word}|ROW LABEL {word}|(?:of|for|among) {word}(?: <W>)? ROWS",
    )


def _cost(scanner: Scanner, word: str, stranger: Stranger, in_part: list[str]) -> float:
    """How likely an unknown word is a label. `in_part` are labels not named in full."""
    has_column, has_row = scanner.has("<C>"), scanner.has("<R>")
    if _is_called(scanner, word, stranger):
        return SERIOUS
    # It may stand for the rest of such a label: `Hopper reward`, `BERT large`.
    completes = scanner.has(
        *(f"(?<!which )(?<!what ){word} {label}" for label in in_part),
        *(f"{label} {word}(?! (?:<R>|@mark|VALUES?) )" for label in in_part),
    )
    if stranger.kind == "name" or (stranger.kind != "metric" and completes and not stranger.is_modifier):
        return SERIOUS
    if scanner.has(f"{_MINE} (?:<X> )?{word}", f"(?:which|what|ALL|ANY|@top|@count) {word}"):
        return SLIGHT if has_column or stranger.kind == "english" else SERIOUS
    if stranger.kind == "metric":
        # Beside a column that is named in full, it may only say what that column measures.
        is_another = scanner.has(f"{word} (?:COLUMN|and|or)|(?:and|or) {word}")
        is_gloss = has_column and not is_another and not any(label[0] == "C" for label in in_part)
        return NOTABLE if is_gloss else SERIOUS
    is_label = scanner.has(f"{word} (?:ROWS?|COLUMNS?|GROUP)") or (
        not stranger.is_modifier and _stands_as_label(scanner, word)
    )
    is_beside = scanner.has(f"{word} <RC>|<RC> {word}") and not stranger.is_modifier
    if stranger.kind == "other":
        return SERIOUS if is_label or is_beside or not has_column else NOTABLE
    if is_label:
        is_no_row = scanner.has(f"(?:on|by|@order|<X> of|, in) {word}(?! (?:ROWS?|GROUP))")
        return NOTABLE if has_column and (has_row or is_no_row) else SERIOUS
    return NOTABLE if is_beside else SLIGHT


def _stands_as_label(scanner: Scanner, word: str) -> bool:
    return scanner.has(
        f"(?:in|on|for|of|under|by|between|than|among|within|across|@order) (?:<X> )?{word}",
        f"{word} (?:'s|VALUES?|(?:of|for) <R>)|<RC> (?:and|or) {word}|{word} (?:and|or) <RC>",
        f"(?<!which )(?<!what )(?:ROW|COLUMN|GROUP|called) {word}(?= (?:[.?,]|and|in|for|BE|DO))",
        f"(?:BE|DO) {word} (?:get|got|VALUE|DO|<C>|@mark|@missing)",
    )
