"""Rules for the phrases that say what to do with the cells: move, rank, aggregate, and what to tell."""

from collections.abc import Container

from .cues import Cues, Scanner

_WAY = "(?:up|down|left|right|above|below)"
_DIRECTIONS = {"above": "up", "below": "down"}
_STRIDE = r"(?:ROWS?|COLUMNS?|CELLS?|STEP|VALUES?|level|times)"
_PHRASAL_VERBS = (
    r"(look|SUM|show|pull|bring|come|end|make|COUNT|turn|give|round|pick|set|call|stack|REALLY|hold|MARKED|COLUMN)"
    r"(?: (?:it|them|those|these|ALL|that))? up|(write|note|put|EXCEED|run|round|look|read|<X>)(?: it| them)? down(?! (?:by|one|<K>|from))"
)
_COMPARATIVES = {"MORE": "largest", "LESS": "smallest", "BETTER": "best", "WORSE": "worst", "EXCEED": "largest"}


def read_positions(scanner: Scanner, cues: Cues) -> None:
    """`The last row`, `column 3`."""
    ends = {"last": -1, "final": -1, "bottom": -1, "bottommost": -1, "rightmost": -1, "top": 1, "topmost": 1, "leftmost": 1}
    for noun in ("ROW", "COLUMN"):
        # `The top method` is the best one.
        words = "|".join(word for word in ends if word not in ("top", "bottom") or not scanner.has("<C>"))
        not_a_step = rf"(?! (?:to |its |on )*{_WAY})"
        for match in scanner.take(rf"NTH:(\d+) (?:to |from )?last (?:data )?{noun}", "@position"):
            cues.positions.append((noun.lower(), -int(match[1])))
        for match in scanner.take(rf"(?:NTH:(\d+)|({words})) (?:data )?{noun}{not_a_step}", "@position"):
            cues.positions.append((noun.lower(), int(match[1]) if match[1] else ends[match[2]]))
        if not scanner.has(rf"top|bottom|<EXTREME>|{_WAY}"):
            for match in scanner.take(rf"{noun} (?:VALUE )?(<K>)", "@position"):
                cues.positions.append((noun.lower(), int(match[1])))


def mark_steps_from_values(scanner: Scanner, cues: Cues, values: Container[str]) -> None:
    """`The cell below 40.2` is a step and `the cells below 40.2` a threshold: only the second may stay `below`."""
    for match in scanner.find(r"(?:above|below|under|over)(?: VALUE)? (<N>)"):
        before = Scanner(scanner.text[: match.start()].split()[-6:])
        is_close = before.has(rf"(?:DIRECTLY|right|STEP|AROUND|(?:one|<K>) {_STRIDE}|(?<!which )one|<K>|CELL|sit|lie) \.")
        is_single = before.has(r"VALUE|CELL|what BE|what come|BE \.") and not scanner.has("ROWS?|who|VALUES|CELLS|ANY|ALL|ones|COUNT|many|<R>|SUM|MEAN")
        is_bare = not scanner.has("<C>|ROWS?|who|VALUES|CELLS|ANY|ALL|ones|COUNT|many|<R>|@mark|SUM|MEAN")
        wants_rows = "who" in cues.signs
        if "value" in cues.signs or (not wants_rows and (is_close or (match[1] in values and (is_single or is_bare)))):
            way = "up" if match[0].startswith(("above", "over")) else "down"
            scanner.text = scanner.text.replace(f" {match[0]} ", f" {way} from {match[1]} ", 1)


