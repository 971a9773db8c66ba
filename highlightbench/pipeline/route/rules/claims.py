"""Yes/no questions."""

from ..meaning import (
    CORRECT,
    EXISTS,
    MISSING,
    Comparison,
    Frame,
    Join,
    Mark,
    Not,
    Per,
    Pick,
    Test,
    With,
    is_markup,
    is_open,
    left_out_by,
)
from .frames import is_in_another_column, restrict


def claim(subject: Frame, test: Test) -> Frame | None:
    if subject.asked or subject.verdict or left_out_by(test):
        return None
    match test:
        case Comparison("equals", operand=Frame(pick=Pick()) as other):
            test = With(other)
        case Comparison(operand=Frame() as other) if (
            subject.columns and subject.is_line and is_in_another_column(other, subject)
        ):
            test = With(Frame(columns=other.columns, tests=(test,)))
    if isinstance(test, With) and (
        (test.frame.is_bare and not test.frame.quantity) or (test.frame.rows and not subject.rows)
    ):
        return None
    return (
        None
        if subject.is_computed and not isinstance(test, Comparison | Not | Join)
        else subject.but(verdict=test)
    )


def marked(subject: Frame, mark: Mark | str) -> Frame | None:
    return None if subject.is_blank else claim(subject, mark if isinstance(mark, Mark) else MISSING)


def marked_cell(cell: Frame, mark: Mark | str) -> Frame | None:
    return marked(cell, mark) if cell.is_bare and cell.rows and cell.columns else None


def is_the(subject: Frame, comparison: Comparison, test: Test) -> Frame | None:
    is_pick = isinstance(test, Pick) or (isinstance(test, With) and test.frame.pick)
    return claim(subject, test) if comparison.relation == "equals" and is_pick and subject.tests else None


def is_among(subject: Frame, others: Frame) -> Frame | None:
    fits = subject.is_one("row") and subject.is_bare and (others.pick or others.tests) and others.columns
    return claim(subject, With(others.but(kind=""))) if fits else None


def is_in(subject: Frame, named: Frame) -> Frame | None:
    is_described = not (
        subject.quantity or subject.is_bare or subject.rows or subject.asked or subject.is_computed
    )
    return (
        subject.but(verdict=With(named)) if is_described and named.rows and named.has_only("rows") else None
    )


def exists(frame: Frame) -> Frame | None:
    says_something = frame.per or not all(map(left_out_by, frame.tests))
    is_plain = frame.has_only("rows", "columns", "tests", "per") and not frame.asked
    return (
        frame.but(verdict=EXISTS)
        if says_something and is_plain and frame.determiner not in ("all", "every", "each")
        else None
    )


def none_exists(frame: Frame) -> Frame | None:
    if frame.is_bare:
        return frame.but(verdict=MISSING)
    return (found := exists(frame)) and found.but(quantity=Per("none"))


def has_value(frame: Frame, more: Frame | None = None) -> Frame | None:
    cell = restrict(frame, more) if more else frame
    return cell.but(verdict=Not(MISSING)) if cell and cell.is_bare and not cell.asked else None


def audit(frame: Frame) -> Frame | None:
    return claim(frame, CORRECT) if frame.tests and is_markup(*frame.tests) else None


def is_claim(frame: Frame) -> Frame | None:
    return frame if frame.verdict else None


def choice(frame: Frame) -> Frame | None:
    return frame.but(asked="which") if frame.either and any(map(is_open, frame.tests)) else None


def statement(claimed: Frame) -> Frame:
    return claimed.but(is_stated=True)
