"""Conditions on a cell's value: that it is missing, or on one side of a threshold."""

import re

from ..cues import Cues
from .asides import LEAVE_OUT
from .scanner import Rewrites, Scanner

_GIVEN = (
    "(?:report|list|record|given?|available|provide|evaluate|run|shown?|present|exist|test|complete|bother|enter|supply"
    "|COLUMN(?= (?:on|for|in)))"  # COLUMN is also `measured` and `benchmarked`
)
_SOMETHING = "(?:ANY )?(?:(?:report|record|list|numeric|REALLY|<C>) )*(?:VALUES?|data|ANY)"

_ABOVE = (
    "(?:MORE|above|over|EXCEED|>|past|beyond|(?<!due )(?<!DIRECTLY )up of|in excess of|tops|cross"
    r"|top(?= \d+\.\d)|high side of)"
)
_BELOW = "(?:LESS|below|under|sub|<|short of|shy of|(?<!due )(?<!DIRECTLY )down of|low side of)"
_NUMBER = "(?P<number><N>)(?: <C>| points)?"
_THAN = "(?: (?:than|threshold|cutoff|bar|limit|VALUES?|of|<C>|in|on|strict|to))* (?P<number><N>)"
_NOT = "not (?:(?:GO|get|got|BE|VALUE|be|DO|fall|drop|rise|reach|ANY) )?"
_OR_EQUAL = "(?: than)? or (?:equal|=)"
# The first pattern that fits a phrase wins, so the longer come first.
_THRESHOLDS = (
    (f"{_NOT}{_ABOVE}{_THAN}", "at_most"),
    (f"{_NOT}{_BELOW}{_THAN}", "at_least"),
    (f"(?:not|fail to) (?:reach|hit|make it|make|meet|get to|manage|attain|achieve){_THAN}", "below"),
    (f"(?:fail to|cannot) {_ABOVE}{_THAN}", "at_most"),
    (f"(?:{_NOT}|fail to |cannot )BETTER{_THAN}", "no_better"),
    (f"{_NOT}WORSE{_THAN}", "no_worse"),
    (f"(?:{_ABOVE}{_OR_EQUAL}|(?:at|equal to|equal) or {_ABOVE}){_THAN}", "at_least"),
    (f"(?:{_BELOW}{_OR_EQUAL}|(?:at|equal to|equal) or {_BELOW}){_THAN}", "at_most"),
    (f"(?:> =|= >|at least|SMALLEST of|(?:meet|REALLY|reach|hit) or (?:EXCEED|BETTER)){_THAN}", "at_least"),
    (f"(?:< =|= <|at most|at LARGEST|up to|upto|LARGEST of|cap(?: at)?|ceiling of){_THAN}", "at_most"),
    (
        rf"{_NUMBER} (?:(?:or|and) (?:MORE|above|over|up)(?! (?:one|<K>|by) )|\+|at least|at SMALLEST)",
        "at_least",
    ),
    (f"{_NUMBER} (?:(?:or|and) (?:LESS|below|under)|at most|at LARGEST|tops)", "at_most"),
    (f"{_NUMBER} or BETTER", "no_worse"),
    (f"{_NUMBER} or WORSE", "no_better"),
    (f"{_ABOVE}{_THAN}", "above"),
    (f"{_BELOW}{_THAN}", "below"),
    (f"BETTER{_THAN}", "better"),
    (f"WORSE{_THAN}", "worse"),
    (f"(?:reach|hit|make it|get to|floor){_THAN}", "at_least"),
    (f"(?:within|budget){_THAN}", "at_most"),
)
# A count of rows is small, so a decimal or a number from 20 on is a bound: `44 minimum`, but `3 lowest`.
_BOUND = r"(?:\d*\.\d+|[2-9]\d|\d{3,})[KMBG]?"
_BOUNDS: Rewrites = (
    ("positive", "above 0"),
    ("negative", "below 0"),
    ("(<N> (?:or|and)) (?:beyond|EXCEED)", r"\1 MORE"),
    # `Two lines higher than 55.9` is a step.
    ("((?:one|<K>) (?:ROWS?|CELLS?|STEP|level)) MORE(?: up)? than", r"\1 up from"),
    ("((?:one|<K>) (?:ROWS?|CELLS?|STEP|level)) LESS(?: down)? than", r"\1 down from"),
    (f"({_BOUND}) (?:SMALLEST|SUM)(?= (?:[.?,]|on|in|for))|(?<=BE )SMALLEST ({_BOUND})", r"at least \1\2"),
    (f"({_BOUND}) LARGEST(?= (?:[.?,]|on|in|for))|(?<=BE )LARGEST ({_BOUND})", r"at most \1\2"),
    (f"(?:(?<=ones )|(?<=ROWS )|(?<=who )|(?<=that ))top(?= {_BOUND})", "EXCEED"),
    ("cutoff (?:of|BE) (<N>)(?= (?:<W> )*(?:qualify|make it|meet it))", r"at least \1"),
    ("(<C>) from (<N>) up(?= [.?,])", r"\1 at least \2"),
)
_REVERSE = {"above": "at_most", "below": "at_least", "better": "no_better", "worse": "no_worse"}
_REVERSE |= {reverse: comparison for comparison, reverse in _REVERSE.items()}