def read_moves(scanner: Scanner, cues: Cues) -> None:
    scanner.take(_PHRASAL_VERBS, r"\1\2")
    if scanner.has("SUM|MEAN"):
        scanner.take(r"up(?= [.?,]| (?:for|in|and|to|together)| <C>)")
    scanner.take(r"(?<!left )right(?= (?:above|below|under|over|up from|down from|on top|next|after|before|AROUND to|now|away) )", "DIRECTLY")
    scanner.take(r"on top of|(?<=DIRECTLY )over(?! to)|MORE up", "up")
    scanner.take(r"(?<=VALUE )over(?= @mark)|(?<=CELL )over(?= @mark)|(?<=sit )over|(?<=BE )over(?= @mark)", "up")
    scanner.take(r"LESS down", "down")
    scanner.take(rf"((?:one|<K>) (?:ROWS?|CELLS?|STEP)) MORE", r"\1 up")
    scanner.take(rf"((?:one|<K>) (?:ROWS?|CELLS?|STEP)) LESS", r"\1 down")
    scanner.take(r"under(?= (?:it|that|this|@mark|(?:only |one |single )?<THING>|<R>))|(?<=DIRECTLY )under|under(?= [.?,])", "down")
    scanner.take(r"(?:above|below) (?=(?:<C> )?HEADER)(<C>|HEADER)", r"\1")
    scanner.take(r"next ROW(?! (?:up|down|above|below))|(?:follow ROW|ROW after)", "ROW down")
    scanner.take(r"(?:previous|precede|prior) ROW|ROW before", "ROW up")
    scanner.take(r"next (?:COLUMN|CELL(?= over))(?: over)?(?! (?:to|on|left|right))|follow COLUMN|COLUMNS? after", "COLUMN right")
    scanner.take(r"(?:previous|precede|prior) COLUMN|COLUMNS? before", "COLUMN left")
    if not scanner.has(_WAY):
        vertical = scanner.has("same COLUMN|its COLUMN")
        scanner.take(r"(?:come|DIRECTLY|<THING>|STEP|what BE) after|(?:what|VALUE|CELL|DIRECTLY) follow", "STEP down" if vertical else "STEP right")
        scanner.take(r"(?:come|DIRECTLY|<THING>|STEP|what BE) before|(?:what|VALUE|CELL|DIRECTLY) precede", "STEP up" if vertical else "STEP left")
    _tell_right_from_correct(scanner)
    scanner.take(r"(?:from )?(?:top to bottom|left to right|top down)")
    ways = {_DIRECTIONS.get(match[0], match[0]) for match in scanner.find(_WAY)}
    all_sides = r"(?:ALL|4|both|either) (?:4 )?(?:side|direction|way)"
    if len(ways) > 2 or ways in ({"up", "down"}, {"left", "right"}) or (not ways and scanner.has(rf"AROUND|next to|{all_sides}")):
        scanner.take(rf"(?:ALL )?4|one STEP|1 {_STRIDE}|{_WAY}|AROUND|{all_sides}")
        cues.signs.add("around")
        return
    scanner.take("twice", "2 STEP")
    between = r"(?: (?:further|over|DIRECTLY|to|its|on|at|GO|away|along|toward|across|back))*"
    for pattern in (
        rf"(?P<way>{_WAY}) (?:by )?(?P<steps><K>) {_STRIDE}(?!{between} {_WAY})",
        rf"(?:NTH:)?(?P<steps><K>) {_STRIDE}{between} (?P<way>{_WAY})",
        rf"(?P<way>{_WAY}) by (?P<steps><K>)",
        rf"(?<!from )(?<!at )(?<!of )(?<!VALUE )(?P<steps>\d){between} (?P<way>{_WAY})",
        r"(?P<way>up|down|left|right) (?P<steps>\d)",
        rf"(?P<way>{_WAY})(?P<steps>)",
    ):
        for match in scanner.take(pattern, "@move"):
            way, steps = _DIRECTIONS.get(match["way"], match["way"]), int(match["steps"] or 1)
            if way not in dict(cues.moves):
                cues.moves.append((way, steps))
    if cues.moves:
        scanner.take("AROUND|COUNT|next")
        if len(cues.moves) == 1 and (apart := scanner.take(rf"(<K>) {_STRIDE}")):
            cues.moves = [(cues.moves[0][0], int(apart[0][1]))]


