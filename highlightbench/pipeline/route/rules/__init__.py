"""The grammar: grammar.txt has the rules, and these modules have the functions that the rules name.

Each function makes a phrase's meaning from those of its parts, or gives None if they make no sense together.
"""

from functools import cache
from pathlib import Path

from ..chart import Grammar
from . import amounts, claims, conditions, discourse, frames, moves, nouns


@cache
def grammar(has_claims: bool) -> Grammar:
    """Most of the work of a parse goes into yes/no claims, which a prompt's keys may rule out."""
    modules = (amounts, claims, conditions, discourse, frames, moves, nouns)
    actions = {name: action for module in modules for name, action in vars(module).items()}
    rules = Path(__file__).with_name("grammar.txt").read_text(encoding="utf-8")
    return Grammar(rules, actions, set() if has_claims else {"Claim"})
