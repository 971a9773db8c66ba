"""Runs on several configs with one load of the model. Each is the run that its config would get alone."""

import sys
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from .backend import Backend, UnansweredError
from .conditions import make_groups
from .folder import Run
from .processes import Processes
from .questions import Questions
from .runner import count_prompts, run
from .selection import Filters, check_filters, filters_in_words, passes, tidy_filters, values_in


def select_each(splits: Sequence[Questions], limit: int | None, filters: Filters) -> list[Questions]:
    """Each split's rows under the same filters. A split that has none is left out, unless all are."""
    filters = tidy_filters(filters)
    names = " or ".join(f"{split.config}/{split.split}" for split in splits)
    check_filters([row for split in splits for row in split.rows], filters, names)
    kept = [split for split in splits if any(passes(row, filters) for row in split.rows)]
    if not kept:
        raise InputError(f"no row of {names} has {filters_in_words(filters)}")
    selected = []
    for split in splits:
        if any(split is other for other in kept):
            own = {name: values_in(split.rows, name) & set(values) for name, values in filters.items()}
            selected.append(split.select(limit, {name: sorted(values) for name, values in own.items()}))
        else:
            print(f"Leaving out {split.config}: no row has {filters_in_words(filters)}", file=sys.stderr)
    return selected


def part_names(parts: Sequence[Questions]) -> list[str]:
    """A name for each config, which is also its folder under `out`."""
    names = [Path(part.config).name for part in parts]
    return [f"{name}-{n}" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]


def part_folders(parts: Sequence[Questions], out: Path | None) -> list[Path | None]:
    if out and (out / "run.json").exists():
        raise InputError(f"{out} is the folder of one run, and these are several: give another --out")
    return [out and out / name for name in part_names(parts)]


def count_each(
    backend: Backend, parts: Sequence[Questions], folders: Sequence[Path | None], max_pixels: int | None
) -> list[int]:
    """How many prompts `run_each` would put to the model for each config."""
    counts = []
    for part, folder in zip(parts, folders, strict=True):
        backend.fit_token_cap(part.longest_answer)
        counts.append(count_prompts(backend, part, folder, max_pixels))
    return counts


def run_each(
    backend: Backend,
    parts: Sequence[Questions],
    folders: Sequence[Path | None],
    condition: str,
    max_pixels: int | None,
    processes: Processes,
) -> list[Run]:
    """Only the main process gets the runs. Requests that fail in one config do not hold up the others."""
    for part in parts[1:]:  # What is wrong with the last config should not wait for the first to finish.
        make_groups(part.rows, condition, max_pixels)
    runs, errors = [], []
    for part, folder in zip(parts, folders, strict=True):
        backend.fit_token_cap(part.longest_answer)
        try:
            runs.append(run(backend, part, folder, condition, max_pixels, processes))
        except UnansweredError as error:
            errors.append(f"{Path(part.config).name}: {error}")
            if error.gave_up or processes.count > 1:
                break
    if errors:
        raise InputError("\n".join(errors))
    return [finished for finished in runs if finished]