def _tell_right_from_correct(scanner: Scanner) -> None:
    if scanner.has("left|up|down|above|below") and not scanner.has(r", right \?"):
        return
    if not scanner.has("@mark|<N>"):
        scanner.take(r"(?<!to )(?<!on )(?<!its )right(?= [.?])", "CHECK")
    spatial_before = rf"(?:to|on|at|its|'s|DIRECTLY|GO|one|<N>|{_STRIDE}|AROUND|@mark ,)"
    scanner.take(rf"({spatial_before}) right(?! (?:one|CELL|VALUE|ROW) )", r"\1 RIGHT")
    scanner.take(r"right(?= (?:of|from|AROUND|hand|side|by|<K>|one (?:STEP|CELL|COLUMN|from)))", "RIGHT")
    scanner.take(r", right(?= [.?])", "CHECK")
    scanner.take("right", "REALLY")
    scanner.take("RIGHT", "right")


def read_order(scanner: Scanner, cues: Cues) -> None:
    if scanner.has(r"(?:most|fewest|least) (?:@mark|@missing)(?! <C>)"):
        cues.doubts.append((0.9, "it asks to rank by a count of cells, which I cannot do"))
    scanner.take("most|high(?= (?:VALUE|to|NTH:1))|how high(?= (?:DO|can) <C> (?:GO|get))", "LARGEST")
    scanner.take("least|fewest|low(?= (?:VALUE|to|NTH:1))|how low(?= (?:DO|can) <C> (?:GO|get))", "SMALLEST")
    scanner.take("runner up|runner", "NTH:2 top")
    scanner.take("podium|(?:come )?NTH:1 (?:, )?NTH:2 (?:, )?(?:and )?NTH:3", "top 3")
    scanner.take("(?:come )?NTH:1 (?:STEP )?and NTH:2|(?:top|BEST) and NTH:2(?: top| BEST)?", "top 2")
    scanner.take(r"(?:VALUE|not) (?:one|1)(?= (?:in|on|for|at|by) )(?<!not one)|RANK (?:VALUE )?1", "top")
    scanner.take(r"(?:come|finish|RANK|STEP|BE|dead|in) last|last STEP", "bottom")
    sorting = _read_sorting(scanner)
    for match in scanner.take(r"(?:come|finish|RANK|STEP|BE|in) NTH:(\d+)(?! (?:<EXTREME>|top|<K>))|NTH:(\d+) STEP", "top"):
        cues.place = int(match[1] or match[2])
    for match in scanner.take(r"NTH:(\d+) (<EXTREME>|top)", r"\2"):
        cues.place = int(match[1])
    for match in scanner.take(r"next (<EXTREME>)", r"\1"):
        cues.place = 2
    is_ranking = bool(scanner.take("RANK")) or sorting is not None
    stated = [match[0] for match in scanner.take("<EXTREME>", "@order")]
    sizes = {word for word in stated if word in ("LARGEST", "SMALLEST")}
    comparatives = [match[0] for match in scanner.take("|".join(_COMPARATIVES), "@comparative")]
    ends = [match[0] for match in scanner.take("top|tops|bottom", "@order")]
    if len(sizes) == 2 and len(stated) == 2:
        if scanner.has("@order or @order"):
            stated, sizes = ["BEST"], set()
        else:
            cues.doubts.append((0.9, "it asks for both the largest and the smallest: ask for one at a time"))
    if stated:
        cues.order = (min(sizes) if len(sizes) == 1 else stated[0]).lower()
    elif sorting and not (ends and ends[0] == "bottom"):
        cues.order = sorting
    elif comparatives and (not ends or scanner.has("R1")):
        # In `who is better, and by how much more?`, and in `better, that is, lower`.
        sized = [word for word in comparatives if word in ("MORE", "LESS")]
        cues.order = _COMPARATIVES[(sized or comparatives)[0]] if len(set(sized)) < 2 else _COMPARATIVES[sized[0]]
    elif ends:
        cues.order = "bottom" if ends[0] == "bottom" else "top"
        if scanner.has(r"@order (?:<K> )?VALUES?") and not scanner.has("ROWS?|who"):
            cues.order = "smallest" if ends[0] == "bottom" else "largest"
    if stated or ends or is_ranking:
        cues.signs.add("order")
        counts = scanner.take(r"(?:NTH:1 )?(?<!than )(<K>)(?! %)", "@top")
        cues.top = int(counts[0][1]) if counts else None
    cues.signs |= {"comparative"} if comparatives else set()
    is_list = cues.top is not None and cues.top > 1
    if is_list or (is_ranking and cues.top is None and cues.place is None and (sorting or not (stated or ends))):
        cues.signs.add("ranking")


