"""How many tables a second `hb.generate` makes on one core, and whether its memory grows.

Usage: python benchmarks/generate_speed.py [TABLES]
"""

import resource
import sys
import time

import highlightbench as hb
from highlightbench.dials import DIALS, LEVELS

_A_RUNG = 18


def main(tables: int) -> None:
    list(hb.generate(tables=20))  # Imports and fonts load once.
    for count in (tables // 10, tables):
        started = time.process_time()
        rows = sum(1 for _ in hb.generate(tables=count, seed=count))
        # CPU time over all threads, so the figure is for one core whatever else the machine is doing.
        seconds = time.process_time() - started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{count:,} tables, {rows:,} rows: {count / seconds:.1f} tables a second, peak {peak:.0f} MB")
    print("\nTables a second on the ladder\n\n| Dial |", " | ".join(map(str, LEVELS)), "|")
    for dial in DIALS:
        speeds = []
        for level in LEVELS:
            started = time.process_time()
            assert sum(1 for _ in hb.generate(_A_RUNG, dial=dial, level=level))
            speeds.append(f"{_A_RUNG / (time.process_time() - started):.0f}")
        print(f"| `{dial}` |", " | ".join(speeds), "|")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
