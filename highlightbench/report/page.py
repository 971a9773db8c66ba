"""Writes a report as one HTML file that needs nothing else."""

import base64
import hashlib
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ..errors import InputError
from ..files import replace_files
from .contents import Report
from .exhibit import HEAT, Estimate, Exhibit, Link, points, whole_percent
from .failures import Browser
from .names import SHOWN_SETTINGS, setting_in_words

_SIGNATURE = b'<meta name="generator" content="highlightbench'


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
    environment.filters |= {"href": _href, "whole": whole_percent, "percent": points, "chart": _chart}
    script, style = (
        (files(__package__) / "templates" / name).read_text("utf-8") for name in ("page.js", "page.css")
    )
    browser = Browser(report)
    page = environment.get_template("page.html").render(
        report=report,
        browser=browser,
        heat=HEAT,
        shown_settings=SHOWN_SETTINGS,
        setting_in_words=setting_in_words,
        version=version("highlightbench"),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_files({path.resolve(): page.encode(errors="replace")})


def _chart(exhibit: Exhibit) -> Markup:
    from .figures import inline_svg  # Importing matplotlib takes longer than writing a page of tables.

    def start_tag(estimate: Estimate) -> str:
        href = Markup(' href="{}"').format(_href(estimate.link)) if estimate.link else ""
        # The table of numbers under a chart has the same links, for the keyboard.
        return Markup('<a{} tabindex="-1"><title>{}</title>').format(href, exhibit.hint(estimate))

    return Markup(inline_svg(exhibit, start_tag))


def _href(link: Link) -> str:
    return f"#failures?{urlencode(link)}"