def _read_sorting(scanner: Scanner) -> str | None:
    """The order in which to list: `from best to worst`, `lowest first`, `descending`."""
    found = [
        *scanner.take(r"(<EXTREME>) (?:VALUE )?(?:down |up )?to (?:<EXTREME>|high|low)"),
        *scanner.take(r"(<EXTREME>) (?:<THING> |<C> )?NTH:1(?! <K>)"),
        *scanner.take(r"(?:start|begin) (?:with|from|at) (<EXTREME>)"),
    ]
    if found:
        return found[0][1].lower()
    if scanner.take("descending|decreasing|desc"):
        return "largest"
    return "smallest" if scanner.take("ascending|increasing|asc") else None


def read_function(scanner: Scanner, cues: Cues) -> None:
    by_how_much = r"(?:by|of) how (?:much|many(?: points)?)|how (?:much|far|many points)(?= (?:<C> )?(?:@comparative|DIFFERENCE))|by what|how far|how many(?= @comparative)"
    if scanner.has("R1|C1") and scanner.take(rf"{by_how_much}|gap|DIFFERENCE|how (?:much|many points)(?=.* by )"):
        cues.signs.add("difference")
    elif scanner.take("DIFFERENCE"):
        cues.signs.add("difference")
    if scanner.take("COMPARE") or (scanner.has("R1") and scanner.take("stack|fare|spread|HEADER to HEADER")):
        cues.signs.add("compare")
    has_condition = scanner.has("@mark|@missing|@threshold")
    # `How many parameters does it have?` asks for a cell.
    scanner.take(r"how many(?= <C> (?:DO|BE|for) (?!there)(?:<W> )*(?:ROW|one|who))|(?<=and )how many(?= [.?])" if not scanner.has("ROWS|CELLS|VALUES") else "(?!)", "what VALUE")
    if not has_condition:
        scanner.take(r"(?:how many|VALUE of) (<C>)|(<C>) COUNT", r"\1\2")
    counted = r"(?:data |<C> )?(?:@mark|@missing|CELLS|ROWS|COLUMNS|VALUES|(?:ROW |COLUMN )?(?:HEADER|LABEL)|times)"
    is_plural = scanner.has(r"CELLS|ROWS|COLUMNS|VALUES|ones|times|HEADER|LABEL") or not scanner.has("<C>|@move|ROW|CELL|one")
    scanner.take(r"<START>(?:SUM )?NUMBER(?= (?:@mark|@missing)(?: CELLS| VALUES)? (?:[.?]|in))", "COUNT")
    if is_plural or scanner.has("NUMBER of (?:@mark|@missing) (?:in|on|for|under)"):
        scanner.take(rf"(?:NUMBER|amount) of(?= {counted})", "COUNT")
    if scanner.take("how many|how often|COUNT", "@count") or "count" in cues.signs:
        cues.signs.add("count")
        scanner.take("SUM")
        for lines in scanner.find(r"@count (?:(?:of|these|DIFFERENCE|data|@mark|<R>) )*(ROWS|COLUMNS)(?! (?:LABEL|HEADER))"):
            cues.counted = lines[1].lower()
    scanner.take("NUMBER", "VALUE")
    if scanner.take("MEAN|means"):
        cues.function = "mean"
        scanner.take("SUM")
    elif scanner.take("SUM|altogether"):
        cues.function = "sum"


