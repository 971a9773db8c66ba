"""Which files and rows of a user's own set belong to a split. A misspelling must not drop any unseen."""

import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from rapidfuzz.distance import OSA

from ..errors import InputError
from .delimited import id_text

_METADATA = ("metadata.jsonl", "metadata.csv", "metadata.parquet")
# The words by which `datasets` tells a file's split.
_SPLIT_WORDS = {
    "train": {"train", "training"},
    "validation": {"validation", "valid", "val", "dev"},
    "test": {"test", "testing", "eval", "evaluation"},
}


class OwnSplit:
    """The `files` that may hold a split, and the choice among their rows."""

    def __init__(self, folder: Path, split: str) -> None:
        self._folder, self._name = folder, _standard_name(split)
        self._words = _SPLIT_WORDS.get(split, {split.lower()})
        self._rows_by_split = Counter[str]()
        self.files, self._files_split = self._find_files()

    def holds(self, row: Mapping[str, Any]) -> bool:
        """A `split` column overrules the name of the row's file."""
        if "split" not in row:
            _check_column_names(row)
        name = _standard_name(id_text(row.get("split"))) or self._files_split
        if name not in self._rows_by_split and self._is_misspelling(name):
            raise InputError(
                f"its split, {name!r}, may be {self._name!r} misspelt: correct it, or choose another name"
            )
        self._rows_by_split[name] += 1
        return name in ("", self._name)

    def finish(self) -> None:
        """Checks what can be known only once every row has been seen."""
        found = self._rows_by_split
        if "" in found and len(found) > 1:
            raise InputError(
                f"some rows of {self._folder} have a `split` and others have none: give each row one"
            )
        if found and not found.keys() & {"", self._name}:
            raise self._no_such_split(sorted(found))
        for name in sorted(found.keys() - {"", self._name, *_SPLIT_WORDS}):
            print(
                f"Leaving out {found[name]:,} row(s) of {self._folder} in the split {name!r}", file=sys.stderr
            )

    def _find_files(self) -> tuple[list[Path], str]:
        """The files to read and, if they are named for another split, that one."""
        names = {file: str(file.relative_to(self._folder)) for file in _table_files(self._folder)}
        words = {file: set(re.findall("[a-z]+", name.lower())) for file, name in names.items()}
        chosen = [file for file in names if words[file] & self._words]
        # `datasets` saves a table as `train`, whatever its column says.
        others = [name for name, own in _SPLIT_WORDS.items() if any(own & found for found in words.values())]
        if not chosen and len(others) > 1:
            raise self._no_such_split(others)
        for file, name in names.items():
            is_named = file in chosen or any(words[file] & own for own in _SPLIT_WORDS.values())
            if chosen and not is_named and any(map(self._is_misspelling, words[file])):
                raise InputError(f"{name} in {self._folder} may have {self._name!r} misspelt: rename it")
        # What stands before the split's word names the set, as in `synthetic-test-` and `ladder-test-`.
        split_word = re.compile("|".join(map(re.escape, self._words)))
        stems = {split_word.split(names[file].lower())[0] for file in chosen}
        files = chosen or list(names)
        parents = {file.parent for file in files}
        if len(stems) > 1 or len(parents) > 1 or (len(files) > 1 and files[0].name.lower() in _METADATA):
            listed = ", ".join(names[file] for file in files[:5])
            raise InputError(f"{self._folder} holds several sets ({listed}): name a folder that holds one")
        return files, others[0] if others and not chosen else ""

    def _is_misspelling(self, name: str) -> bool:
        if name in ("", self._name, *_SPLIT_WORDS):
            return False
        is_standard = self._name in _SPLIT_WORDS
        # `test2` beside `test`, and `testb` beside `testa`, are splits of a series.
        if name[-1].isdigit() or (not is_standard and name[:-1] == self._name[:-1]):
            return False
        return any(_is_near(name, word) for word in _SPLIT_WORDS.get(self._name, {self._name}))

    def _no_such_split(self, names: list[str]) -> InputError:
        return InputError(f"{self._folder} has no {self._name} split: give --split {' or '.join(names)}")


@lru_cache(maxsize=64)
def _standard_name(word: str) -> str:
    word = unicodedata.normalize("NFKC", word).lower().rstrip(".")
    return next((name for name, words in _SPLIT_WORDS.items() if word in words), word)


@lru_cache(maxsize=256)
def _is_near(name: str, word: str) -> bool:
    """Whether a letter is added, lost, changed or swapped with the next, or two are in a long word."""
    return OSA.distance(name, word) <= (2 if len(word) >= 8 else 1)


def _check_column_names(row: Mapping[str, Any]) -> None:
    """With its column misspelt, every split would be taken for the one that was asked for."""
    for column, value in row.items():
        if _is_near(column, "split") and _standard_name(id_text(value)) in _SPLIT_WORDS:
            raise InputError(f"its column {column!r} names a split: call it `split`")


def _table_files(folder: Path) -> list[Path]:
    visible = [
        path
        for path in sorted(folder.rglob("*"))
        if not any(part.startswith((".", "__")) for part in path.relative_to(folder).parts)
    ]
    files = [path for path in visible if path.name.lower() in _METADATA]
    files = files or [path for path in visible if path.suffix.lower() == ".parquet" and path.is_file()]
    if not files:
        raise InputError(f"{folder} has no Parquet files, and no metadata.jsonl or metadata.csv")
    return files
