"""Rules for the phrases that say which cells count: asides, markups, missing values and thresholds."""

import re

from ...table import Filter
from .cues import Cues, Mark, Scanner

_DECIMALS = {"integer": 0, "ALL": 0, "tenth": 1, "NTH:10": 1, "hundredth": 2}
_HEADINGS = r"(?:(?:ROW|COLUMN|GROUP|TABLE) )?(?:HEADER|LABEL)(?: (?:ROWS?|COLUMNS?|CELLS?))?"
_NOT_DATA = rf"(?:ANY |ALL |in |those )*(?:{_HEADINGS}|MISSING(?: <THING>)?|not VALUES?|(?:ROWS|<THING>) with (?:not VALUES?|MISSING))"
_LEAVE_OUT = r"(?:IGNORE(?: for| from)?|leave out|(?:DO )?not (?:COUNT|counting|include|consider)|other than|DIFFERENCE from)"
_NEGATION = r"(?:(?P<no>not|without|MISSING|IGNORE|other than) (?:(?:in|BE|DO|ANY|with|been|TEXT|set|MARKED|shown|show|carry) )*)?"


def read_asides(scanner: Scanner, cues: Cues) -> None:
    """Remarks on rounding, on conventions, and on what to leave out."""
    for match in scanner.take(r"(?:to )?(\d+|one) (?:decimal(?: STEP| points?| TEXT)?|TEXT after decimal(?: point)?)"):
        cues.decimals = 1 if match[1] == "one" else int(match[1])
    for match in scanner.take(r"round (?:it |off )?to (\d) STEP"):
        cues.decimals = int(match[1])
    for match in scanner.take(r"(?:to |as |nearest )+(integer|ALL(?= VALUE)|NTH:10|hundredth)(?: VALUE)?"):
        cues.decimals = _DECIMALS[match[1]]
    if scanner.take(r"(?:not|without) decimal"):
        cues.decimals = 0
    scanner.take(r"(BE|DO|with|ANY) null", r"\1 MISSING")
    scanner.take(r"(?:not mind|regard of|not <X>|forget about|MISSING about) (?:ANY )?(?:ARROW|BOLD|HIGHLIGHT|UNDERLINE|COLOR|MARKED)(?= [,.])")
    scanner.take(r"(BOLD|HIGHLIGHT|UNDERLINE|<HUE>|it|that|this)((?: \w+)??) (?:means|MEAN)(?= (?:<EXTREME>|it|that))", r"\1\2 BE")
    scanner.take(r"null(?: (?:if|where|for|when|past)(?: <W>)*)?")
    scanner.take(r"(?:TABLE (?:above|below)|(?:above|below) TABLE)", "TABLE")
    scanner.take(r"arithmetic MEAN", "MEAN")
    scanner.take(r"per NTH:2|(?:for|one|wait) NTH:2|<START>NTH:1 (?:of ALL )?(?=,),|at NTH:1 glance")
    scanner.take(r"(MORE|LESS|BETTER|WORSE) then", r"\1 than")
    scanner.take(r"(?:most|MORE) (BEST|WORST)|(?:most|LARGEST) (?:<X> )?(?=BEST)(BEST)", r"\1\2")
    scanner.take(r"(?:least|LESS) BEST", "WORST")
    if not scanner.has("<EXTREME>|most|least|top|MORE|LESS|BETTER|WORSE"):
        scanner.take(r"(?:should|would) (?:i|we|you) (?:pick|choose|use|GO with|GO for|prefer|take|select)", "BEST")
    scanner.take(r"what (?:percentage|percent|share|fraction)(?! point| points)|<START>(?:make|set|turn)(?= (?:<W> )*(?:BOLD|<HUE>|UNDERLINE) \.)|will be (?:<W> )*next|(?:percentage|percent|share|fraction) of|percent(?:age)? DIFFERENCE|how many times (?:MORE|LESS|BETTER|WORSE)|times as|would (?:<W> )*be (?:if|with)", "UNSUPPORTED")
    scanner.take(r"(up|down) (?:point |points |face )ARROW", r"\1 ARROW")
    scanner.take(r"ARROW (?:that |which )?(?:BE )?(?:point|points|face|GO) (up|down)|(?<!up )(?<!down )ARROW (up|down)(?! (?:by|one|<K>|from))", r"\1\2 ARROW")
    scanner.take(r"(?:at least|SMALLEST of) (?:one|1)|(?:one|1) or MORE", "ANY")
    scanner.take(r"(?:BE|that BE) left(?= [.?])|COUNT only|only COUNT")
    _read_polarity(scanner, cues)
    listed = rf"{_NOT_DATA}(?: (?:, |and |or |not )*{_NOT_DATA})*"
    scanner.take(rf"{_LEAVE_OUT} {listed}|<START>(?:and |but )?(?:not|without) {_HEADINGS}(?: (?:, |and |or |not )*{_HEADINGS})*")
    scanner.take(rf"{listed} (?:DO not COUNT|(?:BE |should be )?(?:IGNORE|not COUNT|not include|left out))(?= [.?,;)])")
    scanner.take(r"COUNT (?:only|DIRECTLY) data CELLS|COUNT data CELLS only|(?:only )?data CELLS COUNT(?= [.,;])")
    scanner.take(r"MISSING(?: <THING>)? (?:or MISSING (?:<THING> )?)*(?:means|COUNT as|indicate|denote) (?:MISSING|not VALUE)")
    for match in scanner.take(rf"(?:{_LEAVE_OUT}|without) R(\d+)"):
        cues.left_out.append(int(match[1]))


