"""What kind of thing the answer is: rows, columns, a place, a value, or yes or no."""

import re

from ..cues import Cues
from .scanner import Scanner

_ADJECTIVES = (
    "(?:(?:of|these|those|data|COLUMN(?= COLUMNS?)|<K>|@top|@mark|@order|<RC>|<X>|ALL|BE|only|other) ){0,3}"
)
_REQUEST = "(?:which|what|list|LABEL|give|show|report|identify|find|return|ALL|ANY|select|pick|need|want|me)"
_NOT_A_SCOPE = "(?:(?<!across )(?<!over )(?<!among )(?<!in )(?<!of )|(?=which |what ))"
# Signs that any one phrase gives.
_SIGNS = {
    "who": (
        "who|whose",
        f"{_NOT_A_SCOPE}{_REQUEST} {_ADJECTIVES}ROWS?(?! (?:LABEL|HEADER|<R>|called))",
        f"<START>{_ADJECTIVES}ROWS",
    ),
    "which_column": (
        f"(?:which|what) (?!BE <C>|<C> COLUMN ){_ADJECTIVES}"
        "(?:COLUMNS?(?! (?:HEADER|LABEL) (?:BE )?(?:in |TEXT in )?@mark)|HEADER(?= (?:DO|contain)))",
        f"{_NOT_A_SCOPE}{_REQUEST} {_ADJECTIVES}COLUMNS",
        "COLUMN by COLUMN|(?:distinct|DIFFERENCE) COLUMNS",
        "ALL COLUMN (?:that|with|where|which|in which|contain)",
        "<START>(?:ROWS? (?:and|,) )?COLUMNS|(?:LABEL|HEADER) of (?:ALL |those |ANY )?COLUMNS",
    ),
    "where": (
        "<START>where|(?:me|know|say|show|out|and) where|where (?:BE|of|[?.])",
        "(?<!ROW )(?<!ROWS )(?<!COLUMNS )where (?:DO|can)",
        "(?:which|what) (?:@mark |data )?CELL (?:<W> )*@order|point me",
        r"(?:its|give|what|which) STEP|STEP of|ROW (?:and |, |\+ )?(?:which |what |its )?COLUMN",
    ),
    "value": (
        "(?:what|which|its|their|give|and|with) (?:BE |that )?(?:@order |@mark |<C> )*VALUES?",
        "<START>@order (?:<C> )?VALUE|how (?:much|high|low|good|big)|(?:and|,) what (?:BE|DO)",
    ),
    "plural": ("CELLS|VALUES|ROWS|ones|ALL|ANY|list|those",),
    "all": (
        "(?<!BE )(?<!at )ALL|list|VALUES",
        "(?:show|give|read|print) (?:me )?(?:(?:ROW|COLUMN) (?:for |of )?<RC>|<RC> (?:'s )?(?:ROW|COLUMN))",
    ),
    "in_column": ("(?:in|on|under|for|within|DO) (?:COLUMN )?<C>|<C> (?:COLUMN )?(?:DO|contain)",),
    "whole": ("ALL|TABLE",),
    "universal": ("(?<!at )ALL|both",),
    "listed": (
        "<R> (?:ROW )?(?:, )?(?:and|,|or) (?:for |ROW )?(?!R0)<R>",
        "<C> (?:COLUMN )?(?:, )?(?:and|,|or) (?:for |on |in |COLUMN )?(?!C0)<C>",
    ),
}
_OPENS_WITH_VERB = (
    "<START>(?:(?:so|and|but|ok|okay|hey|hi|also|now|then|please|DIRECTLY|quick) )*"
    "(?:BE|DO|would|can)(?! (?:you|u|i|we (?:get|see|find)|ANY (?:tell|give)|it possible"
    "|like|love|be|me|not))"
)
_ASKS_WHETHER = (
    "CHECK|(?:me|know|see|wonder|say|sure|out|ask|curious|decide|determine) if",
    r"yes or not|REALLY or false|BE (?:it|that|they) \?",
)
_DOUBTS_A_MARK = (
    "REALLY|should|suppose",
    "CHECK @mark (?:in|on|for|of) (?:COLUMN )?<C>(?: COLUMN)? [.?]",
    "@mark (?:<W> )*(?:BE|=|also) (?:<W> )?@order",
    r"@order (?:<W> )*(?:BE|=) (?:<W> )?@mark \?",
    "@mark (?:one |VALUE |CELL )?(?:<C> )?@order",
)
_OWNER = "(?:ROW|one|who|CELL|VALUE|that)"
_SAME_ROW = (
    "(?:same|that|its|this|share) ROW|(?:its|their) <C>|(?:of|for|DO) who|(?:across|over) to",
    "ROW (?:that |which )?(?:with|contain|hold|DO|BE|carry|include|feature|show)",
    "ROW (?:of|where|whose|in which|@mark)",
    f"@mark (?:CELL |VALUE |one )?(?:'s )?ROW|@mark (?:{_OWNER} )?'s",
    f"<C> (?:VALUE )?(?:of|for) (?:which |what )?(?:{_OWNER} )?(?:with |DO |in )?@mark"
    "(?! (?:CELLS|VALUES|ones|ROWS))",
    "(?<!VALUES )(?<!CELLS )(?<!ones )(?:that|this|it) (?:ROW |one )?(?:get|got|DO|VALUE)",
    "<C> (?:where|when|(?:GO|come|belong) with)(?= (?:<C> BE )?<N>)",
)
_ITS = "(?:VALUE (?:in|on|for|under) )?(?:COLUMN )?<C>"
# The row is only the way to a value: `Which row is green, and what is its AP?`
_THEN_ITS_VALUE = (
    f"(?:(?<!in )its|their|(?:that|this|same) ROW(?: 's| for| in| under)?) {_ITS}",
    f"(?:it|that ROW) (?:get|got|DO|VALUE)(?: on| in| for)? {_ITS}",
    f"(?:and|then|,) (?:what BE|give|tell me|read|report|look under)(?: me)? {_ITS}",
    "<C> (?:VALUE )?(?:of|for|from) (?:which |what )?(?:ROW|who|one)",
)


