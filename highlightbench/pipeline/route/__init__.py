"""Question to plan: the paper's P(c | z, Q). docs/router.md explains each part.

1. `prompt` sets the question apart from its notes and keys.
2. `linking`, `names` and `legend` find what it names, and `sentence` gives each word its features.
3. `parser`, a small trained net, writes the likely plans in a shorthand.
4. `shorthand`, `compiler`, `terms` and `answers` turn each into a plan for this table.
5. `router` runs the plans, and holds the gate.
"""

from .prompt import Prompt, parse_prompt
from .router import Router, Routing

__all__ = ["Prompt", "Router", "Routing", "parse_prompt"]
