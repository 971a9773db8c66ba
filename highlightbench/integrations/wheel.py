"""This installation packed as a wheel, so that a published copy has something to `pip install`."""

import base64
import hashlib
from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from ..metric import METRIC_NAME, metric_folder
from .files import Files, under
from .release import cards_folder, dataset_files

WHEEL_NAMES = "highlightbench-*-py3-none-any.whl"
_WHEEL = "Wheel-Version: 1.0\nGenerator: highlightbench\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_METADATA = ("METADATA", "entry_points.txt", "licenses/LICENSE")


def own_wheel() -> tuple[str, bytes]:
    """Its name and content. No build tool can make it, as an installed package has no pyproject.toml."""
    package, installed = Path(__file__).parents[1], distribution("highlightbench")
    # Of the data, only what the card names: a user may have built other rows here.
    code = {name: file for name, file in _files_in(package).items() if not name.startswith("data/")}
    code |= under("cards", _files_in(cards_folder())) | under(METRIC_NAME, _files_in(metric_folder()))
    info = f"highlightbench-{installed.version}.dist-info"
    metadata = {name: text.encode() for name in _METADATA if (text := installed.read_text(name))}
    files = under("highlightbench", code | dataset_files()) | under(
        info, metadata | {"WHEEL": _WHEEL.encode()}
    )
    files = dict(sorted(files.items(), key=lambda item: (item[0].startswith(info), item[0])))
    record = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    with ZipFile(wheel := BytesIO(), "w") as archive:
        for name, content in files.items():
            # With no dates the same files make the same wheel, which the Hub then need not store again.
            archive.writestr(ZipInfo(name), content, None if name.endswith(".parquet") else ZIP_DEFLATED)
    return WHEEL_NAMES.replace("*", installed.version), wheel.getvalue()


def _files_in(folder: Path) -> Files:
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return {
        path.as_posix(): (folder / path).read_bytes()
        for path in paths
        if not any(part.startswith(".") or part == "__pycache__" for part in path.parts)
    }


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