def _read_polarity(scanner: Scanner, cues: Cues) -> None:
    """`Lower is better` says how to take `best`, and an arrow that is spoken of so is no markup."""
    stated = scanner.take(
        r"(?:(up|down) ARROW (?:<W> ){0,3}?)?(MORE|LESS|high|low|up|down)(?: or (?:MORE|LESS))? (?:VALUES? |<C> )?"
        r"(?:BE|being|means|=|COUNT as) (?:BETTER|BEST|good)|(MORE|LESS) BETTER"
    )
    ways = {"down" if (match[2] or match[3]) in ("LESS", "low", "down") else "up" for match in stated}
    if len(ways) == 1 and not any(match[1] or " or " in match[0] for match in stated):
        cues.polarity = ways.pop()
    scanner.take(r"(?:which|what) (?:direction|way) BE (?:BETTER|BEST|good)")
    scanner.take(r"(<C>) (?:\( )?(?:up|down) ARROW(?: \))?(?! <THING>)", r"\1")
    pointing = r"(?:(?:up|down) )?ARROW(?: direction)?"
    in_header = scanner.take(
        rf"(?:HEADER|COLUMN|<C>(?= 's)) (?:'s |DO |with |show )?{pointing}(?= )(?! <THING>)"
        rf"|{pointing} (?:shown |show )?(?:in|on|of|beside|AROUND|next to|after|by) (?:its |that |this |each |ALL )?(?:<C> |COLUMN )*(?:'s )?(?:HEADER|LABEL)"
        if scanner.has(r"BEST|WORST|BETTER|WORSE|top|RANK|REALLY|<NTH>") or stated
        else "(?!)",
        "@convention",
    )
    for match in in_header:
        if column := re.search(r"\bC\d+", match[0]):
            scanner.text = scanner.text.replace("@convention", column[0], 1)
    if stated or scanner.has(r"BEST|WORST|BETTER|WORSE|top|RANK|REALLY|<NTH>"):
        scanner.take(
            rf"(?:accord to|(?<!accompany )(?<!MARKED )(?<!follow )(?<!flank )by|per|given|give|follow|mind|respect|use|consider|on|note|with respect to|regard|see|under|CHECK|take|from|judge) (?:its |that |this )?(?:direction of )?ARROW(?! <THING>)"
            rf"|{pointing} (?:direction|say|tell|indicate|means|suggest|into <X>|in mind)|direction of (?:its )?ARROW"
            rf"|(?<=\( ){pointing}(?= \))|(?:it DO|<C> DO|<C> BE|there BE|it BE|note|mind|given) {pointing}(?! <THING>)"
        )
    scanner.take("@convention")


