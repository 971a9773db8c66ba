"""Idioms, and remarks on rounding, on which way is better, and on what to leave out."""

from ..cues import FATAL, Cues
from ..lexicon import TOPICS
from .scanner import Rewrites, Scanner

LEAVE_OUT = (
    "(?:IGNORE(?: for| from)?|leave out|(?:DO )?not (?:COUNT|counting|include|consider)|other than"
    "|DIFFERENCE from)"
)
_MARKUP = "(?:ARROW|BOLD|HIGHLIGHT|UNDERLINE|COLOR|MARKED|<HUE>)"
_HEADINGS = "(?:(?:ROW|COLUMN|GROUP|TABLE) )?(?:HEADER|LABEL)(?: (?:ROWS?|COLUMNS?|CELLS?))?"
_BLANKS = "MISSING(?: <THING>)?|not VALUES?|(?:ROWS|<THING>) with (?:not VALUES?|MISSING)"
_NOT_DATA = f"(?:ANY |ALL |in |those )*(?:{_HEADINGS}|{_BLANKS})"
_ARROW = "(?:(?:up|down) )?ARROW(?: direction)?"
_NAMED_DECIMALS = {
    "one": 1,
    "single": 1,
    "integer": 0,
    "ALL": 0,
    "not": 0,
    "NTH:10": 1,
    "tenth": 1,
    "hundredth": 2,
}

