"""Places in the grid, and steps across it."""

from collections.abc import Container
from decimal import Decimal

from ....table.values import plain_number
from ..cues import Cues
from .scanner import Rewrites, Scanner

_WAY = "(?:up|down|left|right|above|below)"
_DIRECTIONS = {"above": "up", "below": "down"}
_OPPOSITES = {"up": "down", "down": "up", "left": "right", "right": "left"}
_STRIDE = "(?:ROWS?|COLUMNS?|CELLS?|STEP|VALUES?|level|times)"
_ENDS = {"last": -1, "final": -1, "bottommost": -1, "rightmost": -1, "topmost": 1, "leftmost": 1}
_ALL_SIDES = "(?:ALL|4|both|either) (?:4 )?(?:side|direction|way)"

# `Up` and `down` are directions only beside words like these, and else parts of verbs: `note down`.
_BEFORE_A_WAY = (
    f"(?:GO|going|one|<N>|<NTH>|{_STRIDE}|DIRECTLY|AROUND|<RC>|@mark|further"
    f"|then|and|or|BE|what|{_WAY}|[.?,:;(])"
)
_AFTER_A_WAY = f"(?:from|of|by|one|twice|<K> {_STRIDE}|[1-9] (?:[.?,]|from)|AROUND|{_WAY})"
_IDIOMS: Rewrites = (
    ("<START>ROW up(?! from)", "RANK"),  # line up
    (
        "(?:up|down|below|above)(?= (?:<C> COLUMN|COLUMN <C>|(?:ALL )?TABLE|ALL COLUMN))",
        "",
    ),  # go down the column
    ("(look|SUM|COUNT)((?: that| this| those| these| ALL| @mark)* (?:ROWS?|<THING>)) up", r"\1\2"),
    ("(?:up|down)(?= (?:to|until) (?:ROW )?<R>)|(?<=it )left(?= (?:plain|normal|regular|not|<X>))", ""),
    ("(look(?: ROW)? <R>(?: ROW)?) up", r"\1"),
    ("(?:(?<=been )|(?<=be )|(?<=BE ))left(?= (?:with|without|to be|@missing))", ""),
    ("ROW ROWS up", "RANK ROWS"),
    ("share (?:edge|side|AROUND) with", "AROUND"),
    ("((?:list|given|shown|TEXT|report) )(?:next to|AROUND)(?= (?:ROW )?<R>(?! 's))", r"\1for"),
    ("counting (?:up|down)|(<EXTREME> (?:VALUE )?)(?:up|down)(?! (?:to|one|<K>))", r"\1"),
    (
        "(?<!left )right(?= (?:above|below|under|over|up from|down from|on top|next|after|before|now|away))",
        "DIRECTLY",
    ),
    ("on top of|(?<=DIRECTLY )over(?! to)|MORE up|(?<=sit )over", "above"),
    ("(VALUE|CELL|BE) over(?= @mark)", r"\1 up"),
    ("(one|<K>) floor(?= (?:up|down|above|below))", r"\1 STEP"),
    ("LESS down|(?<=DIRECTLY )under", "below"),
    ("((?:one|<K>) (?:ROWS?|CELLS?|STEP)) MORE", r"\1 up"),  # two rows higher
    ("((?:one|<K>) (?:ROWS?|CELLS?|STEP)) LESS", r"\1 down"),
    ("under(?= (?:it|that|this|@mark|(?:only |one |single )?<THING>|<R>|[.?,]))", "below"),
    ("(?:above|below)(?= (?:<C> )?HEADER)", ""),
    ("next ROW(?! (?:up|down|above|below))|(?:in|of|on) follow ROW(?! <R>)|ROW after", "ROW down"),
    ("(?:previous|precede|prior) ROW|ROW before", "ROW up"),
    (
        "next (?:COLUMN|CELL(?= over))(?: over)?(?! (?:to|on|left|right))|(?:in|of|on) follow COLUMN(?! <C>)"
        "|COLUMNS? after",
        "COLUMN right",
    ),
    ("(?:previous|precede|prior) COLUMN|COLUMNS? before", "COLUMN left"),
    ("(?:drop|fall|descend|dip|sink)(?: down)?(?= (?:by )?(?:one|<K>) (?:ROWS?|CELLS?|STEP))", "GO down"),
    ("(?:climb|rise)(?: up)?(?= (?:by )?(?:one|<K>) (?:ROWS?|CELLS?|STEP))", "GO up"),
    ("(?:from )?(?:top to bottom|left to right|top down)", ""),
)
_ONWARD = "(?: (?:further|over|DIRECTLY|to|its|on|at|GO|away|along|toward|across|back))*"
_MOVES = (
    f"(?P<way>{_WAY}) (?:by )?(?P<steps><K>) {_STRIDE}(?!{_ONWARD} {_WAY})",
    f"(?:NTH:)?(?P<steps><K>) {_STRIDE}{_ONWARD} (?P<way>{_WAY})",
    f"(?P<way>{_WAY}) by (?P<steps><K>)",
    f"(?<!from )(?<!at )(?<!of )(?<!VALUE )(?P<steps>[1-9]){_ONWARD} (?P<way>{_WAY})",
    f"(?P<steps>[1-9]) (?P<way>{_WAY})(?= (?:from|of) (?:<N>|@mark))",
    "(?P<way>up|down|left|right) (?P<steps>[1-9])",
    f"(?P<way>{_WAY})(?P<steps>)",
)
_ANCHOR = "(?:<N>|@mark(?: <THING>)?)"
_NEARBY = f"(?:(?:DIRECTLY|sit|sitting|lie|rest|one|<K>|{_STRIDE}|to) )*"
# `Which cell has the green one on its left?` and `what is 50.7 on top of?` go the other way.
_SEEN_FROM_THE_ANSWER = (
    f"((?:which|what) (?:<THING> )?DO {_ANCHOR}(?: <W>)*?) (?:as|on|to) its ({_WAY})",
    f"((?:which|what) (?:<THING> )?DO {_ANCHOR}(?: <W>)*?) ({_WAY})(?= (?:of )?it \\?)",
    f"((?:which|what) (?:<THING> )?(?:BE|DO) {_ANCHOR} {_NEARBY})(above|below|(?:left|right)(?= of))"
    r"(?= (?:of )?\?)",
    f"({_ANCHOR} (?:BE|sit|lie) {_NEARBY})({_WAY})(?= (?:of |from )?(?:which|what) (?!COLUMN))",
)