def read_marks(scanner: Scanner, cues: Cues) -> None:
    if not scanner.has("BOLD|HIGHLIGHT|<HUE>|ARROW|<N>|UNDERLINE"):
        # `With a line under it`: a line is otherwise a row.
        scanner.take(r"(with|DO|there|got|drawn|put)((?: <R>| <C>)*) ROW (?:drawn )?(?:under|below)(?: it| them)?", r"\1\2 UNDERLINE")
    if not scanner.has("<HUE>|COLOR"):
        scanner.take(r"FILL (?:in|out)" if not scanner.has("MISSING") else r"FILL(?: in| out)?", "report")
    scanner.take(r"FILL|COLOR in(?= [.?,])|lit up|COLOR (?:behind|WORSE)(?: it| them)?", "HIGHLIGHT")
    scanner.take(r"stand out", "MARKED")
    scanner.take(r"(?:, what|not <X> (?:what|which)?|not <X>|regard of|<X> of|IGNORE) COLOR(?= [.?,)])" if scanner.has("HIGHLIGHT") else "(?!)")
    scanner.take(r"(?:COLOR )?(?:other than|not|IGNORE|DIFFERENCE from) (?:in |plain )?black", "COLOR")
    scanner.take(r"(?:of |in )?ANY COLOR(?: ,)? (?:or|include) HUE:gray(?: include)?|COLOR or HUE:gray", "COLOR")
    scanner.take(r"(<N>) MARKED", r"\1")
    scanner.take(r"(?<!of )(?<!to )ARROW (?:DIRECTLY )?(?:next to|AROUND|after|by|alongside)(?= (?!<R>|<C>|<N>)<W>)", "ARROW with")
    if scanner.has("HEADER|COLUMNS?"):
        scanner.take(r"(?:below|under) them")
    scanner.take(r"HIGHLIGHT(?= (?:in|with|by|use|via) (?:BOLD|UNDERLINE|(?:up |down )?ARROW))")
    scanner.take(r"HIGHLIGHT (?:with|in|by) (?=(?:<HUE> )?HIGHLIGHT )(<HUE> HIGHLIGHT|HIGHLIGHT)", r"\1")
    if scanner.has(r"(?:what|which) (?:COLOR|MARKED(?! <THING>))(?! (?:<THING>|TEXT))") and not scanner.has("<HUE>"):
        cues.doubts.append((0.9, "it asks which markup a cell has, and I can only test for a given one"))
    _read_hues(scanner, cues)
    for match in scanner.take(rf"{_NEGATION}(?:(?P<way>up|down) )?ARROW", "@mark"):
        cues.marks.append(Mark(Filter("arrow", match["way"], bool(match["no"]))))
    for match in scanner.take(rf"{_NEGATION}(?P<name>BOLD|UNDERLINE)", "@mark"):
        cues.marks.append(Mark(Filter(match["name"].lower(), None, bool(match["no"]))))
    is_specific = cues.marks or scanner.has("MISSING")
    for match in scanner.take(rf"{_NEGATION}MARKED", "" if is_specific else "@mark"):
        if not is_specific:
            cues.marks.append(Mark(Filter("marked", None, bool(match["no"]))))
    # `Bold or not bold?` and `highlighted ... the yellow highlight` each name one markup.
    tests = [mark.test for mark in cues.marks]
    cues.marks = [
        mark
        for mark in dict.fromkeys(cues.marks)
        if not (mark.test.negate and Filter(mark.test.test, mark.test.argument) in tests)
        and not (mark.test.argument is None and any(t.test == mark.test.test and t.argument for t in tests))
    ]
    kinds = [mark.test.test for mark in cues.marks if not mark.test.negate]
    if len(kinds) > len(set(kinds)) or (len(kinds) > 1 and scanner.has(r"@mark (?:<THING> |TEXT )?(?:or|COMPARE) (?:in |with )?@mark")):
        cues.doubts.append((0.9, "it joins markups by `or`, and I can only ask for cells that have them all"))


