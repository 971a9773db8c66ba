"""What to do with the cells: rank, compare, count, add up or average."""

from ..cues import FATAL, Cues
from .scanner import Rewrites, Scanner

_COMPARATIVES = {
    "MORE": "largest",
    "LESS": "smallest",
    "BETTER": "best",
    "WORSE": "worst",
    "EXCEED": "largest",
}
_SIZES = ("largest", "smallest")
_IDIOMS: Rewrites = (
    ("most|high(?= (?:VALUE|to|NTH:1))|how high(?= (?:DO|can) <C> (?:GO|get))", "LARGEST"),
    ("least|fewest|low(?= (?:VALUE|to|NTH:1))|how low(?= (?:DO|can) <C> (?:GO|get))", "SMALLEST"),
    ("(?:come )?NTH:1 (?:, )?NTH:2 (?:, )?(?:and )?NTH:3", "top 3"),
    ("(?:come )?NTH:1 (?:STEP )?and NTH:2|(?:top|BEST) and NTH:2(?: top| BEST)?", "top 2"),
    ("VALUE (?:one|1)(?= (?:in|on|for|at|by))|RANK (?:VALUE )?1", "top"),  # number one
    ("(?:come|finish|RANK|STEP|BE|dead|in) last|last STEP", "bottom"),
    (r"(?:from )?NTH:1 (?:to|through) NTH:(\d+)", r"top \1"),
    ("(?:STEP|RANK) (?:1|one) (?:to |through )?(<K>)", r"top \1"),
    ("NTH:1 (<K>) STEP", r"top \1"),
    ("next (<EXTREME>)", r"NTH:2 \1"),
)
_PLACES: Rewrites = (
    ("(?:come|finish|RANK|STEP|BE|in) (<NTH>)(?! (?:<EXTREME>|top|<K>))(?: STEP)?", r"\1 top"),
    ("(<NTH>) STEP", r"\1 top"),
)


def read_order(scanner: Scanner, cues: Cues) -> None:
    if scanner.has("(?:most|fewest|least) (?:@mark|@missing)(?! <C>)"):
        cues.doubts.append((FATAL, "it asks to rank by a count of cells, which I cannot do"))
    scanner.rewrite(_IDIOMS)
    sorting = _read_sorting(scanner)
    scanner.rewrite(_PLACES)
    for match in scanner.take(r"NTH:(\d+) (<EXTREME>|top)", leaving=r"\2"):
        cues.place = int(match[1])
    is_ranking = bool(scanner.take("RANK")) or sorting is not None
    # `Highest or lowest, as the arrow says`.
    scanner.take("LARGEST or SMALLEST|SMALLEST or LARGEST", leaving="BEST")
    extremes = [match[0].lower() for match in scanner.take("<EXTREME>", leaving="@order")]
    comparatives = [
        _COMPARATIVES[m[0]] for m in scanner.take("|".join(_COMPARATIVES), leaving="@comparative")
    ]
    ends = ["bottom" if m[0] == "bottom" else "top" for m in scanner.take("tops?|bottom", leaving="@order")]
    if set(_SIZES) <= {*extremes, sorting}:
        cues.doubts.append((FATAL, "it speaks of both the largest and the smallest: ask for one at a time"))
    if extremes:
        cues.order = _most_exact(extremes)
    elif sorting and ends != ["bottom"]:
        cues.order = sorting
    elif comparatives and (not ends or scanner.has("R1")):
        # `Subtract the smaller from the larger`.
        cues.order = "largest" if set(_SIZES) <= set(comparatives) else _most_exact(comparatives)
    elif ends:
        is_of_values = scanner.has("@order (?:<K> )?VALUES?") and not scanner.has("ROWS?|who")
        cues.order = _SIZES[ends[0] == "bottom"] if is_of_values else ends[0]
    if comparatives:
        cues.signs.add("comparative")
    if extremes or ends or is_ranking:
        cues.signs.add("order")
        counts = scanner.take("(?:NTH:1 )?(?<!than )(<K>)", leaving="@top")
        cues.top = int(counts[0][1]) if counts else None
    ranks_all = is_ranking and not (cues.top or cues.place) and (sorting or not (extremes or ends))
    if ranks_all or (cues.top or 0) > 1:
        cues.signs.add("ranking")


