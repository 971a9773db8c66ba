"""The routes, and a route's score: how well it accounts for the signs of a question."""

import math
from collections.abc import Mapping, Set
from dataclasses import dataclass

from ...subtasks import SUBTASKS, Subtask

# The share of its score that a route loses for a sign that it does not account for.
_COSTS = {
    **dict.fromkeys(("marks", "missing", "threshold", "move", "function", "count"), 0.9),
    **dict.fromkeys(("around", "order", "ranking", "difference", "heading", "place"), 0.8),
    **dict.fromkeys(("number", "comparative", "many_rows", "universal"), 0.7),
    **dict.fromkeys(("yes_no", "which_column", "two_rows", "two_columns", "compare"), 0.6),
    **dict.fromkeys(("cell", "elsewhere"), 0.4),
    **dict.fromkeys(("who", "where", "same_row", "verify"), 0.3),
    "merit": 0.1,
}
_ABSENT_COST = 0.8
_SCOPE = "marks threshold two_rows many_rows two_columns"
_RANKED = "marks threshold many_rows order comparative compare merit who same_row place"


@dataclass(frozen=True)
class Route:
    """A subtask, or a variation on one. `expects` lists signs, of which `a|b` is met by either."""

    subtask: Subtask
    expects: tuple[frozenset[str], ...]
    accounts_for: frozenset[str]
    keys: Mapping[str, str]
    # Slots that the subtask needs and this route does without.
    waives: frozenset[str]
    # What must come down to one: `row`, `column`, `anchor` (one cell), `anchor_row`.
    single: frozenset[str]

    @property
    def name(self) -> str:
        return self.subtask.name

    def score(self, signs: Set[str]) -> float:
        unexplained = math.prod(1 - _COSTS.get(sign, 0) for sign in signs - self.accounts_for)
        return unexplained * (1 - _ABSENT_COST) ** sum(signs.isdisjoint(either) for either in self.expects)

    def unexplained(self, signs: Set[str]) -> list[str]:
        return sorted(sign for sign in signs - self.accounts_for if _COSTS.get(sign, 0) >= 0.3)


def _route(
    subtask: str, expects: str, allows: str, single: str = "", waives: str = "", **keys: str
) -> Route:
    alternatives = tuple(frozenset(either.split("|")) for either in expects.split())
    return Route(
        SUBTASKS[subtask],
        alternatives,
        frozenset(allows.split()).union(*alternatives),
        keys or SUBTASKS[subtask].keys,
        frozenset(waives.split()),
        frozenset(single.split()),
    )


def _presence(markup: str, expects: str) -> Route:
    allows = "marks threshold number heading same_row"
    return _route(f"{markup}_presence", f"{expects} yes_no|cell", allows, "row column", "rows")


# Of routes with one score, the first is taken.
ROUTES = (
    _route("cell_retrieval", "", "cell", "row column"),
    _route("marked_value_listing", "marks", f"{_SCOPE} heading"),
    _route("marked_value_listing", "row threshold", _SCOPE, waives="marks"),
    _route("marked_value_listing", "row|column|two_rows all|listed", "two_rows many_rows two_columns", waives="marks"),
    _route("marker_counting", "count", f"{_SCOPE} heading missing number who which_column same_row where elsewhere", waives="marks"),
    _route("marked_column_listing", "which_column marks|missing|threshold|number", f"{_SCOPE} heading where same_row", waives="marks"),
    _route("marked_column_listing", "row missing", "where", waives="marks"),
    _presence("bold", "bold"),
    _presence("underline", "underline"),
    _presence("highlight", "marks|threshold"),
    _route("highlight_presence", "number yes_no", "cell", "row column", "rows"),
    _route("value_filtering", "threshold", f"{_SCOPE} who where same_row", "column", "column"),
    _route("marked_value_listing", "marks|number who", "marks two_rows many_rows two_columns same_row", waives="marks", rows="rows"),
    _route("marked_value_listing", "marks|number where", f"{_SCOPE} who which_column same_row", waives="marks", row="row", column="column"),
    _route("color_anchor_retrieval", "marks same_row|elsewhere|two_columns", "", "column anchor_row"),
    _route("neighbor_value_tracing", "move number", "marks cell same_row where who", "anchor"),
    _route("marker_anchor_neighbor", "move marks", "cell same_row where who", "anchor"),
    _route("marker_anchor_neighbor", "move cell", "same_row where", "row column", "marks"),
    _route("neighbor_indexing", "around", "cell where", "row column"),
    _route("neighbor_indexing", "around marks|number", "cell where", "anchor", "rows column"),
    _route("pairwise_comparison", "two_rows difference|comparative|compare|order", "who yes_no verify merit same_row", "row column"),
    _route("pairwise_comparison", "row two_columns difference", "compare comparative yes_no", "row", "column", difference="result"),
    _route("best_selection", "merit column no_value", f"{_RANKED} where", "column"),
    _route("extremum_reasoning", "order|comparative", f"{_RANKED} where", "column"),
    _route("extremum_reasoning", "order two_columns anchor_column", _RANKED, "column"),
    _route("argmax_reasoning", "order|comparative wide", f"{_RANKED} where which_column two_rows two_columns", waives="marks"),
    _route("grouped_aggregation", "function", f"{_SCOPE} same_row who"),
    _route("rank_selection", "ranking", f"{_RANKED} two_rows".replace("place", ""), "column"),
    _route("column_missingness", "missing", "who where two_rows many_rows two_columns marks", waives="column"),
    _route("cell_missingness", "missing|has_value cell|yes_no row", "", "row column", "column"),
    _route("consistency_probing", "marks order|comparative|verify yes_no|verify", "cell merit same_row compare", "column anchor"),
    _route("consistency_probing", "row order yes_no|verify", "cell merit", "row column", "marks"),
)  # fmt: skip