def _read_hues(scanner: Scanner, cues: Cues) -> None:
    """Colours, which belong to a highlight or to the text by the words beside them."""
    glue = r"(?:(?:in|with|BE|of|light|pale|dark|bright|COLOR|MARKED|CELLS?|VALUES?|\(|,) ){0,3}"
    for pattern, markup in (
        (r"HUE:(?P<hue>\w+) (?:COLOR )?HIGHLIGHT(?: COLOR)?", "highlight"),
        (r"(?<!HIGHLIGHT )HUE:(?P<hue>\w+) (?:COLOR )?TEXT(?: COLOR)?", "color"),
        (rf"HIGHLIGHT {glue}HUE:(?P<hue>\w+)(?: COLOR)?", "highlight"),
        (rf"TEXT {glue}HUE:(?P<hue>\w+)(?: COLOR)?", "color"),
        (r"(?:COLOR (?:in |BE )?)?(?:light |pale |dark )?HUE:(?P<hue>\w+)(?: COLOR)?", None),
        (r"(?P<hue>)(?:COLOR )?HIGHLIGHT(?: (?:in |with )?(?:ANY |some )?COLOR(?! TEXT))?", "highlight"),
        (r"(?P<hue>)(?:COLOR TEXT|TEXT (?:in |BE |with )*(?:ANY |some )?COLOR)", "color"),
        (r"(?P<hue>)COLOR", None),
    ):
        for match in scanner.take(_NEGATION + pattern, "@mark"):
            if markup is None and not match["hue"] and cues.marks:
                continue
            of_a_box = re.match(r" (CELL|ROW|COLUMN|HEADER)", match.string[match.end() :])
            likelier = "highlight" if of_a_box else "color"
            test = Filter(markup or likelier, match["hue"] or None, bool(match["no"]))
            cues.marks.append(Mark(test, either=markup is None))


def read_missing(scanner: Scanner, cues: Cues) -> None:
    given = r"(?:report|list|record|give|given|available|provide|evaluate|run|show|shown|present|exist|test|COLUMN(?= (?:on|for|in)))"
    something = r"(?:ANY )?(?:(?:report|record|list|numeric|REALLY|<C>) )*(?:VALUES?|data|ANY)"
    scanner.take(r"left((?: <C>| <R>| it| 's)*) (?:MISSING|out)|(?<=who )IGNORE|(?<=ROWS )IGNORE(?= <C>)|(?<=BE )IGNORE", r"\1 MISSING")
    scanner.take(r"gaps" + ("" if scanner.has("R1") else "|gap"), "MISSING")
    scanner.take(rf"(?:not|without) (?:<R> )?(?:DO |got |get |contain |{given} )?({something})(?! (?:BE |that )*(?:MORE|LESS|BETTER|above|below|over|under))", r"MISSING \1")
    if not scanner.has("@mark|EXCEED|above|below|MORE|LESS"):
        scanner.take(rf"(?:not|fail to) (?:been |be |BE |get |<R> )?{given}|(?<!or )not(?= (?:in|for|under(?! <N>)|on|there) )", "MISSING")
        scanner.take(r"(?:not DO|not|without)(?= <C> )", "MISSING")
    negated = scanner.take(r"not (?:BE )?MISSING", "@missing")
    if scanner.take("MISSING", "@missing"):
        cues.signs.add("missing")
    elif negated or scanner.has(rf"(?:DO|there|got|contain|with) (?:<R> )?(?:DO )?{something}|{given}|(?:ANY|BE) VALUE"):
        cues.has_value = True
        cues.signs |= {"missing"} if negated else set()


