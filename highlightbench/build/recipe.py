"""The seed and sizes of the released data."""

SEED = 0
# Two synthetic tables hold one question of each subtask, and four balance the yes/no answers.
TABLES = {
    "synthetic": {"test": 320, "validation": 48},
    "counterfactual": {"test": 100},
    # Twelve rounds of the 48 rungs, in which the 28 rungs with lookups come three times.
    "ladder": {"test": 1248},
    # Every third table is the ladder's: 36 in all, one for each entry of `diagnostic._UPPER_RUNGS`.
    "diagnostic": {"test": 108},
}