_IDIOMS: Rewrites = (
    # `Number` is one more word for a value, but for `number of` and `number bold?`.
    (r"(?<!\. )NUMBER(?! of )|NUMBER(?! (?:of|BOLD|HIGHLIGHT|UNDERLINE|MISSING))", "VALUE"),
    ("EACH", "ALL"),
    ("(BE|DO|with|ANY|<C>(?= null \\?)) null", r"\1 MISSING"),
    ("null(?: (?:if|where|for|when|past)(?: <W>)*)?", ""),  # use null where there is none
    (f"(?:not mind|regard of|not <X>|MISSING about) (?:ANY )?{_MARKUP}(?= [,.])", ""),  # never mind the bold
    (rf"({_MARKUP}|it|that|this)((?: \w+)??) (?:means|MEAN)(?= (?:<EXTREME>|it|that))", r"\1\2 BE"),
    ("TABLE (?:above|below)|(?:above|below) TABLE", "TABLE"),
    ("(?:ROWS?|REALLY) up with|level with", "REALLY same ROW"),  # lines up with
    ("(?:as opposed to|rather than|instead of) (?:regular|normal|plain)", ""),
    (
        "(?:IGNORE|regard of|what) (?:ANY |its |their )?MARKED(?: suggest| say)?(?= [.?,)])",
        "",
    ),  # whatever its markup
    (r"(?:with )?<X> of(?= (?:\d|one) decimal)", ""),  # with a precision of
    ("(?<=BE )record(?= (?:for|on|in))|record <X>(?= (?:for|on|in))|(?<=hold )record", "BEST VALUE"),
    ("per NTH:2|(?:for|one|wait) NTH:2|<START>NTH:1 (?:of ALL )?,(?! NTH:2)|at NTH:1 glance", ""),
    ("(<THAN>) then", r"\1 than"),
    ("(?:most|MORE) (BEST|WORST)", r"\1"),  # most favourable
    ("(?:least|LESS) BEST", "WORST"),
    ("(?:rise|climb|increasing|ascending|ascend)(?= ARROW)", "up"),
    ("(?:fall|drop|sink|dip|decreasing|descending|descend)(?= ARROW)", "down"),
    ("up(?= against)", "COMPARE"),
    ("(up|down) (?:points?|face) ARROW", r"\1 ARROW"),
    ("ARROW (?:that |which )?(?:BE )?(?:points?|face|GO|going|<X>) (?:to )?(up|down)", r"\1 ARROW"),
    ("(?<!up )(?<!down )ARROW (up|down)(?! (?:by|one|<K>|from))", r"\1 ARROW"),
    ("(?:at least|SMALLEST of) (?:one|1)|(?:one|1) or MORE", "ANY"),
    ("BE left(?= [.?])", "remain"),  # which rows are left?
    (
        "COUNT (?:only|DIRECTLY)(?= data)|only COUNT"
        "|(?<=data CELLS )COUNT(?= [.,;])|COUNT(?= data CELLS only)",
        "",
    ),
    ("MISSING(?: <THING>)? (?:or MISSING )*(?:means|COUNT as|indicate|denote) (?:MISSING|not VALUE)", ""),
    ("COUNT as", "BE"),
    ("(?<=which )of (?:these |those )?2(?! (?:ROWS|COLUMNS))|(?:i )?DO not (?:need|want) VALUES", ""),
    ("catch up(?: with| to)?", "DIFFERENCE"),
    ("DO (?:we|i) not know(?= <C>)|(?:DO|need) to FILL in(?= (?:for |on )?<C>)", "MISSING"),
    ("(?:ANY )?(?:other than|not|but) white|(?:not|off) white", "HIGHLIGHT"),
    (r"than its AROUND(?= \?)", ""),
    ("(?<=, only )COLUMNS(?= with)", "which COLUMNS"),
    ("GO back(?= (?:one|<K>) COLUMNS?)", "GO left"),
    ("(?:in|for|DO) (?:<K>|one) minute|answer in one ROW", ""),
    ("(?<=DO )edge|edge out", "BETTER"),
    ("(?<=BE )floor(?= (?:of|for|in|on) <C>)", "SMALLEST VALUE"),
    ("(?<=BE )ceiling(?= (?:of|for|in|on) <C>)", "LARGEST VALUE"),
    ("(?<=VALUES )CELL in|(?<=CELLS )CELL in", "AROUND"),  # which numbers box it in
    ("<START>(?:IGNORE|MISSING(?: about)?|not mind) VALUES(?= (?:and|[,.;]))", ""),  # skip the numbers
    ("(?:hit|reach) (?:its )?ceiling(?! of)", "LARGEST"),
    ("(?:hit|reach) (?:its )?floor(?! of)", "SMALLEST"),
    (r"(?:come|amount) to(?: in ALL)?(?= \?)", "SUM"),
    ("COUNT(?= (?:up )?(?:SUM of|(?:<W> )*into SUM))", ""),  # tally them into a total
    ("SUM((?: <W>)*) UNSUPPORTED by (?:their |its )?(?:COUNT|NUMBER of (?:ROWS|VALUES|CELLS))", r"MEAN\1"),
    (r"<START>quantity(?= [.?])|quantity(?= \?)", "COUNT"),
    ("<START>cross of CELLS|(?<=what )flank|(?<=VALUES )flank|(?<=CELLS )flank", "AROUND"),
    ("(?:BE there|there BE) not at", "BE MISSING"),
    ("VALUE 1 , VALUE 2 (?:, )?(?:and )?VALUE 3", "top 3"),
    ("how close", "DIFFERENCE"),
    ("(?<=i )(?:COUNT|see|make it|got) <K>(?= (?:<W> )*but how many)", ""),  # I count two, but
    (
        "at (?:least|most)(?= as)|(?:cannot|can|to) be COMPARE"
        "|IGNORE (?:(?:its|their) own VALUES?|not ROWS?)",
        "",
    ),
    ("ALL of 4 COLUMNS|(?:ALL|4) COLUMNS(?= from)", "ALL side"),  # COLUMNS is also `directions`
    ("(?:(?<=they )|(?<=author ))(?:leave out|IGNORE)", "MISSING"),
)
_BEYOND_THE_DSL = (
    "what (?:percentage|percent|share|fraction)(?! points?)|(?:percentage|percent|share|fraction) of",
    "percent(?:age)? DIFFERENCE|how many times <THAN>|times as",
    rf"<START>(?:make|set|turn)(?= (?:<RC>|it|them|ALL) (?:<W> )*{_MARKUP} \.)",
    f"(?:<START>|(?<=you )|(?<=please ))make(?= (?!(?:me|list|sure|out|COUNT|SUM|RANK|TABLE|it clear) )"
    f"(?:(?:<RC>|<EXTREME>|<THING>|'s|ALL|in|on|of) )+{_MARKUP} [,.?])",
    f"<START>(?:please )?(?:strip|take|<X>) {_MARKUP}(?= off <R>)|<START>strip(?= {_MARKUP})",
    "<START>remove(?! (?:<W> )*(?:above|below|under|over|MORE|LESS))|<START>turn(?= <HUE> <THING> <HUE>)",
    "<START>when(?= (?:BE|DO) <R>)|<START>(?:what|which) TEXT(?= BE <R> (?:<W> )*in \\?)",
    "(?:most|least) (?:common|frequent|typical|often)|(?:distinct|unique) VALUES|relative (?:DIFFERENCE|gap)",
    "(?:what|which) unit|<START>(?:draw|erase|swap|define)(?! up)|meaning of|definition|half of|CELL root",
    "(?:as|in|into) (?:bar |pie |ROW )TABLE|<START>(?:please )?explain|explain (?:how|what)",
    "will be (?:<W> )*next|would (?:<W> )*be (?:if|with)",
)