def read_positions(scanner: Scanner, cues: Cues) -> None:
    """`The last row`, `column 3`."""
    # Of a column, `the top method` is the best one.
    ends = _ENDS if scanner.has("<C>") else _ENDS | {"top": 1, "bottom": -1}
    for noun in ("ROW", "COLUMN"):
        line = f"(?:data )?{noun}(?! (?:to |its |on )*{_WAY})"
        places = [
            -int(m[1]) for m in scanner.take(rf"NTH:(\d+) (?:to |from )?last {line}", leaving="@position")
        ]
        places += [int(m[1]) for m in scanner.take(rf"NTH:(\d+) {line}", leaving="@position")]
        places += [ends[m[1]] for m in scanner.take(f"({'|'.join(ends)}) {line}", leaving="@position")]
        if not scanner.has(f"top|bottom|<EXTREME>|{_WAY}"):
            places += [int(m[1]) for m in scanner.take(f"{noun} (?:VALUE )?(<K>)", leaving="@position")]
        cues.positions += [(noun.lower(), place) for place in places]


def tell_steps_from_thresholds(scanner: Scanner, cues: Cues, numbers: Container[Decimal]) -> None:
    """`The cell below 40.2` is a step from there, and `the cells below 40.2` are those that hold less."""
    is_of_many = scanner.has("ROWS?|who|VALUES|CELLS|ANY|ALL|ones|COUNT|many|<R>|SUM|MEAN")
    for match in scanner.find("(above|below|under|over)(?: VALUE)? (<N>)"):
        before = Scanner(match.string[: match.start()].split()[-6:])
        is_close = before.has(
            rf"(?:DIRECTLY|right|STEP|AROUND|(?:one|<K>) {_STRIDE}|(?<!which )one|<K>|CELL|sit|lie) \."
        )
        is_of_one = before.has(r"VALUE|CELL|what BE|what come|BE \.") or not scanner.has("<C>|@mark")
        is_step = is_close or (is_of_one and not is_of_many and plain_number(match[2]) in numbers)
        is_step = is_step or ("value" in cues.signs and not scanner.has("SUM|MEAN"))
        if is_step and "who" not in cues.signs:
            scanner.replace(match, "up" if match[1] in ("above", "over") else "down", "from", match[2])


