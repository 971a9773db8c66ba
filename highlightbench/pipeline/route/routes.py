"""The routes, and a route's score: how well it accounts for the signs of a question."""

import math
from collections.abc import Mapping, Set
from dataclasses import dataclass

from ...subtasks import SUBTASKS, Subtask

# The share of its score that a route loses for a sign that it does not account for, and the sign in words.
_SIGNS = {
    "marks": (0.9, "a markup"),
    "missing": (0.9, "missing values"),
    "threshold": (0.9, "a threshold"),
    "move": (0.9, "a direction"),
    "function": (0.9, "a sum or mean"),
    "count": (0.9, "a count"),
    "around": (0.8, "neighbours"),
    "order": (0.8, "an extreme"),
    "ranking": (0.8, "a ranking"),
    "difference": (0.8, "a difference"),
    "heading": (0.8, "headers or labels"),
    "place": (0.8, "a place in a ranking"),
    "number": (0.7, "a number"),
    "comparative": (0.7, "more or less"),
    "many_rows": (0.7, "several rows"),
    "universal": (0.7, "all cells at once"),
    "yes_no": (0.6, "yes or no"),
    "which_column": (0.6, "asking for columns"),
    "two_rows": (0.6, "two rows"),
    "two_columns": (0.6, "several columns"),
    "compare": (0.6, "a comparison"),
    "cell": (0.4, "a named cell"),
    "elsewhere": (0.4, "a markup in another column"),
    "who": (0.3, "asking for rows"),
    "where": (0.3, "asking for a place"),
    "same_row": (0.3, "reading along a row"),
    "verify": (0.3, "checking a claim"),
    "merit": (0.1, "which way is better"),
}
# And for a sign that it expects in vain.
_ABSENT_COST = 0.8
_STRAY_COST = 0.3
_KINDS = {"comparative", "compare", "count", "difference", "around", "yes_no", "which_column", "universal"}
_KINDS_BESIDE_A_CELL = {"function", "missing", "order"}


@dataclass(frozen=True)
class Route:
    """A subtask, or a variation on one. It expects one sign from each set of `expects`."""

    subtask: Subtask
    expects: tuple[frozenset[str], ...]
    accounts_for: frozenset[str]
    keys: Mapping[str, str]
    # What must come down to one: `row`, `column`, `anchor` (a cell), `anchor_row`.
    single: frozenset[str]
    # Slots that the subtask needs and this route does without.
    waives: frozenset[str]

    @property
    def name(self) -> str:
        return self.subtask.name

    @property
    def is_presence(self) -> bool:
        return "present" in self.keys

    @property
    def has_anchor(self) -> bool:
        return not self.single.isdisjoint({"anchor", "anchor_row"})

    def score(self, signs: Set[str], has_its_keys: bool = False) -> float:
        """Keys say what kind of answer is wanted, so beside them a stray word for another kind costs less."""
        stray = _KINDS | (_KINDS_BESIDE_A_CELL if "cell" in signs else set()) if has_its_keys else set()
        left = (signs - self.accounts_for) & _SIGNS.keys()
        costs = (min(_SIGNS[sign][0], _STRAY_COST if sign in stray else 1) for sign in left)
        absent = sum(signs.isdisjoint(either) for either in self.expects)
        return math.prod(1 - cost for cost in costs) * (1 - _ABSENT_COST) ** absent

    def unexplained(self, signs: Set[str]) -> list[str]:
        """In words, the signs that count against this route."""
        left = signs - self.accounts_for
        return [words for sign, (cost, words) in _SIGNS.items() if sign in left and cost > 0.3]


def _route(subtask: str, expects: str, allows: str, single: str = "", waives: str = "", **keys: str) -> Route:
    alternatives = tuple(frozenset(either.split("|")) for either in expects.split())
    accounts_for = frozenset(allows.split()).union(*alternatives)
    parts = (frozenset(names.split()) for names in (single, waives))
    return Route(SUBTASKS[subtask], alternatives, accounts_for, keys or SUBTASKS[subtask].keys, *parts)


