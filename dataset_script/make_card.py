"""Writes the dataset card, highlightbench/README.md, from cards/dataset.md, the data and finished runs.

Usage: python dataset_script/make_card.py [RUN...]

Each run joins the baselines in cards/summary.json, in place of any of the same model on the same data. Its
scores, by today's rules, are all that is kept of it. The counts of `real` are refreshed if it is built.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

import jinja2
from huggingface_hub import DatasetCard
from make_card_pictures import choose_examples, draw_pictures

from highlightbench.dials import DIALS, LEVELS
from highlightbench.errors import InputError
from highlightbench.escaping import markdown_text
from highlightbench.integrations.release import cards_folder
from highlightbench.loading import CONFIGS, DEFAULT_CONFIG, FORMAT_KEY, config_folder, load_dataset
from highlightbench.run.folder import open_run
from highlightbench.run.questions import Row, load_questions
from highlightbench.run.runner import score_answers
from highlightbench.run.selection import filters_in_words
from highlightbench.scoring import CAUSES, VARIANTS
from highlightbench.subtasks import FAMILIES, PAPER_SUBTASKS, SUBTASKS

SUMMARY = cards_folder() / "summary.json"
DATASET = config_folder(DEFAULT_CONFIG)
_SETTINGS = ("dtype", "image size", "max_pixels", "max_new_tokens", "temperature", "decode")
_TOTALS = ("n", "exact_match", "ci_low", "ci_high", "markup_dependent", "format_error_rate")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs", nargs="*", type=Path, metavar="RUN")
    runs = parser.parse_args().runs
    summary = json.loads(SUMMARY.read_bytes())
    try:
        latest = {_identity(one): one for one in [*summary["baselines"], *map(baseline, runs)]}
    except InputError as error:
        parser.error(str(error))
    summary["baselines"] = [latest[identity] for identity in sorted(latest)]
    if (config_folder("real") / "README.md").exists():
        summary["real"] = counts("real")
    SUMMARY.write_text(json.dumps(summary, indent=1) + "\n", encoding="utf-8")

    validation = load_questions(DEFAULT_CONFIG, "validation").rows
    for old in DATASET.glob("pictures/*.png"):
        old.unlink()
    (DATASET / "pictures").mkdir(exist_ok=True)
    for name, png in draw_pictures(validation).items():
        (DATASET / "pictures" / f"{name}.png").write_bytes(png)
    (DATASET / "README.md").write_text(card_content(summary, validation), encoding="utf-8", newline="\n")


def _identity(baseline: dict[str, Any]) -> tuple[Any, ...]:
    """What tells two lines of the card apart, in the order that they stand in."""
    names = ("split", "model", "condition", "filters")
    return CONFIGS.index(baseline["config"]), *map(baseline.get, names), "decode" in baseline["settings"]


def card_content(summary: dict[str, Any], validation: list[Row]) -> str:
    """The template's metadata and text, with the keys by which `datasets` finds the files as they were."""
    templates = jinja2.Environment(
        undefined=jinja2.StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    templates.filters["percent"] = lambda share: "n/a" if share is None else f"{100 * share:.1f}"
    templates.filters["thousands"] = "{:,}".format
    templates.filters["text"] = lambda text: markdown_text(text, keep_links=True)
    text = templates.from_string((cards_folder() / "dataset.md").read_text(encoding="utf-8")).render(
        counts={config: summary["real"] if config == "real" else counts(config) for config in CONFIGS},
        markups=Counter(load_dataset(DEFAULT_CONFIG, "test")["markup"]),
        baselines=summary["baselines"],
        examples=choose_examples(validation),
        families=FAMILIES,
        subtasks=PAPER_SUBTASKS.values(),
        more_subtasks=[subtask for subtask in SUBTASKS.values() if not subtask.in_paper],
        dials=DIALS,
        causes=CAUSES,
        variants=VARIANTS,
    )
    card = DatasetCard(text)
    stored = DatasetCard((DATASET / "README.md").read_text(encoding="utf-8")).data
    for key in (FORMAT_KEY, "configs", "dataset_info"):
        card.data[key] = stored[key]
    return card.content


def counts(config: str) -> dict[str, dict[str, int]]:
    return {
        split: {"images": len(rows.unique("image_id")), "questions": len(rows)}
        for split, rows in load_dataset(config).items()
    }


def baseline(path: Path) -> dict[str, Any]:
    run = open_run(path)
    data, model = run.info["data"], run.info["model"]
    if data["config"] not in CONFIGS:
        raise InputError(f"{path} is a run on {data['config']}, which is not one of the card's configs")
    # `real` may be built elsewhere, and the run keeps its rows.
    if (
        data["config"] != "real"
        and load_questions(data["config"], data["split"]).fingerprint != data["fingerprint"]
    ):
        raise InputError(f"{path} was run on other data than today's {data['config']}")
    scores = score_answers(run.load_rows(images=False), run.answers)
    settings = run.info["settings"]
    settings = settings | {"image size": settings.get("image_processor", {}).get("size")}
    return {
        "model": Path(model).name if Path(model).is_absolute() else model,
        "condition": run.info["condition"],
        "config": data["config"],
        "split": data["split"],
        "fingerprint": data["fingerprint"],
        "partial": run.is_limited,
        "filters": _filters_in_few_words(data.get("filters", {})),
        "settings": {name: settings[name] for name in _SETTINGS if settings.get(name)},
        "scores": {
            name: round(value, 6)
            for name, value in scores.items()
            if name in _TOTALS or re.fullmatch(r"(reach|rung|cause|value_correct)/\w+", name)
        },
    }


def _filters_in_few_words(filters: dict[str, list[str]]) -> str:
    wholes = {f"level {level}": {f"{dial}-{level}" for dial in DIALS} for level in LEVELS}
    wholes |= {f"the {dial} dial": {f"{dial}-{level}" for level in LEVELS} for dial in DIALS}
    variants = set(filters["variant"]) if list(filters) == ["variant"] else None
    return next((words for words, rungs in wholes.items() if rungs == variants), filters_in_words(filters))


if __name__ == "__main__":
    main()