def read_moves(scanner: Scanner, cues: Cues) -> None:
    _unify_wording(scanner)
    ways = {_DIRECTIONS.get(match[0], match[0]) for match in scanner.find(_WAY)}
    is_opposed = len(ways) > 2 or ways in ({"up", "down"}, {"left", "right"})
    if is_opposed or "around" in cues.signs or (not ways and scanner.has("AROUND|next to", _ALL_SIDES)):
        scanner.take(f"(?:ALL )?4|one STEP|1 {_STRIDE}|{_WAY}|AROUND|{_ALL_SIDES}|LESS|top|bottom|nearest")
        cues.signs.add("around")
        return
    if not scanner.has("<N>(?! ROWS)|@mark|<R>|@position"):
        # With nothing to start from, they only say how to read: `from the highest down`.
        scanner.take("up|down")
    for match in [match for pattern in _SEEN_FROM_THE_ANSWER for match in scanner.find(pattern)][:1]:
        scanner.replace(match, *match[1].split(), _OPPOSITES[_DIRECTIONS.get(match[2], match[2])])
    scanner.take("twice", leaving="2 STEP")
    for match in scanner.take(*_MOVES, leaving="@move"):
        way = _DIRECTIONS.get(match["way"], match["way"])
        if way not in dict(cues.moves):
            cues.moves.append((way, int(match["steps"] or 1)))
    if cues.moves:
        scanner.take("AROUND|COUNT|next")
    if len(cues.moves) == 1 and (apart := scanner.take(f"(<K>) {_STRIDE}")):
        cues.moves = [(cues.moves[0][0], int(apart[0][1]))]


def _unify_wording(scanner: Scanner) -> None:
    scanner.rewrite(_IDIOMS)
    scanner.take(f"({_BEFORE_A_WAY}) (up|down)(?! (?:as|for|@threshold))", leaving=r"\1 @\2")
    scanner.take(f"(up|down)(?= {_AFTER_A_WAY})", leaving=r"@\1")
    scanner.take("up|down")
    scanner.take("@(up|down)", leaving=r"\1")
    if scanner.has("SUM|MEAN"):
        scanner.take("up(?= (?:[.?,]|for|in|and|to|together|<C>))")
    if not scanner.has(_WAY):
        after, before = ("down", "up") if scanner.has("(?:same|its) COLUMN|vertical") else ("right", "left")
        what = "(?:come|DIRECTLY|<THING>|STEP|what BE|what)"
        scanner.take(f"{what} (?:after|follow)", leaving=f"STEP {after}")
        scanner.take(f"{what} (?:before|precede)", leaving=f"STEP {before}")
    _tell_right_from_correct(scanner)
    if scanner.has("(?:which|what|list|LABEL) COLUMNS"):
        scanner.take("AROUND")  # which columns does the shading touch?
    if (scanner.has(_ALL_SIDES, "AROUND") and scanner.has("top and bottom")) or (
        scanner.has("left") and scanner.has("right")
    ):
        scanner.take("top|bottom", leaving="up down")


def _tell_right_from_correct(scanner: Scanner) -> None:
    if scanner.has("left|up|down|above|below") and not scanner.has(r", right \?"):
        return
    if not scanner.has("@mark|<N>"):
        scanner.take("(?<!to )(?<!on )(?<!its )right(?= [.?])", leaving="CHECK")
    spatial = f"to|on|at|its|'s|DIRECTLY|GO|one|<N>|{_STRIDE}|AROUND|@mark ,"
    scanner.rewrite(
        (
            (f"({spatial}) right(?! (?:one|CELL|VALUE|ROW))", r"\1 RIGHT"),
            ("right(?= (?:of|from|AROUND|hand|side|by|<K>|one (?:STEP|CELL|COLUMN|from)))", "RIGHT"),
            (", right(?= [.?])", "CHECK"),
            ("right", "REALLY"),
            ("RIGHT", "right"),
        )
    )
