"""Plans each table's questions before the table is invented, so that a split has no lopsided part."""

from random import Random

from ...subtasks import SUBTASKS
from ...table import MARKUPS
from .invent import Needs
from .staging import Order

_OWN_KIND = {f"{kind}_presence": kind for kind in ("highlight", "underline", "bold")}
_KINDS = {
    "color_anchor_retrieval": ("highlight", "color"),
    "consistency_probing": ("highlight", "underline", "bold", "color"),
}
_LISTINGS = ("marked_value_listing", "marker_counting", "marked_column_listing")
# The share of each subtask's questions that name a markup.
_MARKED_SHARE = {
    **dict.fromkeys([*_OWN_KIND, *_KINDS, *_LISTINGS, "marker_anchor_neighbor", "argmax_reasoning"], 1.0),
    "value_filtering": 0.55,
    "grouped_aggregation": 0.65,
    "best_selection": 0.45,
}
# Colour and arrows have no presence subtask, so they get more of the others.
_KIND_WEIGHTS = {"highlight": 2, "underline": 2, "bold": 2, "color": 4, "arrow": 4}
_OTHER_REGIONS = {
    "marked_value_listing": ("label",),
    "marker_counting": ("label", "header"),
    "marked_column_listing": ("header",),
    **dict.fromkeys(_OWN_KIND, ("label",)),
}
_REGION_KINDS = {
    "label": ("highlight", "underline", "bold", "color"),
    "header": ("arrow", "underline", "color"),
}


def deal(stream: str, index: int) -> dict[str, bool]:
    """A table's subtasks, each with the answer that it should have if it is a yes/no question.

    Every two tables share out the 21 subtasks, and every four give each one "yes" and one "no".
    """
    names = Random(f"{stream}/deck/{index // 2}").sample(list(SUBTASKS), len(SUBTASKS))
    coins = Random(f"{stream}/truth/{index // 4}")
    truths = {name: (coins.random() < 0.5) == (index // 2 % 2 == 0) for name in SUBTASKS}
    return {name: truths[name] for name in names[index % 2 :: 2]}


def plan_orders(rng: Random, dealt: dict[str, bool]) -> tuple[list[Order], list[str]]:
    """Choose the table's markups, from one kind to all five, and which of them each question names."""
    kinds = [_OWN_KIND[name] for name in dealt if name in _OWN_KIND]
    for name, allowed in _KINDS.items():
        if name in dealt and not set(allowed) & set(kinds):
            kinds.append(_weighted(rng, list(allowed)))
    wanted = rng.choice([1, 1, 1, 2, 3, 3, 4, 5])
    while len(kinds) < wanted:
        kinds.append(_weighted(rng, [kind for kind in MARKUPS if kind not in kinds]))
    orders = [_order(rng, name, truth, kinds) for name, truth in dealt.items()]
    return orders, list(dict.fromkeys([*kinds, *(kind for order in orders for kind in order.kinds)]))


def needs_of(orders: list[Order]) -> Needs:
    names = {order.subtask for order in orders}
    return Needs(
        arrows="best_selection" in names
        or any((o.region, o.kinds) == ("header", ("arrow",)) for o in orders),
        gaps=bool(names & {"column_missingness", "cell_missingness"}),
        groups=any(order.subtask == "grouped_aggregation" and not order.kinds for order in orders),
        one_label_column=any(order.region == "label" for order in orders),
    )


def _order(rng: Random, name: str, truth: bool, kinds: list[str]) -> Order:
    if rng.random() >= _MARKED_SHARE.get(name, 0):
        return Order(name, truth=truth)
    region = rng.choice(_OTHER_REGIONS[name]) if name in _OTHER_REGIONS and rng.random() < 0.14 else "data"
    if name in _OWN_KIND:
        return Order(name, (_OWN_KIND[name],), region, truth)
    if name in _LISTINGS and region == "data" and len(kinds) > 1 and rng.random() < 0.15:
        return Order(name, tuple(rng.sample(kinds, 2)))
    allowed = _KINDS.get(name) or _REGION_KINDS.get(region, MARKUPS)
    # An anchor stands out best as a markup that nothing else in the table has.
    present = name != "marker_anchor_neighbor" or len(kinds) == 1 or rng.random() < 0.25
    options = [kind for kind in allowed if (kind in kinds) == present] or list(allowed)
    return Order(name, (_weighted(rng, options),), region, truth)


def _weighted(rng: Random, kinds: list[str]) -> str:
    return rng.choices(kinds, [_KIND_WEIGHTS[kind] for kind in kinds])[0]
