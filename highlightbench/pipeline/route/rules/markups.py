"""The markups that a question names, and whether data cells, headers or row labels bear them."""

import re

from ....table import Filter
from ..cues import FATAL, Cues, Mark
from .scanner import Rewrites, Scanner

_NEGATION = (
    "(?:(?P<no>not|without|MISSING|IGNORE|other than) "
    "(?:(?:in|BE|DO|ANY|with|been|TEXT|set|MARKED|shown|show|carry) )*)?"
)
_GLUE = r"(?:(?:in|with|BE|of|light|pale|dark|bright|COLOR|MARKED|CELLS?|VALUES?|\(|,) ){0,3}"
_HUE = r"HUE:(?P<hue>\w+)"
# A colour belongs to a highlight or to the text by the words beside it; with None, the table decides.
_COLORS = (
    (f"{_HUE} (?:COLOR )?HIGHLIGHT(?: COLOR)?", "highlight"),
    (f"(?<!HIGHLIGHT ){_HUE} (?:COLOR )?TEXT(?: COLOR)?", "color"),
    (f"HIGHLIGHT {_GLUE}{_HUE}(?: COLOR)?", "highlight"),
    (f"TEXT {_GLUE}{_HUE}(?: COLOR)?", "color"),
    (f"(?:COLOR (?:in |BE )?)?(?:light |pale |dark )?{_HUE}(?: COLOR)?", None),
    ("(?:COLOR )?HIGHLIGHT(?: (?:in |with )?(?:ANY |some )?COLOR(?! TEXT))?", "highlight"),
    ("COLOR TEXT|TEXT (?:in |BE |with )*(?:ANY |some )?COLOR", "color"),
    ("COLOR", None),
)
_PLACED = "(?:(?:DIRECTLY|appear|sit|show|BE|shown|TEXT|STEP|up|right|drawn|run|put|rule) )*"
_IDIOMS: Rewrites = (
    ("FILL|COLOR in(?= [.?,])|lit up|COLOR(?: <W>){0,2} behind(?: it| them)?", "HIGHLIGHT"),
    ("stand out", "MARKED"),
    # A verb that only asks to point out: `flag any model under 50`.
    ("<START>(?:MARKED|HIGHLIGHT)(?= (?:which|who|for me))|<START>MARKED(?= (?:ANY|ALL) ROWS?)", "list"),
    ("(?<=[,(] )(?:HUE:gray include|include HUE:gray)", ""),
    ("(HIGHLIGHT|BOLD|UNDERLINE|ARROW)((?: <W>)*) present or MISSING", r"\1\2"),
    ("(?:COLOR )?(?:other than|not|IGNORE|DIFFERENCE from) (?:in |plain )?black", "COLOR"),
    ("(?:of |in )?ANY COLOR(?: ,)? (?:or|include) HUE:gray(?: include)?|COLOR or HUE:gray", "COLOR"),
    ("(<N>) MARKED", r"\1"),  # the 50 mark
    # An arrow is beside its own value, which is no step to a neighbour.
    (
        f"(?<!of )(?<!to )ARROW {_PLACED}(?:next to|AROUND|after|by|alongside)(?! (?:<RC>|<N>|[.?]))",
        "ARROW with",
    ),
    ("HIGHLIGHT(?= (?:in|with|by|use|via) (?:BOLD|UNDERLINE|(?:up |down )?ARROW))", ""),
    ("HIGHLIGHT (?:with|in|by)(?= (?:<HUE> )?HIGHLIGHT)", ""),
)


def read_marks(scanner: Scanner, cues: Cues) -> None:
    _unify_wording(scanner, cues)
    if scanner.has("(?:what|which) (?:COLOR|MARKED)(?! (?:<THING>|TEXT))") and not scanner.has("<HUE>"):
        cues.doubts.append((FATAL, "it asks which markup a cell has, and I can only test for a given one"))
    marks = _colors(scanner)
    for match in scanner.take(f"{_NEGATION}(?:(?P<way>up|down) )?(?P<name>ARROW)", leaving="@mark"):
        marks.append(Mark(Filter("arrow", match["way"], bool(match["no"]))))
    for match in scanner.take(f"{_NEGATION}(?P<name>BOLD|UNDERLINE)", leaving="@mark"):
        marks.append(Mark(Filter(match["name"].lower(), None, bool(match["no"]))))
    if marks or scanner.has("MISSING"):
        scanner.take("MARKED")
    for match in scanner.take(f"{_NEGATION}MARKED", leaving="@mark"):
        marks.append(Mark(Filter("marked", None, bool(match["no"]))))
    cues.marks = [mark for mark in dict.fromkeys(marks) if not _is_repeated(mark.test, marks)]
    kinds = [mark.test.test for mark in cues.marks if not mark.test.negate]
    is_either = scanner.has("@mark (?:<THING> |TEXT )?(?:or|COMPARE) (?:in |with )?@mark")
    if len(kinds) > len(set(kinds)) or (len(kinds) > 1 and is_either):
        cues.doubts.append((FATAL, "it asks for one markup or another: ask for one at a time"))