def read_asides(scanner: Scanner, cues: Cues) -> None:
    cues.topic = next((match[0] for match in scanner.take("|".join(TOPICS))), None)
    is_computed = scanner.has("<EXTREME>|SUM|MEAN|COUNT|how many|<THAN>|above|below|over|under <N>")
    if is_computed and scanner.has("(?:(?:in|for|on|of) EACH|per) (?:COLUMN|GROUP)|(?:for EACH|per) ROW"):
        cues.doubts.append((FATAL, "it asks about each row or column in turn: ask about one at a time"))
    scanner.take(*_BEYOND_THE_DSL, leaving="UNSUPPORTED")
    scanner.rewrite(_IDIOMS)
    if not scanner.has("<EXTREME>|<THAN>|most|least|top"):
        choose = "(?:pick|choose|use|deploy|bet|GO with|GO for|prefer|take|select|recommend)"
        scanner.take(f"(?:should|would) (?:i|we|you) {choose}", leaving="BEST")
    if scanner.has("BEST|top") and scanner.take("(?:by|on|in) (?:sheer )?magnitude|(?<!RANK )by VALUE(?= ,)"):
        scanner.take("BEST", leaving="LARGEST")
    if scanner.has("<R>") and not scanner.has(_MARKUP, "FILL"):
        scanner.take("behind", leaving="WORSE")
    _read_rounding(scanner, cues)
    _read_polarity(scanner, cues)
    _read_exclusions(scanner, cues)


def _read_rounding(scanner: Scanner, cues: Cues) -> None:
    unit = "(?:decimal(?: STEP| points?| pt| TEXT)?|TEXT after (?:decimal point|decimal|point))"
    for match in scanner.take(
        rf"(?:to )?(\d+|one|single|not) {unit}",
        r"round (?:it |off )?to (\d) STEP",
        r"to (\d|one) STEP(?! (?:to|left|right|up|down|above|below))",
        "(?:to |as |nearest )+(integer|ALL(?= VALUE)|NTH:10|tenth|hundredth)(?: VALUE)?",
    ):
        cues.decimals = int(match[1]) if match[1].isdecimal() else _NAMED_DECIMALS[match[1]]
    for match in scanner.take(r"(?:round (?:it )?to|nearest) (?:nearest )?0?\.(0*1)"):
        cues.decimals = len(match[1])


def _read_polarity(scanner: Scanner, cues: Cues) -> None:
    """`Lower is better` says how to take `best`, and an arrow that is spoken of so is no markup."""
    stated = scanner.take(
        "(?P<arrow>(?:up|down) ARROW (?:<W> ){0,3}?)?(?P<way>MORE|LESS|high|low|up|down)"
        "(?: or (?:MORE|LESS))? "
        "(?:(?:VALUES? |<C> )?(?:BE|being|means|=|COUNT as) (?:BETTER|BEST|good)|BETTER)"
    )
    ways = {"down" if match["way"] in ("LESS", "low", "down") else "up" for match in stated}
    if len(ways) == 1 and not any(match["arrow"] or " or " in match[0] for match in stated):
        cues.polarity = ways.pop()
    scanner.take("(?:which|what) (?:direction|way) BE (?:BETTER|BEST|good)")
    scanner.take(r"(<C>) (?:\( )?(?:up|down) ARROW(?: \))?(?! <THING>)", leaving=r"\1")
    if not (stated or scanner.has("BEST|WORST|BETTER|WORSE|top|RANK|REALLY|<NTH>")):
        return
    place = "(?:shown |show )?(?:in|on|of|AROUND|next to|after|by) (?:its |that |this |ALL )?"
    going_by = (
        "(?:accord to|(?<!accompany )(?<!MARKED )(?<!follow )(?<!flank )by|per|given?|follow|mind|respect|use"
        "|consider|on|note|with respect to|regard|see|under|CHECK|take|from|judge|(?<=REALLY )with)"
    )
    scanner.take(
        f"(<C>) (?:'s|DO|BE) {_ARROW}(?! <THING>)",
        f"{_ARROW} {place}((?:<C> |COLUMN )*)(?:'s )?(?:HEADER|LABEL)",
        leaving=r"\1",
    )
    scanner.take(
        f"(?:HEADER|COLUMN) (?:'s |DO |with |show )?{_ARROW}(?! <THING>)",
        f"{going_by} (?:its |that |this )?(?:direction of )?ARROW(?! <THING>)",
        f"{_ARROW} (?:direction|say|tell|indicate|means|suggest|into (?:<X>|account)|in mind)",
        "direction of (?:its )?ARROW",
        rf"(?<=\( ){_ARROW}(?= \))|(?:it DO|there BE|it BE|note|mind|given) {_ARROW}(?! <THING>)",
    )


def _read_exclusions(scanner: Scanner, cues: Cues) -> None:
    """Headers and blanks are left out anyway; a named row is left out on request."""
    joined = "(?:, |and |or |not )*"
    not_data = f"{_NOT_DATA}(?: {joined}{_NOT_DATA})*"
    scanner.take(
        f"{LEAVE_OUT} {not_data}",
        f"<START>(?:and |but )?(?:not|without) {_HEADINGS}(?: {joined}{_HEADINGS})*",
        f"{not_data} (?:DO not COUNT|(?:BE |should be )?(?:IGNORE|not COUNT|not include|left out))"
        "(?= [.?,;)])",
    )
    for match in scanner.take(rf"(?:{LEAVE_OUT}|without|(?<=[(,] )not|but not) (?:ROW )?R(\d+)"):
        cues.left_out.append(int(match[1]))