def read_ask(scanner: Scanner, cues: Cues) -> None:
    """What kind of thing the answer is."""
    signs = cues.signs
    adjectives = r"(?:(?:of|these|those|data|<K>|@top|@mark|@order|<C>|<R>|<X>|ALL|BE|only|other) ){0,3}"
    request = r"(?:which|what|list|LABEL|give|show|report|identify|find|tell me|return|ALL|ANY|select|pick|need|want|me)"
    if scanner.has(rf"who|whose|{request} {adjectives}ROWS?(?! (?:LABEL|HEADER|<R>|called))|<START>{adjectives}ROWS"):
        signs.add("who")
    in_scope = r"(?<!across )(?<!over )(?<!in )(?<!of )"
    if scanner.has(rf"(?:which|what) {adjectives}(?:COLUMNS?|HEADER(?= (?:DO|contain)))|{in_scope}{request} {adjectives}COLUMNS|each COLUMN (?:that|with|where|which|in which)|ALL COLUMN (?:that|with|where|which|in which|contain)|<START>(?:ROWS? (?:and|,) )?COLUMNS|(?:LABEL|HEADER) of (?:ALL )?COLUMNS") and not scanner.has(rf"what BE {adjectives}<C> COLUMN|what <C> COLUMN"):
        signs.add("which_column")
    if scanner.has(r"<START>where|(?:me|know|say|show|out|and) where|where BE|(?<!ROW )(?<!ROWS )(?<!COLUMNS )where (?:DO|can)|(?:which|what) (?:@mark |data )?CELL (?:<W> )*@order|(?:its|give|what|which) STEP|STEP of|ROW (?:and |, |\+ )?(?:which |what |its )?COLUMN|where (?:of|[?.])"):
        signs.add("where")
    if scanner.has(r"(?:what|which|its|their|give|and|with) (?:BE |that )?(?:@order |@mark |<C> )*VALUES?|how (?:much|high|low|good|big)|(?:and|,) what (?:BE|DO)") or not scanner.has("who|ROWS?|which|one") and not signs & {"who", "where"}:
        signs.add("value")
    if scanner.has("CELLS|VALUES|ROWS|ones|ALL|ANY|list|those"):
        signs.add("plural")
    if scanner.has("(?<!BE )(?<!at )ALL|list|VALUES|(?:show|give|read|print) (?:me )?(?:(?:ROW|COLUMN) (?:for |of )?[RC]\\d+|[RC]\\d+ (?:'s )?(?:ROW|COLUMN))"):
        signs.add("all")
    if scanner.has("(?:in|on|under|for|within) (?:COLUMN )?<C>|<C> (?:COLUMN )?(?:DO|contain)|DO (?:COLUMN )?<C>"):
        signs.add("in_column")
    if scanner.has("ALL|TABLE"):
        signs.add("whole")
    if scanner.has("(?<!at )ALL|both"):
        signs.add("universal")
    if scanner.has(r"[RC]\d+ (?:COLUMN |ROW )?(?:, )?(?:and|,|or) (?:for |on |in |COLUMN |ROW )?[RC]\d+") and scanner.has("R1|C1"):
        signs.add("listed")
    if scanner.has("<R> or <R>"):
        signs.add("compare")
    # A question word inside a yes-or-no question opens nothing: `Does it match who is best?`
    embedded = r"<START>(?:BE|DO)(?! (?:you|u|it possible)) (?:[^ .?;:,]+ )*?(?<!and )(?:who|which|what)"
    is_open = scanner.has(r"who|(?<!CELL , )(?<!VALUE , )(?<!CELL )(?<!VALUE )which|what|how|list") or "count" in signs
    if scanner.has(embedded) and scanner.has("@mark") and scanner.has("@order|@comparative|REALLY") and not scanner.has(r"<START>(?:who|which|what)"):
        is_open = False
        signs -= {"who", "where", "which_column"}
    opener = r"<START>(?:(?:so|and|but|ok|okay|hey|hi|also|now|then|please|DIRECTLY|quick) )*(?:BE|DO|would it|can (?:it|we say))(?! (?:you|u|i|it possible|not|me))"
    if not is_open and scanner.has(rf"{opener}|CHECK|(?:me|know|see|wonder|say|sure|out|ask|curious|decide|determine) if|yes or not|REALLY or false|BE (?:it|that|they) \?"):
        signs.add("yes_no")
        # `Check its AP` asks for the value, and `is its AP good?` does not.
        signs |= {"polar"} if scanner.has(rf"{opener}|if|CHECK (?:<W> )*BE") else set()
    if not is_open and scanner.has(r"REALLY|should|suppose|CHECK @mark (?:in|on|for|of) (?:COLUMN )?<C>(?: COLUMN)? [.?]|@mark (?:<W> )*(?:BE|=|also) (?:<W> )?@order|@order (?:<W> )*(?:BE|=) (?:<W> )?@mark \?|@mark (?:one |VALUE |CELL )?(?:<C> )?@order"):
        signs.add("verify")
    if scanner.has(r"<START>(?:BE|DO) (?:<W> )*(?:there|ANY)") and not is_open:
        signs.add("exists")