def _presence(markup: str, expects: str) -> Route:
    allows = "marks threshold number heading same_row"
    return _route(f"{markup}_presence", f"{expects} yes_no|cell", allows, "row column", "rows")


def _listing(expects: str, allows: str, **keys: str) -> Route:
    return _route("marked_value_listing", expects, f"{_LINES} {allows}", waives="marks", **keys)


_LINES = "two_rows many_rows two_columns"
_SCOPE = f"marks threshold {_LINES}"
_PLACED = "heading where same_row"
_RANKED = "marks threshold many_rows order comparative compare merit who same_row"

# Each has the signs that it expects, where either of `a|b` will do, and others that it allows.
# Of routes with one score, the first is taken.
ROUTES = (
    _route("cell_retrieval", "", "cell", "row column"),
    _listing("marks", "threshold heading"),
    _listing("row threshold", "marks"),
    _listing("row|column|two_rows all|listed", ""),
    _route("marker_counting", "count", f"{_SCOPE} {_PLACED} missing number who which_column", waives="marks"),
    _route(
        "marked_column_listing",
        "which_column marks|missing|threshold|number",
        f"{_SCOPE} {_PLACED}",
        waives="marks",
    ),
    _route("marked_column_listing", "row missing", "where", waives="marks"),
    _presence("bold", "bold"),
    _presence("underline", "underline"),
    _presence("highlight", "marks|threshold"),
    _route("highlight_presence", "number yes_no", "cell", "row column", "rows"),
    _route("value_filtering", "threshold", "marks two_rows many_rows who where same_row", "column", "column"),
    _listing("marks|number who", "same_row", rows="rows"),
    _listing("marks|number where", "threshold who which_column same_row", row="row", column="column"),
    _route("color_anchor_retrieval", "marks same_row|elsewhere|two_columns", "number", "column anchor_row"),
    _route("color_anchor_retrieval", "number same_row", "two_columns", "column anchor_row", "marks"),
    _route("neighbor_value_tracing", "move number", "marks cell same_row where who", "anchor"),
    _route("marker_anchor_neighbor", "move marks", "cell same_row where who", "anchor"),
    _route("marker_anchor_neighbor", "move cell", "same_row where", "row column", "marks"),
    _route("neighbor_indexing", "around", "cell where", "row column"),
    _route("neighbor_indexing", "around marks|number", "cell where", "anchor", "rows column"),
    _route(
        "pairwise_comparison",
        "two_rows difference|comparative|compare|order",
        "who yes_no verify merit same_row",
        "row column",
    ),
    _route(
        "pairwise_comparison",
        "row two_columns difference",
        "compare comparative yes_no",
        "row",
        difference="result",
    ),
    _route("best_selection", "merit column no_value", f"{_RANKED} place where", "column"),
    _route("extremum_reasoning", "order|comparative", f"{_RANKED} place where", "column"),
    _route("extremum_reasoning", "order two_columns anchor_column", f"{_RANKED} place", "column"),
    _route(
        "argmax_reasoning",
        "order|comparative wide",
        f"{_RANKED} {_LINES} place where which_column",
        waives="marks",
    ),
    _route("grouped_aggregation", "function", f"{_SCOPE} same_row who"),
    _route("rank_selection", "ranking", f"{_RANKED} two_rows", "column"),
    _route("column_missingness", "missing", f"{_LINES} who where marks", waives="column"),
    _route("cell_missingness", "missing|has_value cell|yes_no row", "", "row column", "column"),
    _route(
        "consistency_probing",
        "marks order|comparative|verify yes_no|verify",
        "cell merit same_row compare",
        "column anchor",
    ),
    _route("consistency_probing", "row order yes_no|verify", "cell merit", "row column", "marks"),
)
