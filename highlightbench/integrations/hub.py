"""Publishing: a dataset repository and a static Space for the metric, both usable without this package."""

from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatch
from io import BytesIO
from pathlib import Path
from string import Template

import pyarrow.parquet as pq
from huggingface_hub import (
    CommitOperationAdd,
    CommitOperationDelete,
    DatasetCard,
    HfApi,
    get_token,
    hf_hub_url,
)
from huggingface_hub.errors import HFValidationError, HTTPError
from huggingface_hub.utils import validate_repo_id

from ..dials import DIALS
from ..errors import InputError
from ..escaping import markdown_line
from ..loading import CONFIGS, FORMAT_KEY, config_folder
from ..metric import METRIC_NAME
from .files import Files, under, write_new
from .release import DATASET_NAME, cards_folder, data_files, dataset_files, metric_files
from .results import eval_yaml
from .wheel import WHEEL_NAMES, own_wheel

REAL_LICENCE = "LICENSE-real.md"
# The files are held in memory until they are sent, about 0.15 MB for a table of each config.
MOST_TRAIN_TABLES = 20_000
# What an earlier publication may have left that this one replaces.
_OURS = (*(f"data/{config}-*-????????????.parquet" for config in CONFIGS), REAL_LICENCE, WHEEL_NAMES)


@dataclass(frozen=True)
class Repository:
    id: str
    kind: str
    files: Files


def dataset_id(namespace: str) -> str:
    try:
        validate_repo_id(f"{namespace}/{DATASET_NAME}")
    except HFValidationError:
        raise InputError(
            f"NAMESPACE is a Hub user or organisation, such as my-lab, not {namespace!r}"
        ) from None
    return f"{namespace}/{DATASET_NAME}"


def repositories(namespace: str, include_real: bool = False, train_tables: int = 0) -> list[Repository]:
    """What goes on the Hub. The cards name the namespace, so that their examples run as they stand."""
    id = dataset_id(namespace)
    if train_tables > MOST_TRAIN_TABLES:
        raise InputError(f"a train split has at most {MOST_TRAIN_TABLES:,} tables: hb.generate streams more")
    dataset = dataset_files()
    card = DatasetCard(dataset["README.md"].decode())
    card.text = _with_part(card.text, "loading", _fill("hub/loading.md", namespace=namespace))
    wheel, content = own_wheel()
    dataset[wheel] = content
    address = hf_hub_url(id, wheel, repo_type="dataset")
    card.text = _with_part(card.text, "install", _fill("hub/install.md", address=address))
    if include_real:
        dataset |= _add_real(card, namespace)
    splits = [(c["config_name"], entry["split"]) for c in card.data["configs"] for entry in c["data_files"]]
    dataset["eval.yaml"] = eval_yaml(splits)
    if train_tables:
        dataset |= _add_train(card, train_tables)
    dataset["README.md"] = card.content.encode()

    metric = metric_files()
    heading = "\n## How to Use\n"
    usage = _fill("hub/metric-loading.md", namespace=namespace)
    metric["README.md"] = metric["README.md"].decode().replace(heading, f"{heading}\n{usage}").encode()
    metric["index.html"] = _fill("hub/space.html", namespace=namespace).encode()
    return [
        Repository(id, "dataset", dataset),
        Repository(f"{namespace}/{METRIC_NAME}", "space", metric),
    ]


def write_repositories(repositories: list[Repository], folder: Path) -> list[str]:
    """The dry run: a folder for each repository. Returns their paths."""
    files: Files = {}
    for repository in repositories:
        files |= under(Path(repository.id).name, repository.files)
    write_new(folder, files)
    return [str(folder / Path(repository.id).name) for repository in repositories]


def require_token() -> None:
    if not get_token():
        raise InputError("publishing needs a token that may write: run `hf auth login`, or set HF_TOKEN")


def upload_repositories(repositories: list[Repository], private: bool = False) -> list[str]:
    """One commit in each repository, which is created if need be. Returns their addresses."""
    api = HfApi()
    try:
        present = [_files_to_build_on(api, repository, private) for repository in repositories]
        return [_upload(api, *pair, private) for pair in zip(repositories, present, strict=True)]
    except HTTPError as error:
        raise InputError(f"publishing to {api.endpoint} failed, and can be run again: {error}") from error


