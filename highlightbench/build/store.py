"""Writes a config into a dataset folder: Parquet files, and the card whose YAML names them."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from io import BytesIO
from itertools import count, groupby
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from datasets import DatasetInfo
from datasets.info import DatasetInfosDict
from huggingface_hub import DatasetCard
from PIL import Image

from ..errors import InputError
from ..loading import CONFIGS, DEFAULT_CONFIG, FORMAT_KEY, FORMAT_VERSION
from .rows import FEATURES, Row, validate_row

_GROUP_ROWS = 100
_NEW_CARD = f"---\n{FORMAT_KEY}: {FORMAT_VERSION}\nconfigs: []\n---\n\n# HighlightBench\n"


def png_bytes(image: Image.Image) -> bytes:
    """The image as a small lossless PNG, with a palette where 256 colours hold all its pixels."""
    stored = image
    if colors := image.getcolors(256):
        palette = np.array(sorted(color for _, color in colors), np.uint8)
        weights = np.array([1 << 16, 1 << 8, 1])
        # Pillow's own palette matching is approximate.
        stored = Image.fromarray(
            np.searchsorted(palette @ weights, np.asarray(image) @ weights).astype(np.uint8)
        )
        stored.putpalette(palette.tobytes())
    buffer = BytesIO()
    stored.save(buffer, "PNG", optimize=True)
    return buffer.getvalue()


def write_config(folder: Path, config: str, splits: Mapping[str, Iterable[Row]]) -> dict[str, dict[str, int]]:
    """Validate and store a config's rows, whose images are PNG bytes. Returns each split's counts.

    The config's earlier files go once the new ones are whole, so a command first calls `claim_folder`.
    Other configs and the card's text stay.
    """
    read_card(folder)  # Refuse a foreign folder before any work is done.
    (folder / "data").mkdir(parents=True, exist_ok=True)
    counts, files = {}, []
    with TemporaryDirectory(dir=folder, prefix=".building-") as scratch:
        for split, rows in splits.items():
            written = Path(scratch, split)
            counts[split] = _write_parquet(written, rows)
            # `datasets` keys its cache on the card's YAML, so new rows need a new name.
            with written.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()[:12]
            files.append({"split": split, "path": f"data/{config}-{split}-{digest}.parquet"})
        card = read_card(folder)
        for entry in files:
            Path(scratch, entry["split"]).replace(folder / entry["path"])
        _list_config(card, config, files)
        card.save(Path(scratch, "README.md"))
        Path(scratch, "README.md").replace(folder / "README.md")
    for path in _files_of(folder, config):
        if all(f"data/{path.name}" != entry["path"] for entry in files):
            path.unlink()
    return counts


def claim_folder(out: Path | None, default: Path, replace: bool = False) -> Path:
    """Where a user's build goes: `out`, or the first of `default`, `default-2`, ... that holds no set.

    Runs refer to a set by its folder, so only `replace` lets a build change one.
    """
    if out or replace:
        folder = out or default
        if (held := _configs_in(folder)) and not replace:
            raise InputError(
                f"{folder} already holds a set ({', '.join(held)}), which runs may refer to: "
                "give another --out, or --replace to write over it"
            )
        return folder
    folders = (default if number == 1 else Path(f"{default}-{number}") for number in count(1))
    return next(folder for folder in folders if not _configs_in(folder))


def _configs_in(folder: Path) -> list[str]:
    listed = {entry["config_name"] for entry in read_card(folder).data["configs"]}
    return sorted(listed | {config for config in CONFIGS if _files_of(folder, config)})


def _files_of(folder: Path, config: str) -> list[Path]:
    own_name = re.compile(rf"{re.escape(config)}-\w+-[0-9a-f]{{12}}\.parquet")
    return [path for path in folder.glob("data/*") if own_name.fullmatch(path.name)]


def read_card(folder: Path) -> DatasetCard:
    """The folder's card, or a new one. Raises if the folder has a README.md of someone else's."""
    path = folder / "README.md"
    card = DatasetCard(path.read_text(encoding="utf-8") if path.exists() else _NEW_CARD)
    if card.data.get(FORMAT_KEY) != FORMAT_VERSION:
        raise InputError(
            f"{path} is not a card that this version wrote, and would be lost; choose another folder"
        )
    return card


def _list_config(card: DatasetCard, config: str, files: list[dict[str, str]]) -> None:
    entry = {"config_name": config, "data_files": files} | (
        {"default": True} if config == DEFAULT_CONFIG else {}
    )
    entries = {old["config_name"]: old for old in card.data["configs"]} | {config: entry}
    card.data["configs"] = list(entries.values())
    DatasetInfosDict({name: DatasetInfo(features=FEATURES) for name in entries}).to_dataset_card_data(
        card.data
    )


def _write_parquet(path: Path, rows: Iterable[Row]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    # An image's rows share one dictionary entry, as long as the dictionary may grow to hold a group's images.
    with pq.ParquetWriter(
        path,
        FEATURES.arrow_schema,
        compression="zstd",
        compression_level=15,
        dictionary_pagesize_limit=1 << 28,
        write_page_index=True,
        write_statistics=["id", "family", "subtask", "variant", "markup"],
    ) as writer:
        for group in _row_groups(rows):
            for row in group:
                validate_row(row)
            stored = [row | {"image": {"bytes": row["image"], "path": None}} for row in group]
            writer.write_table(pa.Table.from_pylist(stored, FEATURES.arrow_schema))
            counts.update(images=len({row["image_id"] for row in group}), questions=len(group))
    if not counts:
        raise InputError(f"the {path.name} split has no rows")
    return dict(counts)


def _row_groups(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """About a hundred rows at a time, never parting the rows of an image."""
    group: list[Row] = []
    for _, same_image in groupby(rows, itemgetter("image_id")):
        group += same_image
        if len(group) >= _GROUP_ROWS:
            yield group
            group = []
    if group:
        yield group
