"""The keys that a prompt asks for. Each comes with its placeholder, such as `<true or false>`."""

from collections.abc import Mapping

from ....table.plan import DIRECTIONS
from ..words import SENSES, forms_of, tokenize
from .terms import require

Keys = Mapping[str, str]

LISTS_OF_LINES = ("rows", "columns", "ranking")
_VERDICTS = ("present", "missing", "consistent")
_RESULTS = ("count", "difference")
_READINGS = {"ranking": "rows", "who": "row", "name": "row", "names": "rows", "winner": "row"} | {
    w: w for w in DIRECTIONS
}


def wants_verdict(keys: Keys) -> bool:
    return any(key in _VERDICTS or "true" in shown or "bool" in shown for key, shown in keys.items())


def is_specific(key: str) -> bool:
    """Whether a key asks for a number or a place, where `answer` asks for anything."""
    return key in _RESULTS or bool(_reading_named(key))


def are_telling(keys: Keys) -> bool:
    """Whether the keys say what kind of answer is wanted."""
    return bool(keys) and all(key in _VERDICTS or is_specific(key) for key in keys)


def under_keys(answer: dict[str, str], keys: Keys, has_result: bool) -> dict[str, str]:
    """Keys that say nothing take the question's own readings in turn."""
    readings: dict[str, str | None] = {}
    is_of_cells = not has_result and not any("by_" in reading for reading in answer.values())
    for key, shown in keys.items():
        named = _reading_named(key)
        if named and shown.startswith("[") and not named.endswith("s"):
            named += "s"
        if has_result and named in ("value", "values") and "count" not in answer:
            named = "result"
        readings[key] = answer.get(key.casefold()) or (
            named if is_of_cells or named in answer.values() else None
        )
    spare = [reading for reading in answer.values() if reading not in readings.values()]
    unknown = [key for key, reading in readings.items() if reading is None]
    fits = len(unknown) in (0, len(spare)) and not any(map(is_specific, unknown))
    require(fits, f"it has no answer with the keys {', '.join(keys)}")
    return {key: reading or spare.pop(0) for key, reading in readings.items()} or answer


def _reading_named(key: str) -> str | None:
    """What a key such as `method` or `best_score` asks for."""
    for word in (token.text for token in reversed(tokenize(key))):
        senses = (sense for form in forms_of(word) for sense in SENSES.get((form,), ()) if not sense.cost)
        nouns = {t.removeprefix("Noun:") for sense in senses for t in sense.terminals} & {
            "row",
            "column",
            "value",
        }
        if word in _READINGS or nouns:
            return _READINGS.get(word) or min(nouns) + "s" * word.endswith("s")
    return None
