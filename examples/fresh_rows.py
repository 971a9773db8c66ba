"""New tables for training, made by DataLoader workers as they are read.

python examples/fresh_rows.py
"""

from torch.utils.data import DataLoader

import highlightbench as hb

if __name__ == "__main__":
    # The rows of a table are adjacent, so shuffle them before batching.
    rows = hb.generate(tables=20, seed=7).shuffle(seed=0, buffer_size=100)
    rows = rows.map(hb.as_chat).select_columns(["id", "image", "prompt", "completion"])
    batches = DataLoader(rows, batch_size=16, num_workers=2, collate_fn=list)
    ids = [row["id"] for batch in batches for row in batch]
    print(f"{len(ids)} rows, {len(set(ids))} of them different")
