"""What a page calls its runs. A page is passed around, so it names no folder or server of its maker's."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Any

from ..run.folder import Run

# The settings that a user chooses. Others, such as a server's address, stay out of the page.
SHOWN_SETTINGS = (
    *("decode", "thinking", "system", "prompt_template", "extra_body"),
    *("decoding", "temperature", "top_p", "seed", "max_new_tokens", "dtype", "max_pixels", "image_options"),
)
# Settings that change by themselves when another is changed.
_FOLLOWERS = {
    "decoding": ("temperature", "top_p", "seed"),
    "thinking": ("max_new_tokens",),
    "prompt_template": ("prompt",),
}
_DEFAULTS = {"decode": "free", "system": "none", "extra_body": "none"}


def last_part(name: str) -> str:
    """This splits at either kind of slash."""
    return PureWindowsPath(name).name or name


def data_name(run: Run) -> str:
    data = run.info["data"]
    return last_part(data["config"]) + ("" if data["split"] == "test" else f" {data['split']}")


def setting_in_words(run: Run, name: str) -> str:
    value: Any = run.info["settings"].get(name)
    if name == "extra_body" and value:  # Its values may hold what only the server should see.
        value = ", ".join(value)
    return _DEFAULTS.get(name, "default") if value is None else str(value)


def changed_settings(first: Run, second: Run) -> list[str]:
    a, b = first.info["settings"], second.info["settings"]
    changed = [name for name in {**a, **b} if a.get(name) != b.get(name)]
    followers = {follower for name in changed for follower in _FOLLOWERS.get(name, ())}
    # Imported runs always differ in the hash of their replies.
    return [name for name in changed if name not in {*followers, "predictions"}]


def run_names(runs: Sequence[Run]) -> list[str]:
    """Names that differ between runs on the same data: by a setting if that is enough, else by folder."""
    names = [
        last_part(run.info["model"])
        + ("" if run.info["condition"] == "image" else f" ({run.info['condition']})")
        for run in runs
    ]
    data = [data_name(run) for run in runs]
    keys = list(zip(names, data, strict=True))
    for key, count in Counter(keys).items():
        if count > 1:
            alike = [number for number, other in enumerate(keys) if other == key]
            for number, suffix in zip(alike, _suffixes([runs[number] for number in alike]), strict=True):
                names[number] += f" [{suffix or number + 1}]"
    return names


def _suffixes(runs: Sequence[Run]) -> list[str]:
    changed = {name for run in runs[1:] for name in changed_settings(runs[0], run)}
    shown = [name for name in SHOWN_SETTINGS if name in changed]
    by_setting = [
        ", ".join(
            f"{name}: {textwrap.shorten(setting_in_words(run, name), 32, placeholder='…')}" for name in shown
        )
        for run in runs
    ]
    for suffixes in (by_setting, [run.path.resolve().name for run in runs]):
        if len(set(suffixes)) == len(runs):
            return suffixes
    return [""] * len(runs)
