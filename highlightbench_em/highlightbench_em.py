"""Makes `evaluate.load("highlightbench_em")` work in a clone's root, where it looks for this very file.

The metric itself is in metrics/highlightbench_em.
"""

import sys
from importlib import import_module
from pathlib import Path

# The package need not be installed. `evaluate` runs a copy of this file, so only the working directory
# says where the clone is, and it refuses a file whose import statements it cannot satisfy beforehand.
sys.path.append(str(Path.cwd()))
try:
    load_metric = import_module("highlightbench.metric").load_metric
finally:
    sys.path.pop()

HighlightbenchEM = type(load_metric())
