"""Steps across the table."""

from ....table.plan import DIRECTIONS
from ..meaning import Comparison, Frame, Moves
from .frames import restrict


def move(
    direction: str | Comparison, count: str | None = None, unit: Frame | str | None = None
) -> Moves | None:
    """`down`, `two rows down`, `two rows lower`"""
    if isinstance(direction, Comparison):
        direction = {"above value": "up", "below value": "down"}.get(
            f"{direction.relation} {direction.by}", ""
        )
    along = "row" if direction in ("up", "down") else "column"
    is_across = isinstance(unit, Frame) and unit.is_line and unit.kind != along
    if not direction or is_across or (count and not (count.isdecimal() and int(count))):
        return None
    return (((direction,), int(count) if count else None),)


def counted_off(way: Moves, function: str) -> Moves | None:
    return way if function == "count" and way[0][1] else None


def around(count: str | None) -> Moves | None:
    return ((DIRECTIONS, None),) if count in (None, "4") else None


def moves(first: Moves, second: Moves, narrows: bool = False) -> Moves | None:
    """Steps that are counted follow each other, and bare directions are asked for side by side."""
    (ways, steps), (more, further) = first[-1], second[0]
    if DIRECTIONS in (ways, more) or ways == more:
        fewer = min(ways, more, key=len)
        ways = fewer if ways == more or (narrows and len(fewer) == 1) else DIRECTIONS
        return None if steps and further else (*first[:-1], (ways, steps or further), *second[1:])
    if further is None and steps in (None, 1):
        return (*first[:-1], (tuple(way for way in DIRECTIONS if way in ways + more), None), *second[1:])
    return first + second


def one_move(first: Moves, second: Moves) -> Moves | None:
    """`the left neighbour`. With no `and`, `right above` is not two directions."""
    (ways, steps), (more, further) = first[-1], second[0]
    differ = steps is None and ways not in (DIRECTIONS, more)
    return None if differ and (further or len(ways + more) < 3) else moves(first, second, narrows=True)


def moved(anchor: Frame | str, way: Moves) -> Frame | None:
    if isinstance(anchor, str):
        anchor = Frame(tests=(Comparison("equals", operand=anchor),))
    if anchor.is_computed or anchor.determiner not in (None, "any") or (anchor.pick and anchor.pick.sorts):
        return None
    is_a_line = anchor.is_bare and not (anchor.is_one("row") or (anchor.rows and anchor.columns))
    if anchor.is_line if anchor.is_blank else (anchor.asked or is_a_line):
        return None
    whole = moves(anchor.moves, way, narrows=True) if anchor.moves else way
    kind = anchor.kind if anchor.is_blank and len(way[0][0]) == 1 else ""
    return anchor.but(moves=whole, kind=kind, plural=False, size=None) if whole else None


def moved_from_there(way: Moves) -> Frame:
    return Frame(moves=way)


def found_at(noun: Frame, place: Frame) -> Frame | None:
    return restrict(noun, place) if place.moves and noun.is_blank else None
