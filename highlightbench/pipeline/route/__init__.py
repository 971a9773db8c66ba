"""Question to plan: the paper's P(c | z, Q).

A question's words are linked to the table's labels (`linking`), and the rest become concepts (`lexicon`,
`interpretation`). `rules` take cues from those, each route is scored by how much of
that evidence it accounts for (`routes`), and `stages` gates, completes and plans the best.
"""

from .linking import LabelIndex
from .prompt import Prompt, parse_prompt
from .stages import GREY, Routing, route

__all__ = ["GREY", "LabelIndex", "Prompt", "Routing", "parse_prompt", "route"]
