"""What a cell's printed text means: a number, no value, or other text."""

import re
from decimal import Decimal
from functools import lru_cache

_MISSING = re.compile(r"[-‐‑‒–—―−\s]*|n/a", re.IGNORECASE)
_NUMBER = r"(?P<sign>[-+−–]?) ?(?P<digits>(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)"
_PLAIN = re.compile(rf"{_NUMBER} ?%?(?: ?± ?\d*\.?\d+ ?%?)?", re.ASCII)
SUPERSCRIPTS = dict(zip("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻", strict=True))
_IN_LINE = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-")
_POWER = re.compile(
    r"(?:(?P<factor>[-−]?\d*\.?\d+) ?[×·x] ?)?(?P<base>10|2) ?(?P<exponent>[⁺⁻]?[⁰¹²³⁴-⁹]{1,3})"
)
_LEADING = re.compile(
    rf"[~≈<>$€£ ]*{_NUMBER}(?P<exponent>[eE][-+−]?\d{{1,3}})? ?(?P<unit>[kKMBGT]\b)?", re.ASCII
)
_UNIT_POWERS = {None: 0, "k": 3, "K": 3, "M": 6, "B": 9, "G": 9, "T": 12}


def is_missing(text: str) -> bool:
    """Whether the text is blank, a dash or N/A."""
    return _MISSING.fullmatch(text.strip()) is not None


@lru_cache(maxsize=4096)
def plain_number(text: str) -> Decimal | None:
    """The number of a cell that holds one number and at most a `%` and a `± x`, with its printed decimals."""
    match = _PLAIN.fullmatch(text.strip())
    return _signed(match) if match else None


def leading_number(text: str) -> Decimal | None:
    """The number that a cell starts with, scaled by its unit: `86M`, `1e-3`, `3×10⁻⁴`, `71.2 (+0.4)`."""
    if power := _POWER.match(text):
        factor = Decimal((power["factor"] or "1").replace("−", "-"))
        return factor * Decimal(power["base"]) ** int(power["exponent"].translate(_IN_LINE))
    match = _LEADING.match(text)
    if not match:
        return None
    exponent = int(match["exponent"][1:].replace("−", "-")) if match["exponent"] else 0
    return _signed(match).scaleb(exponent + _UNIT_POWERS[match["unit"]])


def decimals_of(number: Decimal) -> int:
    """How many decimals a number is printed with."""
    return max(0, -int(number.as_tuple().exponent))


def _signed(match: re.Match[str]) -> Decimal:
    return Decimal(("" if match["sign"] in "+" else "-") + match["digits"].replace(",", ""))