def _files_to_build_on(api: HfApi, repository: Repository, private: bool) -> list[str]:
    if not api.repo_exists(repository.id, repo_type=repository.kind):
        return []
    if private and not api.repo_info(repository.id, repo_type=repository.kind).private:
        raise InputError(f"{repository.id} is public already: make it private in its settings first")
    names = api.list_repo_files(repository.id, repo_type=repository.kind)
    if repository.kind == "dataset" and "README.md" in names:
        card = DatasetCard.load(Path(api.hf_hub_download(repository.id, "README.md", repo_type="dataset")))
        if card.text.strip() and FORMAT_KEY not in card.data:
            raise InputError(f"{repository.id} holds another dataset, whose card would be replaced")
    return names


def _upload(api: HfApi, repository: Repository, present: list[str], private: bool) -> str:
    address = api.create_repo(
        repository.id,
        repo_type=repository.kind,
        private=private or None,
        space_sdk="static" if repository.kind == "space" else None,
        exist_ok=True,
    )
    stale = [
        name for name in present if name not in repository.files and any(fnmatch(name, p) for p in _OURS)
    ]
    api.create_commit(
        repository.id,
        [
            *(CommitOperationDelete(name) for name in stale),
            *(CommitOperationAdd(name, content) for name, content in repository.files.items()),
        ],
        commit_message="Publish HighlightBench",
        repo_type=repository.kind,
    )
    return str(address)


def _add_real(card: DatasetCard, namespace: str) -> Files:
    """Lists the `real` config in the card, and returns its files with their licence statement."""
    folder = config_folder("real")
    if not (folder / "README.md").exists():
        raise InputError("the real config is not built yet: run `highlightbench build real`")
    built = DatasetCard((folder / "README.md").read_text(encoding="utf-8")).data
    for key in ("configs", "dataset_info"):
        # `datasets` writes a lone config's info as a mapping.
        entries = built[key] if isinstance(built[key], list) else [built[key]]
        card.data[key] = [*card.data[key], *(entry for entry in entries if entry["config_name"] == "real")]
    card.data["license"] = [card.data["license"], "other"]
    card.data.pop("size_categories")  # The Hub counts the rows itself.
    card.text = _with_part(card.text, "real", _fill("hub/real.md", namespace=namespace))

    files = data_files(folder, only="real")
    tables = {
        (row["source"], row["table_id"])
        for content in files.values()
        for row in pq.read_table(BytesIO(content), columns=["source", "table_id"]).to_pylist()
    }
    counts = Counter(source for source, _ in tables)
    credits = "\n".join(
        f"| {markdown_line(source, keep_links=True)} | {count} |" for source, count in sorted(counts.items())
    )
    return files | {REAL_LICENCE: _fill("hub/real-licence.md", credits=credits).encode()}


def _add_train(card: DatasetCard, tables: int) -> Files:
    """Lists a `train` split in the two configs that have a generator, and returns their files."""
    from .training_sets import FreshRows, train_split  # It takes seconds to import.

    recipes = {"synthetic": FreshRows(tables), "ladder": FreshRows(tables, dial=list(DIALS))}
    files: Files = {}
    rows = {}
    for config in card.data["configs"]:
        if (name := config["config_name"]) in recipes:
            parts = {f"data/{name}-{part.name}": part for part in train_split(recipes[name])}
            config["data_files"].append({"split": "train", "path": list(parts)})
            files |= {path: part.content for path, part in parts.items()}
            rows[name] = f"{sum(part.rows for part in parts.values()):,}"
    card.data.pop("size_categories", None)
    card.text = _with_part(card.text, "train", _fill("hub/train.md", tables=f"{tables:,}", **rows))
    return files


def _fill(template: str, **values: str) -> str:
    return Template((cards_folder() / template).read_text(encoding="utf-8")).substitute(values)


def _with_part(text: str, name: str, content: str) -> str:
    """The card's text, with what stands between `<!-- name -->` and `<!-- /name -->` replaced."""
    before, rest = text.split(f"<!-- {name} -->")
    return before + content.strip() + rest.split(f"<!-- /{name} -->")[1]