def read_missing(scanner: Scanner, cues: Cues) -> None:
    scanner.take(
        "left((?: <RC>| it| 's)*) (?:MISSING|out|off|open|without VALUE)",
        "()IGNORE(?= [.?])",
        "()(?:(?<=who )IGNORE|(?<=ROWS )IGNORE(?= <C>)|(?<=BE )IGNORE)",  # who skipped it
        "(DO <R>) IGNORE(?= <C>)",
        "()gaps" if scanner.has("R1") else "()gaps?",
        leaving=r"\1 MISSING",
    )
    is_no_bar = "(?! (?:BE |that )*(?:<THAN>|above|below|over|under <N>))"
    has_no = f"(?:not|without) (?:<R> )?(?:DO |got |get |contain |{_GIVEN} )?"
    scanner.take(f"{has_no}({_SOMETHING}){is_no_bar}", leaving=r"MISSING \1")
    if not scanner.has("@mark|EXCEED|above|below|MORE|LESS"):
        scanner.take(
            f"(?:not|fail to) (?:been |be |BE |get |<R> )?{_GIVEN}",
            "(?<!or )not(?= (?:in|for|under(?! <N>)|on|there) )",  # nothing in
            "(?:not DO|not|without)(?= <C> )",
            "(?<=DO )not(?= [.?])|(?<=there )not(?= to)",  # who has nothing?
            "(?:need|yet)(?= (?:to be report|(?:<W> )*report [.?]))",  # who still needs it filled in?
            leaving="MISSING",
        )
    is_denied = bool(scanner.take("not (?:BE )?MISSING", leaving="@missing"))
    if scanner.take("MISSING", leaving="@missing"):
        cues.signs.add("missing")
        return
    has = f"(?:DO|there|got|contain|with) (?:<R> )?(?:DO )?{_SOMETHING}"
    cues.has_value = is_denied or scanner.has(has, _GIVEN, "(?:ANY|BE) VALUE")
    # `Who has a value?` is the reverse of `who has none?`, but `who has a value over 3?` is neither.
    is_bare = not scanner.has("@mark|<N>|<EXTREME>|<THAN>|top|most|least|bottom|RANK|<R>")
    if is_denied or (is_bare and scanner.has(f"(?:who|ROWS) (?:DO )?(?:DO {_SOMETHING}|report)")):
        cues.signs.add("missing")


def read_thresholds(scanner: Scanner, cues: Cues) -> None:
    for match in scanner.take("between (<N>) and (<N>)", leaving="@threshold"):
        low, high = sorted(match.groups(), key=lambda number: float(number.rstrip("KMBG")))
        cues.thresholds += [("at_least", low), ("at_most", high)]
    # `My limit is 50. Who is over it?`
    it = "(?:it|that|this|cutoff|threshold|limit|bar)(?! (?:ROW|COLUMN|<N>|of))"
    over_it = f"((?:{_ABOVE}|{_BELOW})(?: than)?) {it}"
    numbers = scanner.find("<N>")
    if (
        len(numbers) == 1
        and scanner.has(over_it)
        and scanner.has("threshold|cutoff|budget|bar|limit|ROWS|who")
    ):
        scanner.take("<N>")
        scanner.take(over_it, leaving=rf"\1 {numbers[0][0]}")
    scanner.rewrite(_BOUNDS)
    removing = f"<START>(?:drop|remove)|{LEAVE_OUT}|filter out|throw (?:away|out)"
    removal = f"(?:{removing})(?= (?:ALL|ANY|ROWS?|those|VALUES))"
    is_removal = scanner.has(f"(?:{_ABOVE}|{_BELOW}){_THAN}") and bool(scanner.take(removal))
    # `Anything below 44 is of no use. Who is left?`
    is_removal = is_removal or (
        scanner.has("<START>(?:ANY|ALL) (?:<W> )*<N> (?:<W> )*BE (?:<W> )*[.;] (?:who|which ROWS) remain")
    )
    for pattern, comparison in _THRESHOLDS:
        for match in scanner.find(pattern):
            cues.thresholds.append((_REVERSE[comparison] if is_removal else comparison, match["number"]))
            scanner.replace(match, "@threshold", *re.findall(r"\bC\d+", match[0]))
