"""The seed and sizes of the released data."""

SEED = 0
# Two synthetic tables hold one question of each subtask, and four balance the yes/no answers.
TABLES = {
    "synthetic": {"test": 320, "validation": 48},
    "counterfactual": {"test": 100},
    # Twelve rounds of the 48 rungs, in which the 28 rungs with lookups come three times.
    "ladder": {"test": 1248},
    # Two synthetic tables to one of the ladder's, which has 36 upper rungs to fill.
    "diagnostic": {"test": 108},
}