def read_region(scanner: Scanner, cues: Cues) -> None:
    """Whether the marked things are headers or row labels. A header that is only pointed to is not."""
    if not scanner.has("@mark"):
        return
    scanner.take(r"(?:under|below) (?:which|what) (?:COLUMN )?HEADER|(?:which|what) (?:COLUMN )?HEADER(?= (?:<W> )*@mark <THING> (?:under|below))", "which COLUMNS")
    scanner.take(r"(?:under|below) (<C>) HEADER|under (?:COLUMN )?HEADER (<C>)", r"\1\2")
    scanner.take(r"(?:<START>|(?<=and )|(?<=please )|(?<=you ))LABEL(?! (?:of|in|for|with|BE|@mark|<R>|that) )", "list")
    scanner.take(r"(?:DIRECTLY|only|give|me|need|want|their|its|by) (?:ROW |COLUMN )?(?:LABEL|HEADER)(?= (?:please |only )?[.?,)])")
    if scanner.has("@order|@threshold|@move|@missing") or scanner.has(r"(?:LABEL|HEADER) of (?:ALL |each )?(?:COLUMNS?|ROWS) (?:with|that|where|which|contain|in which)"):
        return
    if scanner.take(r"(?:COLUMN )?(?:HEADER|LABEL)(?= (?:that |which |whose COLUMN )?(?:DO|contain|with|over|above) (?:ANY |one )?@mark (?:data )?<THING>)", "COLUMNS"):
        return
    if scanner.has(r"@mark (?:data )?(?:CELLS?|VALUES?)(?! (?:in|of|among) (?:ROW |COLUMN )?(?:HEADER|LABEL))|data CELLS?"):
        return
    if not scanner.has(r"@mark (?:<W> )*(?:HEADER|LABEL)|(?:HEADER|LABEL) (?:<W> )*(?:[.?] (?:BE|DO|how many|@count|which) (?:<W> )*)?@mark"):
        return
    if scanner.has(r"ROWS? (?:'s )?(?:HEADER|LABEL)") or (scanner.has("LABEL") and not scanner.has(r"COLUMNS? (?:'s )?LABEL|<C>|HEADER")):
        cues.region = "label"
    elif scanner.has(r"HEADER|COLUMNS? (?:'s )?LABEL|<C> (?:'s )?LABEL") and not (scanner.has("<R>") and scanner.has("<C>")):
        cues.region = "header"