_ABOVE = r"(?:MORE|above|over|EXCEED|>|past|beyond|up of|in excess of|tops|top(?= \d+\.\d))"
_BELOW = r"(?:LESS|below|under|sub|<|short of|down of)"
_TO_NUMBER = r"(?: (?:than|threshold|cutoff|bar|limit|VALUES?|of|<C>|in|on|strict|to))* (?P<number><N>)"
_NOT = r"not (?:(?:GO|get|got|BE|VALUE|be|DO|fall|drop|rise|reach|ANY) )?"
_OR_EQUAL = r"(?: than)? or (?:equal|=)"
# The first pattern that fits a phrase wins, so the longer come first.
_THRESHOLDS = (
    (rf"{_NOT}{_ABOVE}{_TO_NUMBER}", "at_most"),
    (rf"{_NOT}{_BELOW}{_TO_NUMBER}", "at_least"),
    (rf"(?:not|fail to) (?:reach|hit|make|meet){_TO_NUMBER}", "below"),
    (rf"(?:{_ABOVE}{_OR_EQUAL}|(?:at|equal to|equal) or {_ABOVE}|> =|= >|at least|(?:meet|REALLY|reach|hit) or (?:EXCEED|BETTER)|SMALLEST of){_TO_NUMBER}", "at_least"),
    (rf"(?:{_BELOW}{_OR_EQUAL}|(?:at|equal to|equal) or {_BELOW}|< =|= <|at most|at LARGEST|up to|upto|LARGEST of){_TO_NUMBER}", "at_most"),
    (r"(?P<number><N>) (?:(?:<C> |points )?(?:or|and) (?:MORE|above|over|up)(?! (?:one|<K>|by) )|\+)", "at_least"),
    (r"(?P<number><N>) (?:<C> |points )?(?:or|and) (?:LESS|below|under)", "at_most"),
    (r"(?P<number><N>) or BETTER", "no_worse"),
    (r"(?P<number><N>) or WORSE", "no_better"),
    (rf"{_ABOVE}{_TO_NUMBER}", "above"),
    (rf"{_BELOW}{_TO_NUMBER}", "below"),
    (rf"BETTER{_TO_NUMBER}", "better"),
    (rf"WORSE{_TO_NUMBER}", "worse"),
    (rf"(?:reach|hit){_TO_NUMBER}", "at_least"),
)


def read_thresholds(scanner: Scanner, cues: Cues) -> None:
    for match in scanner.take(r"between (<N>) and (<N>)", "@threshold"):
        low, high = sorted(match.groups(), key=lambda number: float(number.rstrip("KMBG")))
        cues.thresholds += [("at_least", low), ("at_most", high)]
    if scanner.has("threshold|cutoff|budget|bar|limit|ROWS|who") and len(numbers := scanner.find("<N>")) == 1 and scanner.has(rf"(?:{_ABOVE}|{_BELOW})(?: than)? (?:it|that|this)(?! ROW| COLUMN)"):
        scanner.take("<N>")
        scanner.take(rf"((?:{_ABOVE}|{_BELOW})(?: than)?) (?:it|that|this)", rf"\1 {numbers[0][0]}")
    scanner.take(r"positive", "above 0")
    scanner.take(r"negative", "below 0")
    for pattern, comparison in _THRESHOLDS:
        for match in scanner.find(pattern):
            cues.thresholds.append((comparison, match["number"]))
            columns = re.findall(r"\bC\d+", match[0])
            scanner.text = scanner.text.replace(f" {match[0]} ", " ".join(["", "@threshold", *columns, ""]), 1)