def read_ask(scanner: Scanner, cues: Cues) -> None:
    signs = cues.signs
    signs |= {sign for sign, patterns in _SIGNS.items() if scanner.has(*patterns)}
    # In `which detectors have a bold value`, an unknown noun is the rows'.
    owners = "(?:which|what) (?:<X> )?<X> (?:DO|contain|include|get|got|show|with)"
    if scanner.has(owners) and not scanner.has("COLUMNS?|HEADER"):
        signs.add("who")
    if not (signs & {"who", "where"} or scanner.has("ROWS?|which|one")):
        signs.add("value")
    if _is_open(scanner, cues):
        return
    if scanner.has(_OPENS_WITH_VERB, *_ASKS_WHETHER):
        signs.add("yes_no")
        # `Check its AP` asks for the value, and `is its AP good?` does not.
        signs |= {"polar"} if scanner.has(_OPENS_WITH_VERB, "if|CHECK (?:<W> )*BE") else set()
    if scanner.has(*_DOUBTS_A_MARK):
        signs.add("verify")
    if scanner.has("<START>(?:BE|DO) (?:<W> )*(?:there|ANY)"):
        signs.add("exists")


def _is_open(scanner: Scanner, cues: Cues) -> bool:
    """Whether a question word asks for more than yes or no, unlike in `Does the bold match who is best?`"""
    is_embedded = (
        scanner.has("<START>(?:BE|DO)(?! (?:you|u|it possible)) (?:[^ .?;:,]+ )*?(?<!and )(?:who|which|what)")
        and scanner.has("@mark")
        and scanner.has("@order|@comparative|REALLY")
        and not scanner.has("<START>(?:who|which|what)")
    )
    if is_embedded:
        cues.signs -= {"who", "where", "which_column"}
        return False
    asks = (
        "who|what|how|list|(?<!CELL , )(?<!VALUE , )(?<!CELL )(?<!VALUE )which"
        "|(?<!ROW )(?<!one )(?<!CELL )(?<!COLUMN )whose"
    )
    return "count" in cues.signs or scanner.has(asks)


def read_anchor(scanner: Scanner, cues: Cues) -> None:
    """Whether the row is found by one cell and read at another: `the AR of the row with the green cell`."""
    conditions = scanner.find("@mark|@order|<N>")
    if not conditions:
        return

    def distance(column: re.Match[str]) -> int:
        spans = (sorted((column.start(), condition.start())) for condition in conditions)
        return min(scanner.text.count(" ", *span) + 3 * scanner.text.count(",", *span) for span in spans)

    columns = scanner.find(r"C(\d+)")
    if len({column[1] for column in columns}) == 2:
        cues.anchor_column = int(min(reversed(columns), key=distance)[1])
    if scanner.has(*_SAME_ROW):
        cues.signs.add("same_row")
    if scanner.has(*_THEN_ITS_VALUE) and not scanner.has("@threshold|@order|ROWS"):
        cues.signs = cues.signs - {"who"} | {"same_row"}