def _most_exact(orders: list[str]) -> str:
    """In `the best, that is the lowest`, the size decides."""
    return next((order for order in orders if order in _SIZES), orders[0])


def _read_sorting(scanner: Scanner) -> str | None:
    """The order in which to list: `from best to worst`, `lowest first`, `descending`."""
    scanner.rewrite(
        (("descending|decreasing|desc", "LARGEST NTH:1"), ("ascending|increasing|asc", "SMALLEST NTH:1"))
    )
    found = scanner.take(
        "(<EXTREME>) (?:VALUE )?(?:down |up )?to (?:<EXTREME>|high|low)",
        "(<EXTREME>) (?:<THING> |<C> )?(?:come )?NTH:1(?! <K>)",
        "(?:start|begin) (?:with|from|at) (?:very )?(<EXTREME>)",
    )
    return found[0][1].lower() if found else None


def read_comparison(scanner: Scanner, cues: Cues) -> None:
    by_how_much = (
        "(?:by|of) how (?:much|many(?: points| unit)?)|by what|how far|gap",
        "how (?:much|many(?: points)?)(?= (?:<C> )?(?:@comparative|DIFFERENCE))",
        "how (?:much|many points)(?= (?:<W> )*(?:by|between))",
    )
    if scanner.take(*(by_how_much if scanner.has("R1|C1") else ()), "DIFFERENCE"):
        cues.signs.add("difference")
    if scanner.take("COMPARE|against(?= <X>)") or (
        scanner.has("R1") and scanner.has("stack|fare|spread|against|<R> or <R>")
    ):
        cues.signs.add("compare")


def read_function(scanner: Scanner, cues: Cues) -> None:
    # `How many parameters does it have?` asks for a cell.
    if not scanner.has("ROWS|CELLS|VALUES"):
        of_a_row = "how many(?= <C> (?:(?:on|in) <C> )?(?:DO|BE|for) (?:<W> )*(?:ROW|one|who))"
        scanner.take(of_a_row, "(?<=and )how many(?= [.?])", leaving="what VALUE")
    if not scanner.has("@mark|@missing|@threshold"):
        scanner.take("how many (<C>)", "(<C>) COUNT", leaving=r"\1")
    # `The number of bold cells` is a count, and `the number of the bold cell` a value.
    is_of_one = scanner.has("<C>|@move|ROW|CELL|one") and not scanner.has(
        "CELLS|ROWS|COLUMNS|VALUES|ones|times|HEADER|LABEL",
        "NUMBER of (?:@mark|@missing) (?:in|on|for|under)",
    )
    counted = (
        "(?:data |<C> )?(?:@mark|@missing|CELLS|ROWS|COLUMNS|VALUES|(?:ROW |COLUMN )?(?:HEADER|LABEL)|times)"
    )
    if scanner.take(
        "how many|how often|COUNT|how much(?= (?:@mark )?(?:CELLS|ROWS|COLUMNS|VALUES))",
        "<START>(?:SUM )?NUMBER(?= (?:@mark|@missing)(?: CELLS| VALUES)? (?:[.?]|in))",
        *(() if is_of_one else (f"(?:NUMBER|amount|quantity) of(?= {counted})",)),
        leaving="@count",
    ):
        cues.signs.add("count")
    scanner.take("NUMBER", leaving="VALUE")
    lines = "@count (?:(?:of|these|DIFFERENCE|data|@mark|<R>) )*(ROWS|COLUMNS)(?! (?:LABEL|HEADER))"
    cues.counted = next((match[1].lower() for match in scanner.find(lines)), None)
    is_sum = scanner.take("SUM|altogether") and "count" not in cues.signs
    cues.function = (
        "mean" if scanner.take("MEAN|(?<=COLUMN )means|<START>means") else "sum" if is_sum else None
    )