def _unify_wording(scanner: Scanner, cues: Cues) -> None:
    is_polar = "present" in cues.signs or not scanner.has("what|which|who|how")
    if not scanner.has("BOLD|HIGHLIGHT|<HUE>|ARROW|<N>|UNDERLINE"):
        # `With a line under it`: a line is otherwise a row.
        line_under = f"(?:ROW|rule|bar|stroke) {_PLACED}(?:under|below)(?: it| them)?"
        scanner.take(
            f"((?:with|DO|there|got|drawn|put|ANY|horizontal|short)(?: <RC>)*) {line_under}",
            leaving=r"\1 UNDERLINE",
        )
        if is_polar and (scanner.has("<START>BE|yes or not") or "present" in cues.signs):
            scanner.take(line_under, leaving="UNDERLINE")
    if not scanner.has("<HUE>|COLOR"):
        scanner.take("FILL(?: in| out)?" if scanner.has("MISSING") else "FILL (?:in|out)", leaving="report")
        if "present" not in cues.signs and not scanner.has("BOLD|UNDERLINE|HIGHLIGHT|HEADER|LABEL"):
            scanner.take("(?<=BE not )FILL", leaving="report")
    scanner.take("(?<=that )FILL(?= (?:CELL|ROW|COLUMN|<RC>))")
    if scanner.has("HIGHLIGHT"):
        # Whatever the colour.
        scanner.take("(?:, what|not <X>(?: what| which)?|regard of|<X> of|IGNORE) COLOR(?= [.?,)])")
    if scanner.has("HEADER|COLUMNS?"):
        scanner.take("(?:below|under) them")
    scanner.rewrite(_IDIOMS)
    if is_polar and ("present" in cues.signs or scanner.has("<START>(?:BE|DO|ANY|can)")):
        # Any shading under it?
        behind = f"(?:<X> )?{_PLACED}(?:under|below|AROUND)(?! (?:<N>|[.?]))"
        scanner.take(f"(HIGHLIGHT|COLOR|<HUE>|UNDERLINE)(?: COLOR)? {behind}", leaving=r"\1 on")


def _colors(scanner: Scanner) -> list[Mark]:
    marks: list[Mark] = []
    for pattern, markup in _COLORS:
        for match in scanner.take(f"{_NEGATION}(?:{pattern})", leaving="@mark"):
            hue = match.groupdict().get("hue")
            of_a_box = re.match(" (CELL|ROW|COLUMN|HEADER)", match.string[match.end() :])
            if markup or hue or not marks:
                likelier = "highlight" if of_a_box else "color"
                marks.append(Mark(Filter(markup or likelier, hue, bool(match["no"])), either=not markup))
    return marks


def _is_repeated(test: Filter, marks: list[Mark]) -> bool:
    """`Bold or not bold?` and `highlighted, with a yellow fill` each name one markup."""
    others = [mark.test for mark in marks if mark.test.test == test.test and mark.test != test]
    is_denial = test.negate and any(other.argument == test.argument for other in others)
    return is_denial or (test.argument is None and any(other.argument for other in others))


_HEADING = "(?:HEADER|LABEL)"
_HEADINGS_AS_ANSWERS: Rewrites = (
    ("(?:under|below) (?:which|what) (?:COLUMN )?HEADER", "which COLUMNS"),
    ("(?:which|what) (?:COLUMN )?HEADER(?= (?:<W> )*@mark <THING> (?:under|below))", "which COLUMNS"),
    ("(?:under|below) (<C>) HEADER|under (?:COLUMN )?HEADER (<C>)", r"\1\2"),
    ("(?:<START>|(?<=and )|(?<=please )|(?<=you ))LABEL(?! (?:of|in|for|with|BE|@mark|<R>|that) )", "list"),
    (  # just the column names, please
        f"(?:DIRECTLY|only|give|me|need|want|their|its|by) (?:(ROW|COLUMN) )?{_HEADING}"
        "(?= (?:please|only|where|[.?,)]))",
        r"which \1",
    ),
    (  # headers that have a purple cell
        f"(?:COLUMN )?{_HEADING}(?= (?:that |which |whose COLUMN )?(?:DO|contain|with|over|above) "
        "(?:ANY |one )?@mark (?:data )?<THING>)",
        "COLUMNS",
    ),
)


def read_region(scanner: Scanner, cues: Cues) -> None:
    """A header or label bears the markup, unless it is only pointed to or asked for."""
    if not scanner.has("@mark"):
        return
    if scanner.has("ROW LABEL <R>") and not scanner.has("<C>"):
        cues.region = "label"
        return
    scanner.rewrite(_HEADINGS_AS_ANSWERS)
    is_of_data = scanner.has(
        "@order|@threshold|@move|@missing|data CELLS?",
        f"{_HEADING} of (?:ALL |those |ANY )?(?:COLUMNS?|ROWS) (?:with|that|where|which|contain|in which)",
        f"@mark (?:CELLS?|VALUES?)(?! (?:in|of|among) (?:ROW |COLUMN )?{_HEADING})",
    )
    is_near = scanner.has(
        f"@mark (?:<W> )*{_HEADING}", f"{_HEADING} (?:<W> )*(?:[.?] (?:BE|DO|@count|which) (?:<W> )*)?@mark"
    )
    if is_of_data or not is_near:
        return
    if scanner.has(f"ROWS? (?:'s )?{_HEADING}") or not scanner.has("COLUMNS? (?:'s )?LABEL|<C>|HEADER"):
        cues.region = "label"
    elif scanner.has("HEADER|(?:COLUMNS?|<C>) (?:'s )?LABEL") and not (
        scanner.has("<R>") and scanner.has("<C>")
    ):
        cues.region = "header"
