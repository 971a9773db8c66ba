"""Writes a report as one HTML file that needs nothing else."""

import base64
import hashlib
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..errors import InputError
from .contents import Report
from .exhibit import HEAT, Link, whole
from .failures import browser_data

_SIGNATURE = b'<meta name="generator" content="highlightbench'
# Others, such as a server's address, stay out of a page that is passed around.
_SHOWN_SETTINGS = (
    "decoding",
    "temperature",
    "top_p",
    "seed",
    "max_new_tokens",
    "dtype",
    "max_pixels",
    "image_options",
)


def write_page(report: Report, path: Path) -> None:
    """Replaces an earlier report at `path`, and no other file."""
    if path.exists():
        with path.open("rb") as file:
            start = file.read(1000)
        if start and _SIGNATURE not in start:
            raise InputError(f"{path} is not a report that highlightbench wrote, and would be lost")
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {"href": _href, "whole": whole, "percent": lambda share: f"{100 * share:.1f}"}
    script, style = (
        (files(__package__) / "templates" / name).read_text("utf-8") for name in ("page.js", "page.css")
    )
    data, images = browser_data(report.results)
    page = environment.get_template("page.html").render(
        report=report,
        data=data,
        images=images,
        heat=HEAT,
        shown_settings=_SHOWN_SETTINGS,
        version=version("highlightbench"),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(page.encode(errors="replace"))


def _href(link: Link) -> str:
    return f"#failures?{urlencode(link)}"
