"""Whether a predicted value is the gold value. It walks the gold, whose size bounds the work."""

from collections import Counter
from typing import Any

from .normalise import normalise

UNORDERED_KEYS = frozenset({"values", "rows", "columns"})
_CONTAINERS = (list, dict)


class Alternatives(list[Any]):
    """The values that one reply gave for one key. It is right only if each of them is."""

    def __eq__(self, other: object) -> bool:
        return self is other  # It must not pass for a list that was asked for.


def fold_keys(answer: dict[str, Any]) -> dict[str, Any]:
    keys = "".join(answer)
    return answer if keys == keys.casefold() else {key.casefold(): value for key, value in answer.items()}


def same(predicted: Any, gold: Any, key: str) -> bool:
    """Compare two parsed values. `key` is the name that they stand under, which says if order counts."""
    if predicted == gold:  # Numbers are still text here, so True does not pass for 1.
        return True
    if type(predicted) is str is type(gold):
        return normalise(predicted) == normalise(gold)
    if type(predicted) is Alternatives:
        return all(same(value, gold, key) for value in predicted)
    predicted, gold = _unwrap(predicted), _unwrap(gold)
    if not isinstance(gold, _CONTAINERS):
        return not isinstance(predicted, _CONTAINERS) and normalise(predicted) == normalise(gold)
    if isinstance(gold, dict):
        if not isinstance(predicted, dict):
            return False
        predicted = fold_keys(predicted)
        return all(
            name in predicted and same(predicted[name], value, name)
            for name, value in fold_keys(gold).items()
        )
    if not isinstance(predicted, list) or len(predicted) != len(gold):
        return False
    if key not in UNORDERED_KEYS:
        return all(same(item, wanted, "") for item, wanted in zip(predicted, gold, strict=True))
    if not {list, dict}.isdisjoint(map(type, predicted + gold)):
        return _can_be_paired(predicted, gold)
    said, wanted = list(map(normalise, predicted)), list(map(normalise, gold))
    return set(said) == set(wanted) and Counter(said) == Counter(wanted)


def _unwrap(value: Any) -> Any:
    while type(value) is list and len(value) == 1:
        value = value[0]
    return value


def _can_be_paired(predicted: list[Any], gold: list[Any]) -> bool:
    """Bipartite matching: as extra keys are ignored, one predicted object may fit several gold ones."""
    fits = [{index for index, item in enumerate(predicted) if same(item, wanted, "")} for wanted in gold]
    taken_by: dict[int, int] = {}

    def place(wanted: int, tried: set[int]) -> bool:
        for index in sorted(fits[wanted], key=taken_by.__contains__):
            if index not in tried:
                tried.add(index)
                if index not in taken_by or place(taken_by[index], tried):
                    taken_by[index] = wanted
                    return True
        return False

    return all(place(wanted, set()) for wanted in range(len(gold)))
